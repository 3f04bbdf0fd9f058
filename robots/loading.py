"""Turns an entrant into robots that can sit at a table. This runs the robot's code."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial, reduce
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from trickwise.core.conventions import ConventionCard
from trickwise.core.errors import TrickwiseError, UsageError, unknown
from trickwise.core.game import Game, game_named
from trickwise.core.rulebook import Rulebook
from trickwise.robots.adapter import PythonSeat
from trickwise.robots.base import Robot, compiled_base, is_compiled
from trickwise.robots.entrant import Entrant, Needs, Part
from trickwise.robots.failures import describe_exception
from trickwise.robots.importer import import_from
from trickwise.robots.reads import attributed_to
from trickwise.robots.registry import revision_of
from trickwise.robots.swallowed import watch

MAX_BATCH = 4096
OVER, ENDING = 0, "_see_ending"
"""A bidder with this method is shown each finished hand, as a network protocol requires."""

_prepared: dict[str, tuple[type[Robot], type[Robot]]] = {}
"""By part, its class as imported and as set up."""


class Findings(NamedTuple):
    """What a robot's class says about itself."""

    class_name: str
    revision: int
    game: str
    summary: str
    parameters: str
    needs: Needs
    files: tuple[str, ...]
    convention_card: ConventionCard | None
    batch_size: int | None
    doubts: tuple[str, ...]
    """What looks like a slip, but may be meant."""


def examine(part: Part, game: Game | None, *, check: bool = True) -> Findings:
    """Import a robot and check its parameters, without the cost of its set-up."""
    robot = robot_class(part, game)
    if check:
        check_parameters(robot, part.arguments)
    for name in ("cpus", "gpus", "memory_mb"):
        amount = getattr(robot, name)
        if not isinstance(amount, int | float) or not 0 <= amount < 1 << 60:
            raise UsageError(f"{robot.__name__}.{name} must be a number from 0, not {amount!r}")
    is_batched = _batched(robot, game_named(str(robot.game)))
    if is_batched and robot.batch_size not in range(1, MAX_BATCH + 1):
        raise UsageError(f"{robot.__name__}.batch_size must be from 1 to {MAX_BATCH}")
    card = getattr(robot, "convention_card", None)
    if card is not None and type(card) is not ConventionCard:
        raise UsageError(f"{robot.__name__}.convention_card must be a ConventionCard")
    summary, parameters = _described(robot, part.parameters)
    return Findings(
        class_name=_name_within(_module(part), robot, part.class_name),
        revision=revision_of(robot),
        game=str(robot.game),
        summary=summary,
        parameters=parameters,
        needs=Needs(robot.cpus, robot.gpus, int(robot.memory_mb * 10**6)),
        files=(robot.files,) if isinstance(robot.files, str) else tuple(map(str, robot.files)),
        convention_card=card,
        batch_size=1 if hasattr(robot, ENDING) else int(robot.batch_size) if is_batched else None,
        doubts=tuple(_near_misses(robot, game_named(str(robot.game)))),
    )


def _name_within(module: ModuleType, robot: type[Robot], given: str) -> str:
    """The name that finds it again. A class made by a function may bear another's name."""
    names = robot.__qualname__, given, *vars(module)
    return next(name for name in names if _member(module, name) is robot)


def _member(module: Any, name: str) -> Any:
    return reduce(lambda owner, word: getattr(owner, word, None), name.split("."), module)


def _near_misses(robot: type[Robot], game: Game) -> Iterator[str]:
    """A misspelt method would leave every move to the placeholder, and nothing would fail."""
    if compiled_base(robot).__base__ is not Robot:
        return
    answered = {*_overridden(robot, game).values(), *_batched(robot, game).values()}
    own = [name for name, value in vars(robot).items() if inspect.isfunction(value)]
    for method in sorted({*game.phases.values()} - answered):
        if near := [name for name in own if re.match(rf"([a-z]+_)?{method}", name.lower())]:
            yield f"{robot.__name__} has {near[0]}() but no {method}(), so the placeholder answers."


def _described(robot: type[Robot], given: Mapping[str, object]) -> tuple[str, str]:
    """The first line of its docstring, and its parameters with their values."""
    text = inspect.cleandoc(str(robot.__doc__ or ""))
    values = {name: each.default for name, each in (parameters_of(robot) or {}).items()}
    # Cython puts a compiled class's signature before its docstring.
    if signature := re.match(rf"{robot.__name__}\((.*)\)\s*", text):
        text = text[signature.end() :]
        found = re.findall(r"(\w+)(?:: [^=,]+)?(?: ?= ?([^,]+))?(?:,|$)", signature[1])
        values = {name: default or inspect.Parameter.empty for name, default in found}
    return text.partition("\n")[0], ", ".join(
        name if value is inspect.Parameter.empty else f"{name}={value}"
        for name, value in (values | dict(given)).items()
    )


def _module(part: Part) -> ModuleType:
    try:
        return import_from(part.bundle, part.module) if part.bundle else import_module(part.module)
    except TrickwiseError as error:
        raise UsageError(f"importing {part.module} failed: {error}") from None
    except (Exception, SystemExit) as error:
        raise UsageError(f"importing {part.module} failed:\n{_cause(error)}") from None


