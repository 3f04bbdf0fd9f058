"""Imports an entrant's classes, sets them up, and makes the robots for a seat."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any

from trickwise.core.conventions import ConventionCard
from trickwise.core.errors import TrickwiseError, UsageError, unknown
from trickwise.core.game import Game, family_of, game_named, other_game, plays
from trickwise.core.python_games.watchdog import watch_rules
from trickwise.core.rulebook import Rulebook
from trickwise.robots.base import ByPhase, Robot, compiled_base, is_compiled
from trickwise.robots.compiled_errors import watch
from trickwise.robots.loading.entrant import Entrant, Part
from trickwise.robots.loading.importer import import_from, surroundings_of
from trickwise.robots.loading.resolve import holder_of, member
from trickwise.robots.runtime.clock import UNTIMED, WatchesClock
from trickwise.robots.runtime.faults import describe_exception
from trickwise.robots.runtime.parent import parent_process
from trickwise.robots.runtime.printing import printing_as
from trickwise.robots.runtime.python_seat import PythonSeat, awaited
from trickwise.robots.runtime.surroundings import Surroundings

OVER, ENDING = 0, "_see_ending"
"""A robot with the method ENDING is shown each finished hand, as programs' protocols need."""

_prepared: dict[str, tuple[type[Robot], type[Robot]]] = {}
"""By each part's key, its class as imported and as set up."""


def module_of(part: Part) -> ModuleType:
    parent = parent_process()
    if part.python and not (parent and parent.python == part.python):
        raise UsageError(f"{part.module} runs on {part.python}, so this process cannot load it")
    try:
        if part.live is not None:  # It is to play here, just as it is.
            return holder_of(part, part.live)
        if part.pickled:
            from trickwise.robots.loading.from_memory import module_from  # Few robots need it.

            return module_from(part)
        return import_from(part.code, part.module) if part.code else import_module(part.module)
    except TrickwiseError as error:
        raise UsageError(f"importing {part.module} failed: {error}") from None
    except (Exception, SystemExit) as error:
        raise UsageError(f"importing {part.module} failed:\n{cause_of(error)}") from None


def load_function(part: Part) -> Callable[[Any], object]:
    """A filter or an assigner, with its parameters given."""
    module = module_of(part)
    own = [
        name
        for name, value in vars(module).items()
        if inspect.isfunction(value) and value.__module__ == module.__name__ and name[0] != "_"
    ]
    if not part.class_name and len(own) != 1:
        raise UsageError(f"add :function to choose one of {part.module}: {', '.join(own)}")
    function = getattr(module, part.class_name or own[0], None)
    if not callable(function):
        raise UsageError(f"in {part.module}: {unknown('function', part.class_name, own)}")
    return partial(surroundings_of(part.code).call, partial(function, **part.arguments))


def robot_class(part: Part, game: Game | None) -> type[Robot]:
    module = module_of(part)

    def own() -> list[str]:
        found = (name for name, value in vars(module).items() if _is_robot(value))
        return [n for n in found if not getattr(module, n).__module__.startswith("trickwise.")]

    if not part.class_name and len(own()) != 1:
        raise UsageError(
            f"add :Class to choose a robot of {part.module}: {', '.join(own()) or 'none'}"
        )
    if (found := member(module, part.class_name or own()[0])) is None:
        raise UsageError(f"in {part.module}: {unknown('class', part.class_name, own())}")
    if not _is_robot(found):
        raise UsageError(f"{part.class_name} is not a subclass of BridgeRobot or its like")
    if game and not plays(found.game, game.name):
        raise UsageError(f"{other_game(found.__name__, found.game, game.name)}: see --game")
    robot: type[Robot] = found
    return robot


def _is_robot(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Robot) and value.game is not None


