"""Lets a table call a Python robot as it calls a compiled one."""

from trickwise.core.errors import brief
from trickwise.robots.base import compiled_base
from trickwise.robots.runtime import global_random
from trickwise.robots.runtime.faults import fault_from, illegal_answer, is_interrupt, portable

cimport cython
from cpython.pythread cimport PyThread_get_thread_ident
from cpython.ref cimport PyObject, _Py_REFCNT
from libc.stdint cimport uint64_t
from libc.string cimport memcpy
from posix.fcntl cimport O_CLOEXEC, O_RDONLY, open as open_descriptor
from posix.unistd cimport close, fchdir

from trickwise.core.notes cimport note_values, notes_from
from trickwise.core.randomness cimport Random, next_word, rng_t
from trickwise.core.rulebook cimport Rulebook
from trickwise.core.view cimport MAX_PHASES, OVER, View, is_legal, view_t
from trickwise.robots.base cimport Proxy, Robot, choose
from trickwise.robots.compiled_errors cimport take_raised


# A variable, since compilers inline a `memcpy` of constant size with a slow-starting instruction.
cdef size_t VIEW_BYTES = sizeof(view_t)

cdef object running = None
cdef object running_files = None
cdef unsigned long running_thread = 0
cdef bint seeds_generators = False
cdef bint may_leave_unanswered = False
cdef Unanswered unanswered = None
# Descriptors of the robot's folder that the process is in, if any, and of the one that it left.
cdef int visited_folder = -1, own_folder = -1


def running_robot():
    """The name of the robot whose Python code this thread is running, if that is known."""
    return running if running_thread == PyThread_get_thread_ident() else None


cpdef object set_running_robot(name):
    """Note whose code this thread runs from now on, and return the name that was noted before."""
    global running, running_thread
    before, running, running_thread = running, name, PyThread_get_thread_ident()
    return before


def files_in_use(bint in_any_thread):
    """The snapshot of the user's robot that is running, if there is one."""
    is_ours = in_any_thread or running_thread == PyThread_get_thread_ident()
    return running_files if is_ours else None


def set_files_in_use(files):
    global running_files, running_thread
    before, running_files, running_thread = running_files, files, PyThread_get_thread_ident()
    return before


cpdef int visit_folder(int folder) noexcept:
    """Work in a robot's folder or, with -1, in the process's own. Returns the one before."""
    global visited_folder, own_folder
    cdef int before = visited_folder
    if folder != before:
        if before < 0:
            own_folder = open_descriptor(".", O_RDONLY | O_CLOEXEC)
        fchdir(folder if folder >= 0 else own_folder)
        if folder < 0:
            close(own_folder)
        visited_folder = folder
    return before


def seed_each_move(bint is_on):
    """Say whether Python's and NumPy's global generators are seeded before users' robots move."""
    global seeds_generators
    seeds_generators = is_on


def seed_for(View view not None):
    return seed_of_move(&view.data, view.rng.rng)


cdef uint64_t seed_of_move(const view_t* view, rng_t rng) noexcept:
    """A number from the seat's own stream, which stays where it is, and from its position."""
    rng.state = next_word(&rng) ^ view.legal
    rng.state = next_word(&rng) ^ (view.tricks.count << 8 | view.phase)
    return next_word(&rng)


cpdef object awaited(answer):
    """A method's answer, which is waited for if the method is async."""
    if not hasattr(answer, "__await__"):
        return answer
    from trickwise.robots.runtime.awaiting import finished  # asyncio is slow to import.
    return finished(answer)


def leave_unanswered():
    """Have the next move not wait for an async method. Call `take_unanswered` after it."""
    global may_leave_unanswered
    may_leave_unanswered = True


def take_unanswered():
    """The move that was left waiting, or None if it was answered."""
    global may_leave_unanswered, unanswered
    taken, unanswered, may_leave_unanswered = unanswered, None, False
    return taken


@cython.final
cdef class Unanswered:
    """A move for which an async method has been called, and not yet awaited."""

    cdef PythonSeat seat
    cdef View view
    cdef readonly object awaitable

    def enter(self):
        """Have the robot's surroundings until `leave`, which takes what this returns."""
        if self.seat is None:
            raise TypeError("moves come from a seat")
        visit_folder(self.seat.folder)
        return set_running_robot(self.seat.name), set_files_in_use(self.seat.files)

    def leave(self, before):
        name, files = before
        set_running_robot(name)
        set_files_in_use(files)

    def conclude(self, answer, error):
        """The choice, the random state after it, and any notes. Its seat can tell of a failure."""
        cdef int choice = -1
        if self.seat is None:
            raise TypeError("moves come from a seat")
        self.seat.error = error
        try:
            choice = -1 if error is not None else self.seat.choice_in(answer, self.view)
        except Exception as refusal:
            self.seat.error = refusal
        return choice, self.seat.random.rng.state, notes_from(self.view, choice)


@cython.final
cdef class PythonSeat(Proxy):
    """One seat of a Python robot. `make` gives it a new instance for each table.

    `overridden` names the robot's method for each phase that it answers in Python. A user's robot
    has `files`, and may have a working `folder` of its own.
    """

    cdef object make, name, files, last_answer, error
    cdef int folder
    cdef Rulebook rulebook
    cdef Random random
    cdef Robot robot
    cdef bint is_stale
    cdef tuple convention_cards
    cdef list names, methods, views

    def __cinit__(
        self, make, dict overridden not None, Rulebook rulebook not None, cards=None, name=None,
        files=None, int folder=-1,
    ):
        self.convention_cards, self.name, self.files, self.folder = cards, name, files, folder
        self.make = make
        self.rulebook = rulebook
        self.random = Random()
        self.is_stale = True
        self.names = [overridden.get(phase) for phase in range(MAX_PHASES)]
        self.views = [None] * MAX_PHASES
        self.sees_endings = OVER in overridden

    def __init__(self, make, overridden, rulebook, cards=None, name=None, files=None, folder=-1):
        pass

    cdef void new_table(self) noexcept nogil:
        self.is_stale = True

    cdef int choose_other(self, const view_t* view, rng_t* rng) noexcept with gil:
        global running, running_files, running_thread
        before, running, running_thread = running, self.name, PyThread_get_thread_ident()
        files, running_files = running_files, self.files
        try:
            visit_folder(self.folder)  # It stays there, since the next move may be its own too.
            if seeds_generators and self.files is not None:
                global_random.seed(seed_of_move(view, rng[0]))
            return self.call_method(view, rng)
        except BaseException as error:
            self.error = error
            return -1
        finally:
            running, running_files = before, files

    cdef int call_method(self, const view_t* view, rng_t* rng) except? -1:
        global may_leave_unanswered, unanswered
        cdef bint may_leave = may_leave_unanswered
        may_leave_unanswered = False  # It does not hold for any robot that this one asks.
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
        seen.noted = seen.advice = None
        answer = method(seen)
        cdef int choice = seen.no_actions.vocabulary.code_of(answer)
        if not is_legal(view, choice):
            if hasattr(answer, "__await__"):
                if may_leave:
                    unanswered = Unanswered.__new__(Unanswered)
                    unanswered.seat, unanswered.view, unanswered.awaitable = self, seen, answer
                    return -1
                answer = awaited(answer)
            choice = self.choice_in(answer, seen)
        rng[0] = self.random.rng
        if seen.noted is not None or seen.advice is not None:
            note_values(view, notes_from(seen, choice) or {})
        return choice

    cdef int choice_in(self, answer, View seen) except? -1:
        cdef int choice = seen.no_actions.vocabulary.code_of(answer)
        if not is_legal(&seen.data, choice):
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
