# Everything that follows from the seed.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from trickwise.core.bits cimport cardset_t
from trickwise.core.randomness cimport rng_t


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
    cdef void streams(self, uint32_t board, uint32_t hand_no, streams_t* streams) noexcept nogil
