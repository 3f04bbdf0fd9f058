import random
from collections.abc import Sequence
from typing import Any, final

from trickwise.core.notation import Term
from trickwise.core.randomness import Random
from trickwise.core.sets import ActionSet
from trickwise.core.table import HandInPlay
from trickwise.core.view import View
from trickwise.robots.base import Robot

MOST_WORLDS: int

@final
class World(HandInPlay):
    @property
    def actions(self) -> tuple[Term, ...]: ...
    def copy(self) -> World: ...
    def play_out(
        self, robots: Robot | str | Sequence[Robot | str] | None = None
    ) -> tuple[int, ...]: ...

def sample_worlds(
    view: View[Any, Any],
    count: int,
    rng: Random | random.Random | None = None,
    *,
    weighted: bool = True,
    bidders: Robot | str | Sequence[Robot | str] | None = None,
) -> list[World]: ...
def equivalent_actions(view: View[Any, Any]) -> tuple[ActionSet[Term], ...]: ...
def move_of(robot: object, view: object) -> Any: ...
