"""A second random Spades robot, so that a board's two tables do not play the same cards."""

from trickwise.robots.spades.compiled cimport SpadesRobot, below, pick, rng_t, view_t


cdef class Dice(SpadesRobot):
    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        below(rng, 2)
        return pick(rng, view.legal)

    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:
        if view.tricks.count < 4:
            below(rng, 2)
        return pick(rng, view.legal)
