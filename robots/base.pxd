# The one contract between a table and a robot. Built-in robots use nothing else.
#
# Each `choose_` method returns the code of a member of `view.legal`. The table checks it, and
# anything else is a fault. `view` is valid only during the call.

from trickwise.core.randomness cimport rng_t
from trickwise.core.view cimport BID, PLAY, View, view_t
from trickwise.robots.compiled_errors cimport raised


cdef class Robot:
    # If set, `choose_other` also gets each finished hand, and returns 0. Protocols report these.
    cdef bint sees_endings

    # One object serves a seat at many tables. Reset any state from the last table here.
    cdef void new_table(self) noexcept nogil
    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil
    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil
    # For a game's own phases. The game's base robot dispatches these to named methods.
    cdef int choose_other(self, const view_t* view, rng_t* rng) noexcept nogil

    # Receives the table's convention cards (by seat, or None) before the first choice.
    cdef see_conventions(self, tuple convention_cards)
    # Why the last choice was not legal: a kind of fault, and its detail.
    cdef tuple failure(self, int choice, View view)
    # Runs the compiled `choose_` method for a caller in Python.
    cdef object answer(self, object view, type view_class, str method)


# A robot that sends every decision to `choose_other`, to be answered elsewhere.
cdef class Proxy(Robot):
    pass


cdef inline int choose(Robot robot, const view_t* view, rng_t* rng) noexcept nogil:
    cdef int choice
    if view.phase == PLAY:
        choice = robot.choose_card(view, rng)
    elif view.phase == BID:
        choice = robot.choose_call(view, rng)
    else:
        choice = robot.choose_other(view, rng)
    return choice | raised
