"""A player: a robot or a person in one seat of a table that Python steps."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, cast

from trickwise.core.conventions import ConventionCard
from trickwise.core.errors import UsageError, brief
from trickwise.core.game import Game
from trickwise.robots.base import Robot
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.inspection import inspect_class
from trickwise.robots.loading.instances import ENDING, explanation, instance_maker, maker
from trickwise.robots.loading.resolve import as_reference, resolve
from trickwise.robots.runtime.faults import SeatFault, fault_from, illegal_answer


class Player:
    """One seat's robot. `makers` make the bidder, then the card player if that is another robot."""

    reference: str | None = None
    """The text that names this robot on a command line, if any does."""
    convention_card: ConventionCard | None = None
    is_replayable = True
    """Whether the robot can be made afresh and asked its earlier moves again. A person cannot."""
    remembers = True
    """Whether the robot may keep anything from move to move."""
    sees_endings = False

    def __init__(self, name: str, makers: Sequence[Callable[[], object]]) -> None:
        self.name, self._makers = name, makers
        self._robots: dict[int, object] = {}

    def new_table(self) -> None:
        self._robots.clear()

    def robot(self, method: str) -> object:
        """The robot that has this method. As in a tournament, it is made for its first move."""
        at = len(self._makers) - 1 if method == "play" else 0
        if at not in self._robots:
            self._robots[at] = self._makers[at]()
        return self._robots[at]

    def method(self, name: str) -> Any:
        return getattr(self.robot(name), name)

    def decide(self, method: str, view: Any) -> Any:
        """The robot's answer, unchecked. Whatever it raises reaches the caller."""
        return self.method(method)(view)

    def see_ending(self, view: Any) -> None:
        """Tell a program how a hand has ended. If it has failed, its next move starts it anew."""
        for robot in self._robots.values():
            if self.sees_endings and hasattr(robot, ENDING):
                with suppress(SeatFault):
                    getattr(robot, ENDING)(view)

    def explain(self, auction: Sequence[str]) -> str | None:
        return explanation(self.robot("bid"), auction)

    def move(self, method: str, view: Any) -> Any:
        """The robot's legal answer. Any failure is a `SeatFault`, worded as in a tournament."""
        try:
            answer = self.decide(method, view)
        except (Exception, SystemExit) as error:
            raise fault_from(error) from None
        if answer not in view.legal:
            raise illegal_answer(method, brief(answer), view.legal)
        return answer


class _OwnObject(Player):
    """The caller's own object, which stays for every board and may lack some methods."""

    is_replayable = False

    def __init__(self, player: object, game: Game) -> None:
        super().__init__(type(player).__name__, [lambda: player])
        self._placeholder = player_for(None, game)
        self.convention_card = getattr(player, "convention_card", None)

    def method(self, name: str) -> Any:
        return getattr(self.robot(name), name, None) or self._placeholder.method(name)


def seated(entrant: Entrant, game: Game) -> Player:
    info = [inspect_class(part, game.name) for part in entrant.parts]
    player = Player(entrant.name, [maker(entrant, part, game) for part in entrant.parts])
    player.reference = entrant.reference
    player.convention_card = info[0].convention_card
    player.sees_endings = entrant.has_program
    player.remembers = bool(entrant.bundles) or player.sees_endings
    return player


def player_for(robot: object, game: Game) -> Player:
    """A player from a name, a class or an object with methods. None gives the placeholder."""
    if isinstance(robot, Player):
        return robot
    if robot is None or isinstance(robot, str):
        return seated(resolve(game.robots.placeholder if robot is None else robot, game.name), game)
    if (plays := getattr(robot, "game", None)) and isinstance(plays, str) and plays != game.name:
        raise UsageError(f"{brief(robot)} plays {plays}, not {game.name}")
    if isinstance(robot, type) and issubclass(robot, Robot) and robot.game:
        return _of_class(robot)
    if isinstance(robot, type) or not any(hasattr(robot, name) for name in game.phases.values()):
        raise UsageError(f"{brief(robot)} is not a robot: give its name, its class or an instance")
    return _OwnObject(robot, game)


def _of_class(robot: type[Robot]) -> Player:
    player = Player(robot.__name__, [instance_maker(cast(Any, robot))])
    player.convention_card = getattr(robot, "convention_card", None)
    with suppress(UsageError):  # A class from a notebook or a function has no reference.
        player.reference = str(as_reference(robot))
    return player
