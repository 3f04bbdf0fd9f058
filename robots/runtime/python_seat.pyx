"""Lets a table call a Python robot as it calls a compiled one."""

from trickwise.core.errors import brief
from trickwise.robots.base import compiled_base
from trickwise.robots.runtime.faults import fault_from, illegal_answer, is_interrupt, portable

cimport cython
from cpython.pythread cimport PyThread_get_thread_ident
from cpython.ref cimport PyObject, _Py_REFCNT
from libc.string cimport memcpy

from trickwise.core.randomness cimport Random, rng_t
from trickwise.core.rulebook cimport Rulebook
from trickwise.core.view cimport MAX_PHASES, OVER, View, is_legal, view_t
from trickwise.robots.base cimport Proxy, Robot, choose
from trickwise.robots.compiled_errors cimport take_raised


# A variable, since compilers inline a `memcpy` of constant size with a slow-starting instruction.
cdef size_t VIEW_BYTES = sizeof(view_t)

cdef object running = None
cdef unsigned long running_thread = 0


def running_robot():
    """The name of the robot whose Python code this thread is running, if that is known."""
    return running if running_thread == PyThread_get_thread_ident() else None


cpdef object set_running_robot(name):
    """Note whose code this thread runs from now on, and return the name that was noted before."""
    global running, running_thread
    before, running, running_thread = running, name, PyThread_get_thread_ident()
    return before


@cython.final
cdef class PythonSeat(Proxy):
    """One seat of a Python robot. `make` gives it a new instance for each table.

    `overridden` names the robot's method for each phase that it answers in Python.
    """

    cdef object make, name, last_answer, error
    cdef Rulebook rulebook
    cdef Random random
    cdef Robot robot
    cdef bint is_stale
    cdef tuple convention_cards
    cdef list names, methods, views

    def __cinit__(
        self, make, dict overridden not None, Rulebook rulebook not None, cards=None, name=None
    ):
        self.convention_cards, self.name = cards, name
        self.make = make
        self.rulebook = rulebook
        self.random = Random()
        self.is_stale = True
        self.names = [overridden.get(phase) for phase in range(MAX_PHASES)]
        self.views = [None] * MAX_PHASES
        self.sees_endings = OVER in overridden

    def __init__(self, make, overridden, rulebook, cards=None, name=None):
        pass

    cdef void new_table(self) noexcept nogil:
        self.is_stale = True

    cdef int choose_other(self, const view_t* view, rng_t* rng) noexcept with gil:
        global running, running_thread
        before, running, running_thread = running, self.name, PyThread_get_thread_ident()
        try:
            return self.call_method(view, rng)
        except BaseException as error:
            self.error = error
            return -1
        finally:
            running = before

    cdef int call_method(self, const view_t* view, rng_t* rng) except? -1:
        if self.is_stale:
            self.robot = self.make()
            self.robot.see_conventions(self.convention_cards)
            self.robot.new_table()
            self.methods = [name and getattr(self.robot, name) for name in self.names]
            self.is_stale = False
        if self.names[view.phase] is None:
            self.last_answer = None
            return choose(self.robot, view, rng)
        method = self.methods[view.phase]

        if view.phase == OVER:
            method(self.rulebook.view_of(view, Random()))
            return 0
        cdef View seen = self.views[view.phase]
        # Only this list and `seen` refer to the last view, unless the robot has kept it.
        if seen is None or _Py_REFCNT(<PyObject*>seen) > 2:
            seen = self.views[view.phase] = self.rulebook.blank_view(view.phase, self.random)
            seen.convention_cards = self.convention_cards
        memcpy(&seen.data, view, VIEW_BYTES)
        if _Py_REFCNT(<PyObject*>seen.legal) > 1:  # Likewise, the last set of actions is reused.
            seen.legal = seen.no_actions.with_bits(0)
        seen.legal.bits = view.legal
        self.random.rng = rng[0]
        answer = method(seen)
        rng[0] = self.random.rng
        cdef int choice = seen.no_actions.vocabulary.code_of(answer)
        if not is_legal(view, choice):
            self.last_answer = portable(brief(answer))
        return choice

    cdef tuple failure(self, int choice, View view):
        error, self.error = take_raised() or self.error, None
        if is_interrupt(error):
            raise error
        if error is not None:
            return fault_from(error).facts
        if self.last_answer is None:
            return Robot.failure(self, choice, view)
        method = self.names[view.data.phase]
        robot = type(self.robot)
        if getattr(robot, method) is getattr(compiled_base(robot), method, None):
            method += "_batch"
        return illegal_answer(method, self.last_answer, view.legal).facts
