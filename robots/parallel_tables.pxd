# Many tables side by side, each of which plays on until it needs an answer from outside.
# A lane is the slot that holds one table.

from libc.stdint cimport uint32_t

from trickwise.core.boards cimport Boards
from trickwise.core.dealing cimport deal_t, streams_t
from trickwise.core.randomness cimport rng_t
from trickwise.core.rulebook cimport Rulebook, state_t
from trickwise.core.view cimport View
from trickwise.robots.encoder cimport Encoder


ctypedef struct lane_t:
    uint32_t board
    deal_t deal  # The board's first deal, which all its tables share.
    state_t state
    streams_t streams


cdef class Lanes:
    cdef Boards boards
    cdef Rulebook rulebook
    cdef Encoder encoder
    cdef lane_t* lanes
    cdef int size

    # For a subclass's `__cinit__`.
    cdef make_lanes(self, Boards boards, int size)
    cdef int start_board(self, int lane, uint32_t board) except -1 nogil
    cdef int start_table(self, int lane) except -1 nogil
    # Play on. True if the table waits for an answer, and false once it is finished.
    cdef int advance(self, int lane) except -1 nogil
    # The random numbers of the seat on turn.
    cdef rng_t* rng_at(self, int lane) noexcept nogil
    cdef View view_at(self, int lane, tuple cards)
    # Put some lanes of one phase to a batch method. Gives each one's choice, unchecked, and notes.
    cdef list ask_batch(self, method, list asked, tuple cards)

    # For a subclass to override: make the move that is due, or return false to wait for an answer.
    cdef int move(self, int lane) except -1 nogil
    cdef int end_hand(self, int lane) except -1 nogil
