"""A robot in one seat of a table that Python steps."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from trickwise.core.conventions import ConventionCard
from trickwise.core.errors import UsageError, brief
from trickwise.core.game import Game
from trickwise.robots.base import Robot
from trickwise.robots.entrant import Entrant
from trickwise.robots.loading import check_parameters, examine, maker, prepare
from trickwise.robots.reference import read_reference
from trickwise.robots.resolve import as_reference, resolve


class Occupant:
    """`makers` give the bidder, then the player if that is another robot."""

    reference: str | None = None
    """The text that enters it, if any does."""
    convention_card: ConventionCard | None = None
    is_replayable = True
    """Whether it can be made afresh and asked its earlier moves again. A person cannot."""
    remembers = True
    """Whether it may keep anything from move to move."""

    def __init__(self, name: str, makers: Sequence[Callable[[], object]]) -> None:
        self.name, self._makers = name, makers
        self._robots: dict[int, object] = {}

    def new_table(self) -> None:
        self._robots.clear()

    def robot(self, method: str) -> object:
        """As in a tournament, it is made when it first has to decide."""
        at = len(self._makers) - 1 if method == "play" else 0
        if at not in self._robots:
            self._robots[at] = self._makers[at]()
        return self._robots[at]

    def method(self, name: str) -> Any:
        return getattr(self.robot(name), name)

    def decide(self, method: str, view: Any) -> Any:
        return self.method(method)(view)


class _Guest(Occupant):
    """The caller's own object, which stays for every board and may lack some methods."""

    is_replayable = False

    def __init__(self, player: object, game: Game) -> None:
        super().__init__(type(player).__name__, [lambda: player])
        self._placeholder = occupant_for(None, game)
        self.convention_card = getattr(player, "convention_card", None)

    def method(self, name: str) -> Any:
        return getattr(self.robot(name), name, None) or self._placeholder.method(name)


def roster(game: Game) -> Any:
    """The package that lists a game's built-in robots and their parts to play."""
    return import_module(f"trickwise.robots.{game.name}")


def seated(entrant: Entrant, game: Game) -> Occupant:
    findings = [examine(part, game) for part in entrant.parts]
    occupant = Occupant(entrant.name, [maker(entrant, part, game) for part in entrant.parts])
    occupant.reference = entrant.reference
    occupant.convention_card = findings[0].convention_card
    occupant.remembers = bool(entrant.bundles)
    return occupant


def occupant_for(robot: object, game: Game) -> Occupant:
    """From a name, a class, an object with a robot's methods, or None for the placeholder."""
    if isinstance(robot, Occupant):
        return robot
    if robot is None or isinstance(robot, str):
        reference = read_reference(roster(game).PLACEHOLDER if robot is None else robot)
        return seated(resolve(reference, game.name, Path()), game)
    if (plays := getattr(robot, "game", None)) and isinstance(plays, str) and plays != game.name:
        raise UsageError(f"{brief(robot)} plays {plays}, not {game.name}")
    if isinstance(robot, type) and issubclass(robot, Robot) and robot.game:
        return _of_class(robot)
    if isinstance(robot, type) or not any(hasattr(robot, name) for name in game.phases.values()):
        raise UsageError(f"{brief(robot)} is not a robot: give its name, its class or an instance")
    return _Guest(robot, game)


@cache
def _set_up(robot: Any) -> type[Robot]:
    return prepare(robot, {})


def _of_class(robot: type[Robot]) -> Occupant:
    check_parameters(robot, {})
    occupant = Occupant(robot.__name__, [_set_up(cast(Any, robot))])
    occupant.convention_card = getattr(robot, "convention_card", None)
    try:
        occupant.reference = str(as_reference(robot))
    except UsageError:
        occupant.reference = None  # It was defined in a notebook or a function.
    return occupant
