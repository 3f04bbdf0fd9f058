from libc.stdint cimport uint32_t

from trickwise.core.dealing cimport Dealer, deal_t
from trickwise.core.rulebook cimport Rulebook, state_t


cdef class Boards:
    cdef readonly Rulebook rulebook
    cdef Dealer dealer
    cdef bytes given
    cdef uint32_t first_given
    cdef str seed
    cdef object keep, opening

    cdef int deal(self, uint32_t board, uint32_t hand_no, deal_t* deal) except -1 nogil
    cdef int choose_deal(self, uint32_t board, deal_t* deal) except -1
    # Start a hand, and take any actions that are assigned in place of the robots' own.
    cdef int start_hand(self, state_t* state, const deal_t* deal) except -1 nogil


cdef object deal_of(Rulebook rulebook, const deal_t* deal)
cdef int read_deal(Rulebook rulebook, bytes packed, Py_ssize_t at, deal_t* deal) except -1
cdef int read_shuffle(Rulebook rulebook, given, deal_t* deal) except -1
