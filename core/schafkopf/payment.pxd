from trickwise.core.rulebook cimport state_t


cdef int declaring_seats(const state_t* state) noexcept nogil
cdef int declarer_points(const state_t* state) noexcept nogil
cdef void settle(state_t* state) noexcept nogil
