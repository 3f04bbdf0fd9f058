"""Seeded hands as masks, from North, for solvers."""

PACK = [16 * suit + rank for suit in range(4) for rank in range(13)]


def dealt(rng, size=13):
    pack = rng.sample(PACK, 52)
    return [sum(1 << card for card in pack[seat::4][:size]) for seat in range(4)]


def freak(rng, size=13):
    """Hands with long suits and voids: the cards are sorted by suit, and dealt in packets."""
    pack = sorted(rng.sample(PACK, 4 * size), key=lambda card: card >> 4)
    packets = [pack[at : at + 3] for at in range(0, len(pack), 3)]
    rng.shuffle(packets)
    pack = [card for packet in packets for card in packet]
    return [sum(1 << card for card in pack[seat * size :][:size]) for seat in range(4)]


def cards_in(hand):
    return [card for card in PACK if hand >> card & 1]


def legal(hand, trick):
    cards = cards_in(hand)
    return [card for card in cards if trick and card >> 4 == trick[0] >> 4] or cards


def after(hands, strain, leader, trick, card):
    """The hands, the leader and the trick once a card is played."""
    hands, trick = [hand & ~(1 << card) for hand in hands], [*trick, card]
    if len(trick) < 4:
        return hands, leader, trick
    best = max(trick, key=lambda each: (each >> 4 == strain, each >> 4 == trick[0] >> 4, each))
    return hands, (leader + trick.index(best)) % 4, []
