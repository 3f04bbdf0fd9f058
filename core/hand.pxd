# The French pack, and how bridge players weigh a hand.

from trickwise.core.bits cimport cardset_t, count, length, rank_cards
from trickwise.core.sets cimport CardSet


cdef enum:
    CLUBS, DIAMONDS, HEARTS, SPADES

cdef enum:
    TWO, THREE, FOUR, FIVE, SIX, SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING, ACE
    LITTLE_JOKER, BIG_JOKER

cdef extern from *:
    const cardset_t FRENCH_PACK "0x1FFF1FFF1FFF1FFFULL"
    # The jokers are spades, and replace the twos of clubs and diamonds.
    const cardset_t JOKER_PACK "0x7FFF1FFF1FFE1FFEULL"


cdef class Hand(CardSet):
    pass


cdef inline int hcp(cardset_t cards) noexcept nogil:
    """High-card points: ace 4, king 3, queen 2, jack 1."""
    cdef cardset_t ones = rank_cards(0)
    cdef cardset_t by_suit = (
        (cards >> JACK & ones) + 2 * (cards >> QUEEN & ones)
        + 3 * (cards >> KING & ones) + 4 * (cards >> ACE & ones)
    )
    return (by_suit * ones) >> 48


cdef inline int total_points(cardset_t cards) noexcept nogil:
    """High-card points, plus 3 for a void, 2 for a singleton and 1 for a doubleton."""
    cdef int suit, points = hcp(cards)
    for suit in range(4):
        points += max(0, 3 - length(cards, suit))
    return points


cdef inline bint is_balanced(cardset_t cards) noexcept nogil:
    """Whether the shape is 4333, 4432 or 5332: short of three a suit by one card at most."""
    return count(cards) == 13 and total_points(cards) - hcp(cards) <= 1


cdef inline bint is_stopped(cardset_t holding) noexcept nogil:
    """Whether one suit's cards are A, Kx, Qxx, Jxxx or any five."""
    cdef int size = count(holding)
    return size >= 5 or holding & (
        rank_cards(ACE) | rank_cards(KING) * (size >= 2)
        | rank_cards(QUEEN) * (size >= 3) | rank_cards(JACK) * (size >= 4)
    ) != 0


cdef inline bint is_well_stopped(cardset_t holding) noexcept nogil:
    """Whether a suit is stopped twice: AK, AQx, two of AKQJ in four, one in five, or any six."""
    cdef int size = count(holding)
    if size >= 4:
        return size + count(holding & rank_cards(JACK) * 15) >= 6
    return holding & rank_cards(ACE) and (
        holding & rank_cards(KING) or (size == 3 and holding & rank_cards(QUEEN))
    )
