# Weighing a Spades hand: the tricks it should take, and the chance that it can take none.

from trickwise.core.bits cimport card_of, cardset_t, count, first, holds, last, rank_of, suit_cards
from trickwise.core.hand cimport ACE, KING, QUEEN, SPADES


cdef inline double expected_tricks(cardset_t hand, cardset_t pack) noexcept nogil:
    cdef cardset_t spades = hand & suit_cards(SPADES), rest = spades
    cdef int suit, size, card, higher_out, trumps = count(spades), winners = 0
    cdef double tricks = 0, ruffs = 0
    # A spade counts when it has a smaller one to spare for each higher spade outside.
    while rest:
        card = last(rest)
        rest ^= (<cardset_t>1) << card
        higher_out = count((pack & ~hand) >> card)
        winners += higher_out <= min(count(rest), 2)
    winners = min(trumps, winners + max(0, trumps - 4))
    for suit in range(SPADES):
        size = count(hand & suit_cards(suit))
        if holds(hand, card_of(suit, ACE)):
            tricks += 1.0 if size <= 5 else 0.7
        if holds(hand, card_of(suit, KING)):
            tricks += 0.75 if 2 <= size <= 4 else 0.35
        if holds(hand, card_of(suit, QUEEN)) and 3 <= size <= 4:
            tricks += 0.3
        ruffs += 1.6 if size == 0 else 1.0 if size == 1 else 0.45 if size == 2 else 0
    cdef int spare = trumps - winners
    return tricks + winners + min(ruffs, 0.8 * spare) + 0.1 * spare


cdef inline double nil_chance(cardset_t hand) noexcept nogil:
    """Only a suit's three lowest cards matter: by the fourth round others are discarding."""
    cdef cardset_t rest
    cdef int suit, place, excess
    cdef double chance = 0.95
    for suit in range(4):
        rest = hand & suit_cards(suit)
        if suit == SPADES and count(rest) >= 4:
            return 0
        for place in range(3):
            if rest:
                excess = max(0, rank_of(first(rest)) - 3 - 2 * place)
                chance *= max(0.0, 1 - excess * excess * (0.02 if suit == SPADES else 0.007))
                rest &= rest - 1
    return 0 if hand >> card_of(SPADES, KING) else chance
