from libc.stdint cimport uint8_t, uint16_t

from trickwise.core.bits cimport cardset_t
from trickwise.core.python_games.events cimport PLACES, seen_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.sets cimport ActionSet
from trickwise.core.tricks cimport ranking_t


cdef class Ranks:
    cdef ranking_t ranking
    cdef uint8_t strengths[64]
    cdef int trump_suit


# What all the hands of a game share, under one choice of rules.
cdef class Kit:
    cdef object pack
    cdef ActionSet no_cards, no_calls
    cdef tuple seats
    cdef cardset_t cards, bids, declarations
    cdef int seat_count, nothing_to_declare
    cdef bint has_passing
    cdef dict rankings, call_bits

    cdef Ranks ranks_for(self, trumps, ranks)
    cdef cardset_t bit_of_call(self, call) except? 0


# Where the cards are, and what each seat has seen of them.
cdef class Places:
    cdef Kit kit
    cdef state_t state
    cdef seen_t seen[4]
    cdef cardset_t held[PLACES]
    cdef uint8_t order[64]
    cdef int dealt  # From the top of `order`.
    cdef Ranks ranks
    cdef bint is_running  # Whether the rules have control, and so may change the table.

    cdef int check_running(self) except -1
    cdef int seat_code(self, seat) except -1
    cdef int place_code(self, place) except -1
    cdef cardset_t cards_in(self, cards) except? 0
    cdef int note(self, uint16_t event, int audience) except -1
    cdef int audience_of(self, int source, int to) noexcept
    cdef cardset_t draw(self, int count, int to) except? 0
    cdef int place_of(self, int card) except -1
    cdef void use_ranks(self, Ranks ranks) noexcept