def live_digests(part: Part) -> dict[str, str]:
    """What its class or function holds after a fresh import, for `LiveState` to compare."""
    from trickwise.robots.live_state import LiveState  # Few robots need it.

    assert part.bundle
    return LiveState(_member(_module(part), part.class_name), part.bundle).digests


def load_function(part: Part) -> Callable[[Any], object]:
    """A filter or an assigner, with its parameters given."""
    module = _module(part)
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
    return partial(function, **part.arguments)


def robot_class(part: Part, game: Game | None) -> type[Robot]:
    module = _module(part)
    own = [
        name
        for name, value in vars(module).items()
        if _is_robot(value) and not value.__module__.startswith("trickwise.")
    ]
    if not part.class_name and len(own) != 1:
        raise UsageError(
            f"add :Class to choose a robot of {part.module}: {', '.join(own) or 'none'}"
        )
    if (found := _member(module, part.class_name or own[0])) is None:
        raise UsageError(f"in {part.module}: {unknown('class', part.class_name, own)}")
    if not _is_robot(found):
        raise UsageError(f"{part.class_name} is not a subclass of BridgeRobot or its like")
    if game and found.game != game.name:
        raise UsageError(f"{found.__name__} plays {found.game}, not {game.name}: see --game")
    robot: type[Robot] = found
    return robot


def _is_robot(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Robot) and value.game is not None


def _cause(error: BaseException) -> str:
    """The error and the robot's line that raised it: a whole traceback would bury them."""
    lines = describe_exception(error).splitlines()
    places = [at for at, line in enumerate(lines) if line.startswith("  File ")]
    own = [at for at in places if not lines[at].startswith(('  File "/', '  File "<'))]
    message = [line for line in lines[max(places, default=0) :] if not line.startswith(" ")]
    place = lines[own[-1] : own[-1] + 2] if own else []
    return "\n".join([line for line in place if line.startswith(" ")] + message)


def parameters_of(robot: type[Robot]) -> Mapping[str, inspect.Parameter] | None:
    """None if the class does not tell, as compiled ones may not."""
    if robot.__init__ is Robot.__init__:
        return {}
    try:
        return inspect.signature(robot).parameters
    except ValueError:
        return None


def check_parameters(robot: type[Robot], given: Mapping[str, object]) -> None:
    declared = parameters_of(robot)
    try:
        if declared is not None:
            if not any(each.kind is each.VAR_KEYWORD for each in declared.values()):
                for name in given.keys() - declared.keys():
                    raise TypeError(unknown("parameter", name, declared))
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
    private.setup(**values)
    return private


def maker(entrant: Entrant, part: Part, game: Game) -> Callable[[], Robot]:
    """A function that makes the robot. The first call for a part runs its set-up."""
    robot = robot_class(part, game)
    if part.key not in _prepared or _prepared[part.key][0] is not robot:
        try:
            with attributed_to(part.bundle):
                _prepared[part.key] = robot, prepare(robot, part.arguments)
        except UsageError as error:
            raise UsageError(f"{entrant.name} failed in its set-up: {error}") from None
        except (Exception, SystemExit) as error:
            detail = describe_exception(error)
            raise TrickwiseError(f"{entrant.name} failed in its set-up:\n{detail}") from None
    return partial(_prepared[part.key][1], **part.arguments)


def _overridden(robot: type[Robot], game: Game) -> dict[int, str]:
    compiled = compiled_base(robot)
    return {
        phase: name
        for phase, name in game.phases.items()
        if getattr(robot, name) is not getattr(compiled, name)
    }


def _batched(robot: type[Robot], game: Game) -> dict[int, str]:
    """The phases that a batch method answers. A plain method, if there is one too, comes first."""
    return {
        phase: name
        for phase, name in game.phases.items()
        if hasattr(robot, f"{name}_batch") and phase not in _overridden(robot, game)
    }


def batch_methods(entrant: Entrant, game: Game) -> dict[int, Callable[[], object]]:
    """By phase, a function that gives the batch method of a new instance."""

    def method(make: Callable[[], Robot], name: str) -> object:
        return getattr(make(), f"{name}_batch")

    methods: dict[int, Callable[[], object]] = {}
    for phase, name in game.phases.items():
        part = entrant.parts[-1 if name == "play" else 0]
        make = maker(entrant, part, game)
        if phase in _batched(_prepared[part.key][1], game):
            methods[phase] = partial(method, make, name)
    return methods


def take_seat(
    entrant: Entrant,
    game: Game,
    rulebook: Rulebook,
    cards: tuple[ConventionCard | None, ...] | None = None,
) -> tuple[Robot, Robot]:
    """The robots that bid and that play for one seat. `cards` are those of the whole table."""
    robots = []
    for part in entrant.parts:
        make = maker(entrant, part, game)
        robot = _prepared[part.key][1]
        if is_compiled(robot):
            robots.append(make())
            continue
        in_python = _overridden(robot, game) | _batched(robot, game)
        if hasattr(robot, ENDING):
            in_python[OVER] = ENDING
        robots.append(PythonSeat(make, in_python, rulebook, cards))
    return robots[0], robots[-1]
