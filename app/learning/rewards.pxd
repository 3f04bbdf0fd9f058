from trickwise.core.rulebook cimport Rulebook, state_t


cdef class Rewards:
    cdef Rulebook rulebook
    cdef bint has_sides

    # Add each seat's score for a finished hand.
    cdef int add_scores(self, const state_t* state, float* rewards) except -1 nogil
    # Add each seat's gain at a finished table over the same seat at the other table.
    cdef int add_margins(
        self, const state_t* state, const state_t* other, float* rewards
    ) except -1 nogil