def cause_of(error: BaseException) -> str:
    """The error and the robot's line that raised it: a whole traceback would bury them."""
    lines = describe_exception(error).splitlines()
    places = [at for at, line in enumerate(lines) if line.startswith("  File ")]
    own = [at for at in places if not lines[at].startswith(('  File "/', '  File "<'))]
    message = [line for line in lines[max(places, default=0) :] if not line.startswith(" ")]
    place = lines[own[-1] : own[-1] + 2] if own else []
    return "\n".join([line for line in place if line.startswith(" ")] + message)


def parameters_of(robot: type[Robot]) -> Mapping[str, inspect.Parameter] | None:
    """A robot's parameters, or None if its class does not tell, as a compiled one may not."""
    if robot.__init__ is Robot.__init__:
        return {}
    try:
        return inspect.signature(robot).parameters
    except ValueError:
        return None


def waits(robot: type[Robot]) -> bool:
    """Whether a robot has async methods, or says how many of its tables may wait."""
    methods = [getattr(robot, name) for name in game_named(family_of(robot.game)).phases.values()]
    is_async = any(map(inspect.iscoroutinefunction, [*methods, *map(inspect.unwrap, methods)]))
    return is_async or robot.concurrency != Robot.concurrency


def arguments_for(robot: type[Robot], part: Part) -> dict[str, object]:
    """What the class is given. Any robot that waits takes `concurrency`, declared or not."""
    given = dict(part.arguments)
    if (
        "concurrency" in given
        and waits(robot)
        and "concurrency" not in (parameters_of(robot) or {})
    ):
        del given["concurrency"]
    return given


def check_parameters(robot: type[Robot], given: Mapping[str, object]) -> None:
    declared = parameters_of(robot)
    try:
        if declared is not None:
            takes_any = any(each.kind is each.VAR_KEYWORD for each in declared.values())
            if not takes_any and (extra := given.keys() - declared.keys()):
                raise TypeError(unknown("parameter", next(iter(extra)), declared))
            inspect.Signature(list(declared.values())).bind(**given)
        if is_compiled(robot) or robot.__module__.startswith("trickwise."):
            robot(**given)  # These check their own values, and cost nothing to make.
    except (TypeError, ValueError, OverflowError) as error:
        raise UsageError(f"{robot.__name__}: {error}") from None


def prepare(robot: type[Robot], parameters: Mapping[str, object]) -> type[Robot]:
    """Run `setup`, on a subclass so that two entries of one class each keep their own."""
    if not (compiled := compiled_base(robot)).__module__.startswith("trickwise."):
        watch(compiled)
    if not any("setup" in vars(base) for base in robot.__mro__ if base is not Robot):
        return robot
    names = {"__module__": robot.__module__, "__qualname__": robot.__qualname__}
    private: type[Robot] = robot if is_compiled(robot) else type(robot.__name__, (robot,), names)
    values = {
        name: declared.default
        for name, declared in (parameters_of(robot) or {}).items()
        if declared.default is not declared.empty
    } | dict(parameters)
    wanted = inspect.signature(private.setup).parameters
    if "self" in wanted:
        raise UsageError(f"{robot.__name__}.setup must be a @classmethod")
    if not any(each.kind is each.VAR_KEYWORD for each in wanted.values()):
        values = {name: value for name, value in values.items() if name in wanted}
    awaited(private.setup(**values))
    return private


@cache
def instance_maker(robot: Any) -> type[Robot]:
    """As `maker`, for a class that is already in memory and is given no parameters."""
    check_parameters(robot, {})
    return prepare(robot, {})


def maker(
    entrant: Entrant, part: Part, game: Game, move_time: float = UNTIMED
) -> Callable[[], Robot]:
    """A function that makes the robot. The first call for a part runs its set-up."""
    with printing_as(entrant.name):
        robot = robot_class(part, game)
    arguments = arguments_for(robot, part)
    if part.key not in _prepared or _prepared[part.key][0] is not robot:
        try:
            with surroundings_of(part.code).loading(), printing_as(entrant.name):
                _prepared[part.key] = robot, prepare(robot, arguments)
        except UsageError as error:
            raise UsageError(f"{entrant.name} failed in its set-up: {error}") from None
        except (Exception, SystemExit) as error:
            detail = describe_exception(error)
            raise TrickwiseError(f"{entrant.name} failed in its set-up:\n{detail}") from None
    make = partial(_prepared[part.key][1], **arguments)
    return partial(_told, make, move_time, game.name) if issubclass(robot, WatchesClock) else make


