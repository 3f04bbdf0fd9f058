# Weighing a Spades hand: the tricks it should take, and the chance that it can take none.

from trickwise.core.bits cimport (
    bit, card_of, cardset_t, count, first, holds, last, length, rank_of, suit_cards
)
from trickwise.core.hand cimport ACE, KING, QUEEN, SPADES


# By the length of a side suit. Looking them up spares the processor branches that it cannot guess.
cdef extern from *:
    """
    static const double ACE_WORTH[17] = {0, 1, 1, 1, 1, 1, .7, .7, .7, .7, .7, .7, .7, .7};
    static const double KING_WORTH[17] =
        {0, .35, .75, .75, .75, .35, .35, .35, .35, .35, .35, .35, .35, .35};
    static const double QUEEN_WORTH[17] = {0, 0, 0, .3, .3};
    static const double RUFFS[17] = {1.6, 1, .45};
    """
    const double[17] ACE_WORTH, KING_WORTH, QUEEN_WORTH, RUFFS


cdef inline double expected_tricks(cardset_t hand, cardset_t pack) noexcept nogil:
    cdef cardset_t spades = hand & suit_cards(SPADES), guarded = spades, outside = pack & ~hand
    cdef cardset_t counted = 0
    cdef int suit, size, top, trumps = count(spades)
    cdef double tricks = 0, ruffs = 0
    # A spade counts when it has a smaller one to spare for each higher spade outside, up to two.
    for _ in range(3):
        top = last(outside)
        counted |= guarded >> top << top
        outside ^= bit(top)
        guarded &= guarded - 1
    cdef int winners = count(counted)
    winners = min(trumps, winners + max(0, trumps - 4))
    for suit in range(SPADES):
        size = count(hand & suit_cards(suit))
        tricks += ACE_WORTH[size] * holds(hand, card_of(suit, ACE))
        tricks += KING_WORTH[size] * holds(hand, card_of(suit, KING))
        tricks += QUEEN_WORTH[size] * holds(hand, card_of(suit, QUEEN))
        ruffs += RUFFS[size]
    cdef int spare = trumps - winners
    return tricks + winners + min(ruffs, 0.8 * spare) + 0.1 * spare


cdef inline double nil_chance(cardset_t hand) noexcept nogil:
    """Only a suit's three lowest cards matter: by the fourth round others are discarding."""
    cdef cardset_t rest
    cdef int suit, place, excess
    cdef double chance = 0.95
    if (length(hand, SPADES) >= 4) | (hand >> card_of(SPADES, KING) != 0):
        return 0
    for suit in range(4):
        rest = hand >> card_of(suit, 0) & suit_cards(0)
        for place in range(3):
            # A card that is not there counts as a two, which is no danger.
            excess = max(0, rank_of(first(rest | bit(16))) - 3 - 2 * place)
            chance *= max(0.0, 1 - excess * excess * (0.02 if suit == SPADES else 0.007))
            rest &= rest - 1
    return chance
