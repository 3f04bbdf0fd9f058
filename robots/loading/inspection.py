"""What a robot's class says about itself. This imports the robot, and does not set it up."""

import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from trickwise.core.conventions import ConventionCard
from trickwise.core.errors import UsageError
from trickwise.core.game import Game, family_of, game_named
from trickwise.robots.base import Robot, compiled_base
from trickwise.robots.loading import instances, reads
from trickwise.robots.loading.entrant import Needs, Part
from trickwise.robots.loading.instances import batched_phases, module_of, overridden_phases
from trickwise.robots.loading.resolve import member

MAX_BATCH = MAX_CONCURRENCY = 4096


class ClassInfo(NamedTuple):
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
    """Warnings about likely mistakes, such as a misspelt method."""
    methods: tuple[str, ...]
    """The game's methods that the class has of its own. It is empty unless checked."""
    concurrency: int | None = None
    """None unless it has an async method."""


def inspect_class(part: Part, game: str | None, check: bool = True) -> ClassInfo:
    """Import a robot and check its parameters, without the cost of its set-up."""
    robot = instances.robot_class(part, game_named(game) if game else None)
    arguments = instances.arguments_for(robot, part)
    if check:
        instances.check_parameters(robot, arguments)
    for name in ("cpus", "gpus", "memory_mb"):
        amount = getattr(robot, name)
        if not isinstance(amount, int | float) or not 0 <= amount < 1 << 60:
            raise UsageError(f"{robot.__name__}.{name} must be a number from 0, not {amount!r}")
    is_batched = batched_phases(robot, game_named(family_of(robot.game)))
    if is_batched and robot.batch_size not in range(1, MAX_BATCH + 1):
        raise UsageError(f"{robot.__name__}.batch_size must be from 1 to {MAX_BATCH}")
    card = getattr(robot, "convention_card", None)
    if check and hasattr(robot, "_card_for"):
        card = robot._card_for(arguments)
    if card is not None and type(card) is not ConventionCard:
        raise UsageError(f"{robot.__name__}.convention_card must be a ConventionCard")
    summary, parameters = _described(robot, part.parameters)
    batch_size = int(robot.batch_size) if is_batched else None
    return ClassInfo(
        class_name=_name_of(part, robot),
        revision=revision_of(robot),
        game=str(robot.game),
        summary=summary,
        parameters=parameters,
        needs=Needs(float(robot.cpus), float(robot.gpus), int(robot.memory_mb * 10**6)),
        files=(robot.files,) if isinstance(robot.files, str) else tuple(map(str, robot.files)),
        convention_card=card,
        batch_size=1 if hasattr(robot, instances.ENDING) else batch_size,
        doubts=tuple(_near_misses(robot, game_named(family_of(robot.game)))),
        methods=tuple(own_methods(robot, arguments) if check else ()),
        concurrency=_concurrency_of(robot, part.parameters),
    )


def _concurrency_of(robot: type[Robot], parameters: Mapping[str, object]) -> int | None:
    if not instances.waits(robot):
        return None
    tables = parameters.get("concurrency", robot.concurrency)
    if type(tables) is not int or not 1 <= tables <= MAX_CONCURRENCY:
        raise UsageError(f"{robot.__name__}.concurrency must be from 1 to {MAX_CONCURRENCY:,}")
    return tables


def own_methods(robot: type[Robot], arguments: Mapping[str, object]) -> frozenset[str]:
    """The game's methods that a class answers itself: in Python, in a batch or compiled."""
    game = game_named(family_of(robot.game))
    found = {*overridden_phases(robot, game).values(), *batched_phases(robot, game).values()}
    compiled: Any = compiled_base(robot)
    base = next(each for each in compiled.__mro__ if each.__base__ is Robot)
    ours, inherited = compiled.__new__(compiled, **arguments)._choosers(), base()._choosers()
    return frozenset(found | {method for method in ours if ours[method] != inherited[method]})


def _name_of(part: Part, robot: type[Robot]) -> str:
    """The name under which its module holds a class. One made by a function may bear another's."""
    if part.pickled:
        return part.class_name
    module, given = module_of(part), part.class_name
    names = robot.__qualname__, given, *vars(module)
    return next(name for name in names if member(module, name) is robot)


def _near_misses(robot: type[Robot], game: Game) -> Iterator[str]:
    """Warnings about misspelt methods, which would leave their moves to another robot."""
    if compiled_base(robot).__base__ is not Robot:
        return
    answered = {*overridden_phases(robot, game).values(), *batched_phases(robot, game).values()}
    own = [name for name, value in vars(robot).items() if inspect.isfunction(value)]
    for method in sorted({*game.phases.values()} - answered):
        if near := [name for name in own if re.match(rf"([a-z]+_)?{method}", name.lower())]:
            yield f"{robot.__name__} has {near[0]}() but no {method}(), so it is never called."


def _described(robot: type[Robot], given: Mapping[str, object]) -> tuple[str, str]:
    """The first line of a robot's docstring, and its parameters with their values."""
    text = inspect.cleandoc(str(robot.__doc__ or ""))
    values = {name: each.default for name, each in (instances.parameters_of(robot) or {}).items()}
    # Cython puts a compiled class's signature before its docstring.
    if signature := re.match(rf"{robot.__name__}\((.*)\)\s*", text):
        text = text[signature.end() :]
        found = re.findall(r"(\w+)(?:: [^=,]+)?(?: ?= ?([^,]+))?(?:,|$)", signature[1])
        values = {name: default or inspect.Parameter.empty for name, default in found}
    return text.partition("\n")[0], ", ".join(
        name if value is inspect.Parameter.empty else f"{name}={value}"
        for name, value in (values | dict(given)).items()
    )


def check_function(part: Part) -> None:
    instances.load_function(part)  # The function itself cannot be sent back from a child process.


def digest_in_file(part: Part) -> str:
    """The digest of what a part's class or function holds after a fresh import."""
    from trickwise.robots.loading.from_memory import digest_in_memory  # Few robots need it.

    assert part.code
    return digest_in_memory(member(module_of(part), part.class_name), part.code)


def reads_on_import(part: Part) -> tuple[list[reads.Read], str]:
    """The files that importing a revision reads or looks for, and why that fails, if it does."""
    try:
        module_of(part)
    except UsageError as error:
        return reads.noted_for(part.code), str(error)
    return reads.noted_for(part.code), ""


def revision_of(robot: type[Robot]) -> int:
    """The revision of the built-in robot that this class is, or most nearly inherits from."""
    revisions = game_named(family_of(robot.game)).robots.revisions
    ours = [base.__name__ for base in robot.__mro__ if base.__module__.startswith("trickwise.")]
    return next((revisions[name] for name in ours if name in revisions), 1)
