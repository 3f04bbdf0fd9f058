"""A player: a robot or a person in one seat of a table that Python steps."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext, suppress
from copy import deepcopy
from typing import Any, cast

from trickwise.core.conventions import ConventionCard
from trickwise.core.errors import UsageError, brief
from trickwise.core.game import Game, game_named, other_game, plays
from trickwise.robots.base import Robot
from trickwise.robots.loading.admission import admitted_here
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.importer import surroundings_of
from trickwise.robots.loading.inspection import own_methods
from trickwise.robots.loading.instances import ENDING, explanation, instance_maker, maker
from trickwise.robots.loading.resolve import as_reference, resolve
from trickwise.robots.loading.supplying import suppliers_for
from trickwise.robots.runtime.faults import SeatFault, fault_from, illegal_answer
from trickwise.robots.runtime.python_seat import awaited
from trickwise.robots.runtime.surroundings import BUILT_IN, Surroundings


class Player:
    """One seat's robot. `makers` has, by method, the function that makes what answers it."""

    reference: str | None = None
    """The text that names this robot on a command line, if any does."""
    convention_card: ConventionCard | None = None
    is_replayable = True
    """Whether the robot can be made afresh and asked its earlier moves again. A person cannot."""
    remembers = True
    """Whether the robot may keep anything from move to move."""
    sees_endings = False
    surroundings: Mapping[str, Surroundings] = {}
    """By method, what a robot from a user's file has to itself."""
    source: tuple[object, str] | None = None
    """What `player_for` made it from, and for which game."""

    def __init__(self, name: str, makers: Mapping[str, Callable[[], object]]) -> None:
        self.name, self._makers = name, makers
        self._robots: dict[Callable[[], object], object] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        if not self.source:
            raise TypeError(f"{self.name} cannot be pickled")
        return player_for, (self.source[0], game_named(self.source[1]))

    def __deepcopy__(self, memo: dict[int, Any]) -> "Player":
        if self.source and not self.is_replayable:
            return player_for(deepcopy(self.source[0], memo), game_named(self.source[1]))
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _robots={})
        return twin

    def new_table(self) -> None:
        self._robots.clear()

    def robot(self, method: str) -> object:
        """The robot that has this method. As in a tournament, it is made for its first move."""
        make = self._makers[method]
        if make not in self._robots:
            self._robots[make] = make()
        return self._robots[make]

    def method(self, name: str) -> Any:
        return getattr(self.robot(name), name)

    def decide(self, method: str, view: Any, *, waits: bool = True) -> Any:
        """The robot's answer, unchecked. Unless this `waits`, an async robot's is an awaitable."""
        with (
            self.surroundings[method].moving(view) if method in self.surroundings else nullcontext()
        ):
            answer = self.method(method)(view)
            return awaited(answer) if waits else answer

    def see_ending(self, view: Any) -> None:
        """Tell a program how a hand has ended. If it has failed, its next move starts it anew."""
        for robot in self._robots.values():
            if self.sees_endings and hasattr(robot, ENDING):
                with suppress(SeatFault):
                    getattr(robot, ENDING)(view)

    def explain(self, auction: Sequence[str]) -> str | None:
        own = self.surroundings.get("bid", BUILT_IN)
        return own.call(lambda: explanation(self.robot("bid"), auction))

    def move(self, method: str, view: Any) -> Any:
        """The robot's legal answer. Any failure is a `SeatFault`, worded as in a tournament."""
        try:
            answer = self.decide(method, view)
        except (Exception, SystemExit) as error:
            raise fault_from(error) from None
        if answer not in view.legal:
            raise illegal_answer(method, brief(answer), view.legal)
        return answer


def seated(entrant: Entrant, game: Game) -> Player:
    """The player of an entrant that has been admitted."""
    parts = (*entrant.parts, *(each.part for each in entrant.supplied.values()))
    makers = {id(part): maker(entrant, part, game) for part in parts}
    by_method = {method: makers[id(entrant.part_for(method))] for method in game.phases.values()}
    player = Player(entrant.name, by_method)
    player.reference, player.convention_card = entrant.reference, entrant.convention_card
    player.sees_endings, player.source = entrant.has_program, (entrant.reference, game.name)
    code = {method: entrant.part_for(method).code for method in by_method}
    player.surroundings = {method: surroundings_of(each) for method, each in code.items() if each}
    player.remembers = bool(entrant.code) or player.sees_endings
    return player


def seated_here(entrant: Entrant, game: Game) -> Player:
    return seated(admitted_here(entrant, game.name), game)


def player_for(robot: object, game: Game) -> Player:
    """A player from a name, a class or an object with methods. None gives the placeholder."""
    if isinstance(robot, Player):
        return robot
    if robot is None or isinstance(robot, str):
        name = game.robots.placeholder if robot is None else robot
        return seated_here(resolve(name, game.name), game)
    if (own := getattr(robot, "game", None)) and isinstance(own, str) and not plays(own, game.name):
        raise UsageError(other_game(brief(robot), own, game.name))
    if isinstance(robot, type) and issubclass(robot, Robot) and robot.game:
        return _of_class(robot, game)
    if isinstance(robot, type) or not any(hasattr(robot, name) for name in game.phases.values()):
        raise UsageError(f"{brief(robot)} is not a robot: give its name, its class or an instance")
    return _of_object(robot, game)


def _of_class(robot: type[Robot], game: Game) -> Player:
    make = instance_maker(cast(Any, robot))
    player = _whole(robot, make, _methods_of(robot, game), game)
    with suppress(UsageError):  # A class from a notebook or a function has no reference.
        player.reference = str(as_reference(robot))
    return player


def _of_object(robot: object, game: Game) -> Player:
    """The caller's own object, which stays for every board."""
    methods = {name for name in game.phases.values() if getattr(robot, name, None)}
    if isinstance(robot, Robot):
        methods = {*_methods_of(type(robot), game), *getattr(robot, "__dict__", ())}
    player = _whole(robot, lambda: robot, methods, game)
    player.is_replayable = False
    return player


def _methods_of(robot: type[Robot], game: Game) -> Collection[str]:
    is_placeholder = robot.__base__ is Robot
    return game.phases.values() if is_placeholder else own_methods(robot, {})


def _whole(
    robot: object, make: Callable[[], object], methods: Collection[str], game: Game
) -> Player:
    """The player of a class or an object in memory, with suppliers for all but its `methods`."""
    names = suppliers_for(game, methods)
    others = {m: player_for(names.get(m), game) for m in game.phases.values() if m not in methods}
    makers = {m: others[m]._makers[m] if m in others else make for m in game.phases.values()}
    player = Player((robot if isinstance(robot, type) else type(robot)).__name__, makers)
    player.source = robot, game.name
    player.convention_card = getattr(robot, "convention_card", None)
    if "bid" in others and player.convention_card is None:
        player.convention_card = others["bid"].convention_card
    return player
