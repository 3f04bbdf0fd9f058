"""The base of every robot, compiled or not."""

from trickwise.core.errors import IllegalActionError
from trickwise.robots.runtime.faults import describe_exception

cimport cython
from cpython.object cimport Py_TPFLAGS_HEAPTYPE, PyObject, PyTypeObject
from cpython.type cimport PyType_Modified

from trickwise.core.notes cimport Notepad, open_notebook
from trickwise.core.randomness cimport pick, rng_t
from trickwise.core.view cimport BID, MAX_PHASES, View, is_legal, view_t
from trickwise.robots.compiled_errors cimport raised, take_raised


def is_compiled(robot_class):
    return not robot_class.__flags__ & Py_TPFLAGS_HEAPTYPE


def compiled_base(robot_class):
    """The nearest compiled class in the MRO, which may be `robot_class` itself."""
    return next(base for base in robot_class.__mro__ if is_compiled(base))


cdef class Robot:
    """Subclass a game's robot, such as `BridgeRobot`, rather than this."""

    game = None
    cpus = 1
    gpus = 0
    memory_mb = 0
    files = ()
    batch_size = 256
    concurrency = 1

    def __init__(self):
        pass

    @classmethod
    def setup(cls):
        """Costly preparation, run once in each process. Store the results on `cls`."""

    cdef void new_table(self) noexcept nogil:
        pass

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        return pick(rng, view.legal)

    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:
        return pick(rng, view.legal)

    cdef int choose_other(self, const view_t* view, rng_t* rng) noexcept nogil:
        return pick(rng, view.legal)

    cdef see_conventions(self, tuple convention_cards):
        pass

    def _seated_with(self, tuple convention_cards):
        self.see_conventions(convention_cards)
        return self

    def _choosers(self):
        """By method, where its compiled code is. Comparing these shows what a class overrides."""
        return {"bid": <size_t>self.choose_call, "play": <size_t>self.choose_card}

    cdef tuple failure(self, int choice, View view):
        if raised:
            return "exception", describe_exception(take_raised())
        member = view.no_actions.vocabulary.member(choice) if 0 <= choice < 64 else None
        return "illegal", f"chose {member or f'code {choice}'}; legal: {', '.join(view.legal)}"

    cdef object answer(self, object view, type view_class, str method):
        if not isinstance(view, view_class):
            raise TypeError(f"expected a {view_class.__name__}, not {type(view).__name__}")
        cdef View seen = view
        if not seen.data.legal:
            raise IllegalActionError("it is not this seat's turn")
        if not is_compiled(type(self)) and hasattr(self, f"{method}_batch"):
            from trickwise.robots.encoder import _answer_one  # NumPy is slow to import.
            return _answer_one(getattr(self, f"{method}_batch"), seen)
        self.see_conventions(seen.convention_cards)
        cdef Notepad notepad = Notepad.__new__(Notepad)
        notepad.view = &seen.data
        cdef PyObject* notebook = open_notebook(<PyObject*>notepad)
        cdef int choice = choose(self, &seen.data, &seen.rng.rng)
        open_notebook(notebook)
        if notepad.values is not None:
            seen.advice = choice, notepad.values
        if raised:
            raise take_raised()
        if not is_legal(&seen.data, choice):
            raise IllegalActionError(self.failure(choice, seen)[1])
        return seen.no_actions.vocabulary.member(choice)


cdef class Proxy(Robot):
    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        return self.choose_other(view, rng)

    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:
        return self.choose_other(view, rng)


@cython.final
cdef class ByPhase(Proxy):
    """Several robots in one seat. `robots` has the one that answers in each phase."""

    cdef readonly tuple robots
    cdef PyObject* chosen[MAX_PHASES]

    def __cinit__(self, dict robots not None):
        self.robots = tuple([robots.get(phase, robots[BID]) for phase in range(MAX_PHASES)])
        for phase, robot in enumerate(self.robots):
            if not isinstance(robot, Robot):
                raise TypeError(f"expected a robot, not {type(robot).__name__}")
            self.chosen[phase] = <PyObject*>robot

    def __init__(self, robots):
        pass

    cdef void new_table(self) noexcept nogil:
        cdef int phase
        for phase in range(MAX_PHASES):
            (<Robot>self.chosen[phase]).new_table()

    cdef int choose_other(self, const view_t* view, rng_t* rng) noexcept nogil:
        return choose(<Robot>self.chosen[view.phase], view, rng)

    cdef tuple failure(self, int choice, View view):
        return (<Robot>self.chosen[view.data.phase]).failure(choice, view)


def _check_bases(cls, **options):
    # Python allows two compiled bases, but an object has only one table of compiled methods.
    compiled = [base for base in cls.__mro__ if issubclass(base, Robot) and is_compiled(base)]
    if not all([issubclass(compiled[0], base) for base in compiled]):
        raise TypeError(
            f"{cls.__name__} inherits from two compiled robots: "
            "join them as BIDDER+PLAYER, or keep one as an attribute"
        )
    super(Robot, cls).__init_subclass__(**options)


# Cython has no syntax for this hook on a compiled class.
(<dict>(<PyTypeObject*>Robot).tp_dict)["__init_subclass__"] = classmethod(_check_bases)
PyType_Modified(Robot)
