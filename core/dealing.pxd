# Everything that follows from the seed.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from trickwise.core.bits cimport bit, cardset_t, count, nth
from trickwise.core.randomness cimport rng_t


cdef extern from * nogil:
    bint multiplication_overflows "__builtin_mul_overflow"(uint64_t a, uint64_t b, uint64_t* result)


ctypedef struct deal_t:
    cardset_t hands[4]
    uint64_t lot  # Spare random bits, from which a game draws the dealer and the like.
    int dealer
    int conditions  # The game's own: in bridge, the vulnerability.

# By seat, then 0 before the play and 1 in it.
ctypedef struct streams_t:
    rng_t rng[4][2]


cdef class Dealer:
    cdef uint32_t deal_key[8]
    cdef uint32_t robot_key[8]
    cdef uint8_t pack[64]
    cdef cardset_t whole_pack
    cdef int pack_size
    cdef uint64_t outcomes[8]  # Of the draws that each word of the shuffle makes.

    # `attempt` counts the deals that a filter has turned down.
    cdef void deal(
        self, uint32_t board, uint32_t hand_no, uint32_t attempt, deal_t* deal
    ) noexcept nogil
    # For a game that deals for itself: the order of the pack, and a dealer from 0 to 11.
    cdef void shuffle(self, uint32_t board, uint32_t hand_no, deal_t* deal) noexcept nogil
    cdef void streams(self, uint32_t board, uint32_t hand_no, streams_t* streams) noexcept nogil


# A game that deals for itself keeps the order of its pack in place of `hands` and `lot`. Each card
# is a digit: its place among the cards that remain. In that way five words hold 64 cards.
cdef inline uint64_t* word_of(const deal_t* deal, int number) noexcept nogil:
    return <uint64_t*>&deal.hands[number] if number < 4 else <uint64_t*>&deal.lot


cdef inline void pack_order(deal_t* deal, cardset_t pack, const uint8_t* order) noexcept nogil:
    cdef uint64_t unit, larger
    cdef int number
    for number in range(5):
        word_of(deal, number)[0], unit = 0, 1
        while pack and not multiplication_overflows(unit, <uint64_t>count(pack), &larger):
            word_of(deal, number)[0] += unit * count(pack & (bit(order[0]) - 1))
            pack, unit = pack & ~bit(order[0]), larger
            order += 1


cdef inline void unpack_order(const deal_t* deal, cardset_t pack, uint8_t* order) noexcept nogil:
    cdef uint64_t word, unit
    cdef int number
    for number in range(5):
        word, unit = word_of(deal, number)[0], 1
        while pack and not multiplication_overflows(unit, <uint64_t>count(pack), &unit):
            order[0] = nth(pack, word % count(pack))
            word //= count(pack)
            pack ^= bit(order[0])
            order += 1
