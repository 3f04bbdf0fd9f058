"""The two ends of a seat that plays in a process of its own. Only its view passes between them."""

from trickwise.core.note_values import checked
from trickwise.robots.runtime.faults import SeatFault

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from trickwise.core.notes cimport Notepad, note_values, open_notebook
from trickwise.core.randomness cimport Random, rng_t
from trickwise.core.rulebook cimport Rulebook
from trickwise.core.view cimport OVER, PLAY, View, is_legal, view_t
from trickwise.robots.base cimport Proxy, Robot, choose


@cython.final
cdef class RemoteSeat(Proxy):
    """The referee's end. `ask` is a call of `SeatServer._decide` in another process."""

    cdef object ask, problem
    cdef bint is_new_table

    def __init__(self, ask):
        self.ask = ask
        self.is_new_table = self.sees_endings = True

    cdef void new_table(self) noexcept nogil:
        self.is_new_table = True

    cdef int choose_other(self, const view_t* view, rng_t* rng) noexcept with gil:
        try:
            choice, rng.state, self.problem, notes = self.ask(
                self.is_new_table, (<char*>view)[:sizeof(view_t)], rng.state
            )
            self.is_new_table = False
            if notes:
                try:  # They may be a stranger's, and may include those of a robot that it asked.
                    note_values(view, checked(notes, 2))
                except ValueError as error:
                    choice, self.problem = -1, ("exception", str(error))
            return choice
        except BaseException as error:
            self.problem = error
            return -1

    def _answer(self, View view not None):
        """The action for a view, at a table that Python steps. A fault is raised as `SeatFault`."""
        cdef int choice = self.choose_other(&view.data, &view.rng.rng)
        if not is_legal(&view.data, choice):
            raise SeatFault(*self.failure(choice, view))
        return view.no_actions.vocabulary.member(choice)

    def _see_ending(self, View view not None):
        """Show a finished hand, at a table that Python steps."""
        cdef rng_t rng = rng_t(0)
        if view.data.phase == OVER and self.choose_other(&view.data, &rng):
            raise SeatFault(*self.failure(-1, view))

    cdef tuple failure(self, int choice, View view):
        if isinstance(self.problem, BaseException):
            raise self.problem
        return self.problem or Robot.failure(self, choice, view)


@cython.final
cdef class SeatServer:
    """The robot's end, which answers a `RemoteSeat` from within the robot's own process."""

    cdef Rulebook rulebook
    cdef Robot bidder, player
    cdef Notepad notepad

    def __cinit__(self, Rulebook rulebook not None, Robot bidder not None, Robot player not None):
        self.rulebook, self.bidder, self.player = rulebook, bidder, player
        self.notepad = Notepad()

    def _decide(self, bint is_new_table, bytes packed_view not None, uint64_t rng_state):
        """The choice, the random state after it, any fault, and any notes."""
        cdef view_t data
        cdef rng_t rng = rng_t(rng_state)
        if len(packed_view) != sizeof(view_t):
            raise ValueError("not a view")
        memcpy(&data, <char*>packed_view, sizeof(view_t))
        cdef View view = self.rulebook.view_of(&data, Random())
        if is_new_table:
            self.bidder.new_table()
            if self.player is not self.bidder:
                self.player.new_table()
        if data.phase == OVER:
            return self.show_ending(view, rng)
        cdef Robot robot = self.player if data.phase == PLAY else self.bidder
        self.notepad.view = &data
        cdef PyObject* notebook = open_notebook(<PyObject*>self.notepad)
        cdef int choice = choose(robot, &data, &rng)
        open_notebook(notebook)
        notes = self.notepad.tear_off()
        fault = None if is_legal(&data, choice) else robot.failure(choice, view)
        return choice, rng.state, fault, notes

    cdef tuple show_ending(self, View view, rng_t rng):
        cdef Robot robot
        for robot in [self.bidder] if self.bidder is self.player else [self.bidder, self.player]:
            if robot.sees_endings and choose(robot, &view.data, &rng):
                return -1, rng.state, robot.failure(-1, view), None
        return 0, rng.state, None, None


def standing_in(bytes packed_view not None):
    """The hand's number, and the four totals before it."""
    if len(packed_view) != sizeof(view_t):
        raise ValueError("not a view")
    cdef view_t data
    memcpy(&data, <char*>packed_view, sizeof(view_t))
    return data.hand_no, tuple([data.totals[seat] for seat in range(4)])
