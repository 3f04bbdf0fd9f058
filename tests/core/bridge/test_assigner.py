"""The contract assigner, against its rules stated afresh."""

from collections import Counter

from trickwise import Table
from trickwise.robots import Suit, assign_contract


def well_stopped(cards):
    ranks = {card.rank for card in cards}
    honours = len(ranks & set("AKQJ"))
    short = ranks >= {"A", "K"} or (ranks >= {"A", "Q"} and len(cards) == 3)
    return honours >= 6 - len(cards) if len(cards) >= 4 else short


def expected(deal):
    totals = {seat: deal[seat].total_points for seat in "NESW"}
    if max(totals.values()) < 13:
        return None, "pass"
    side = max(("NS", "EW"), key=lambda seats: sum(totals[seat] for seat in seats))
    hands = [deal[seat] for seat in side]
    total, hcp = sum(totals[seat] for seat in side), sum(hand.hcp for hand in hands)
    sizes = {suit: sum(hand.length(suit) for hand in hands) for suit in Suit}
    fits = sorted((suit for suit in Suit if sizes[suit] >= 8), key=lambda s: (sizes[s], s))[::-1]

    def every_suit(test):
        return all(any(test(hand, suit) for hand in hands) for suit in Suit)

    def top(hand, suit):
        return f"{suit}A" in hand or (f"{suit}K" in hand and hand.length(suit) > 1)

    majors, minors = ([suit for suit in fits if suit in pair] for pair in ("HS", "CD"))
    rules = [
        (
            fits
            and total >= 32
            and hcp >= 30
            and every_suit(lambda h, s: top(h, s) or h.length(s) < 2),
            6,
            fits,
        ),
        (hcp >= 32 and every_suit(top), 6, []),
        (hcp >= 25 and every_suit(lambda hand, suit: hand.is_stopped(suit)), 3, []),
        (total >= 25 and every_suit(lambda hand, suit: well_stopped(hand.suit(suit))), 3, []),
        (majors and total >= 25, 4, majors),
        (minors and total >= 27, 5, minors),
        (True, 1, fits),
    ]
    rule = next(at for at, (applies, *_) in enumerate(rules) if applies)
    _, level, suits = rules[rule]
    return (f"{level}{suits[0] if suits else 'NT'}", max(side, key=totals.get)), rule


def test_every_rule_is_followed():
    table, used = Table(seed="assigner"), Counter()
    for _ in range(6000):
        table.start_board()
        contract, rule = expected(table.deal)
        used[rule] += 1
        assert assign_contract(table.deal) == contract, table.deal
    assert len(used) == 8
