from trickwise.core.rulebook cimport Rulebook, state_t
from trickwise.core.view cimport View


cdef class HandInPlay:
    cdef Rulebook rulebook  # A subclass sets this when it is made.
    cdef state_t state

    # Take an action that `apply` has found legal.
    cdef take(self, int action)
    # The view of the seat on turn, with the random numbers that `viewer` draws on.
    cdef View turns_view(self, int viewer)
