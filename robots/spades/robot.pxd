from trickwise.core.randomness cimport rng_t
from trickwise.core.view cimport view_t
from trickwise.robots.base cimport Robot


cdef class SpadesRobot(Robot):
    # Asked only when the rules offer it. `view.hand` is empty.
    cdef bint bids_blind_nil(self, const view_t* view, rng_t* rng) noexcept nogil
    # Asked once for each card to be passed to partner.
    cdef int choose_pass(self, const view_t* view, rng_t* rng) noexcept nogil
