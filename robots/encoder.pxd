from libc.stdint cimport int8_t, uint8_t

from trickwise.core.bits cimport cardset_t
from trickwise.core.randomness cimport rng_t
from trickwise.core.sets cimport ActionSet
from trickwise.core.view cimport view_t


# One row of a batch.
ctypedef struct question_t:
    const view_t* view
    rng_t* rng
    int choice  # The answer's code, or -1 if it names no action.


cdef class Encoder:
    cdef readonly object layout
    cdef readonly int width
    cdef readonly tuple actions  # All of the game's calls, and then its cards.
    cdef int call_columns
    cdef dict fields, offered
    cdef object spare
    cdef cardset_t pack
    cdef int8_t column[64]
    cdef int cards, hand, played_by, trick, order, trumps, dealer, tricks_won

    # For a game's `__cinit__`: name the pack, then add its own fields. `field` gives the offset.
    cdef use_pack(self, cardset_t pack)
    cdef int field(self, str name, int size) except -1
    # `row` must be zeroed first.
    cdef void encode(self, const view_t* view, float* row) noexcept nogil
    cdef void put_cards(self, cardset_t cards, float* row) noexcept nogil
    # `mask` has a column for each of `actions`, and starts as zeros.
    cdef void put_legal(self, const view_t* view, bint of_cards, uint8_t* mask) noexcept nogil
    cdef object blank_rows(self, int size)
    cdef object ask(self, method, ActionSet kind, bint of_cards, question_t* rows, int size, views)


cdef inline int relative(const view_t* view, int seat) noexcept nogil:
    """0 for the seat on turn, then clockwise."""
    return (seat - view.seat) & 3