def _told(make: Callable[[], Any], move_time: float, game: str) -> Any:
    """A robot that speaks for an outside program, which must know the limit and the game."""
    robot = make()
    robot._move_time, robot._game = move_time, str(game)
    return robot


def explanation(bidder: object, auction: Sequence[str]) -> str | None:
    """What a robot says that an auction's last call means, if it has a method `explain`."""
    explain: Any = getattr(bidder, "explain", None)
    meaning = explain and awaited(explain(auction))
    return str(meaning) if meaning else None


def overridden_phases(robot: type[Robot], game: Game) -> dict[int, str]:
    compiled = compiled_base(robot)
    return {
        phase: name
        for phase, name in game.phases.items()
        if getattr(robot, name) is not getattr(compiled, name)
    }


def batched_phases(robot: type[Robot], game: Game) -> dict[int, str]:
    """The phases that a batch method answers. A plain method, if there is one too, comes first."""
    return {
        phase: name
        for phase, name in game.phases.items()
        if hasattr(robot, f"{name}_batch") and phase not in overridden_phases(robot, game)
    }


def batch_methods(entrant: Entrant, game: Game) -> dict[int, Callable[[], object]]:
    """By phase, a function that gives the batch method of a new instance."""

    def method(make: Callable[[], Robot], name: str, own: Surroundings) -> object:
        with printing_as(entrant.name):
            answer = partial(own.call_batch, getattr(own.call_batch(make), f"{name}_batch"))
        return printing_as(entrant.name)(answer)

    methods: dict[int, Callable[[], object]] = {}
    for phase, name in game.phases.items():
        part = entrant.part_for(name)
        make = maker(entrant, part, game)
        if phase in batched_phases(_prepared[part.key][1], game):
            methods[phase] = partial(method, make, name, surroundings_of(part.code))
    return methods


def seater(
    entrant: Entrant, game: Game, rulebook: Rulebook, move_time: float = UNTIMED
) -> Callable[[tuple[ConventionCard | None, ...] | None], tuple[Robot, Robot]]:
    """A function that makes one seat's bidder and player, given the table's convention cards."""
    if getattr(game.name, "files", None):  # The game is a user's.
        watch_rules().allow_for(move_time)
    # Two entries of one class are equal, yet each needs its own robot, so parts go by `id`.
    player = id(entrant.part_for("play"))
    before_play = {
        phase: id(entrant.part_for(name)) for phase, name in game.phases.items() if name != "play"
    }
    parts: dict[int, tuple[Callable[[], Robot], dict[int, str] | None, Surroundings]] = {}
    for part in (*entrant.parts, *(each.part for each in entrant.supplied.values())):
        make, in_python = maker(entrant, part, game, move_time), None
        if not is_compiled(robot := _prepared[part.key][1]):
            in_python = overridden_phases(robot, game) | batched_phases(robot, game)
            if hasattr(robot, ENDING):
                in_python[OVER] = ENDING
        parts[id(part)] = make, in_python, surroundings_of(part.code)

    def take_seat(cards: tuple[ConventionCard | None, ...] | None) -> tuple[Robot, Robot]:
        robots = {
            at: make()._seated_with(cards)
            if phases is None
            else PythonSeat(make, phases, rulebook, cards, entrant.name, own.files, own.folder)
            for at, (make, phases, own) in parts.items()
        }
        bidder, *others = {*before_play.values()}
        if others:
            return ByPhase({phase: robots[at] for phase, at in before_play.items()}), robots[player]
        return robots[bidder], robots[player]

    return take_seat
