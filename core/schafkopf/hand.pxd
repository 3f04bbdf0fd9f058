# The German pack.

from trickwise.core.bits cimport cardset_t, rank_cards, rank_of
from trickwise.core.sets cimport CardSet


cdef enum:
    SCHELLEN, HERZ, GRAS, EICHEL

cdef enum:
    SEVEN, EIGHT, NINE, KOENIG, TEN, ACE, UNTER, OBER

cdef extern from *:
    const cardset_t GERMAN_PACK "0x00FF00FF00FF00FFULL"
    const cardset_t OBER_AND_UNTER "0x00C000C000C000C0ULL"


cdef class GermanHand(CardSet):
    pass


cdef inline int points_of(int card) noexcept nogil:
    return 0x32BA4000 >> 4 * rank_of(card) & 15  # A digit a rank, Ober first.


cdef inline int card_points(cardset_t cards) noexcept nogil:
    cdef cardset_t ones = rank_cards(0), by_suit = 0
    cdef int rank
    for rank in range(KOENIG, OBER + 1):
        by_suit += points_of(rank) * (cards >> rank & ones)
    return (by_suit * ones) >> 48
