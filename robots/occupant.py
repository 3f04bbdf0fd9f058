"""A robot in one seat of a table that Python steps."""

from collections.abc import Callable, Sequence
from typing import Any

from trickwise.core.game import Game
from trickwise.robots.entrant import Entrant
from trickwise.robots.loading import maker


class Occupant:
    """`makers` give the bidder, then the player if that is another robot."""

    def __init__(self, name: str, makers: Sequence[Callable[[], object]]) -> None:
        self.name, self._makers = name, makers
        self._robots: dict[int, object] = {}

    @classmethod
    def of(cls, entrant: Entrant, game: Game) -> "Occupant":
        return cls(entrant.name, [maker(entrant, part, game) for part in entrant.parts])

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

    def decide(self, method: str, view: object) -> Any:
        return self.method(method)(view)
