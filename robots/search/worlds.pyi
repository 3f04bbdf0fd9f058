import random
from collections.abc import Sequence
from typing import Any, final

from trickwise.core.chance import Random
from trickwise.core.deal import Deal
from trickwise.core.notation import Term
from trickwise.core.seats import Seat
from trickwise.core.sets import ActionSet
from trickwise.core.view import View
from trickwise.robots.base import Robot

MOST_WORLDS: int

@final
class World:
    @property
    def hands(self) -> tuple[Any, Any, Any, Any]: ...
    @property
    def deal(self) -> Deal[Any]: ...
    @property
    def history(self) -> tuple[Term, ...]: ...
    @property
    def is_over(self) -> bool: ...
    @property
    def to_act(self) -> Seat | None: ...
    @property
    def legal(self) -> ActionSet[Term]: ...
    @property
    def scores(self) -> tuple[int, int, int, int] | None: ...
    def view(self, seat: str | None = None) -> View[Any, Any]: ...
    def apply(self, action: object) -> None: ...
    def copy(self) -> World: ...
    def play_out(
        self, robots: Robot | str | Sequence[Robot | str] | None = None
    ) -> tuple[int, int, int, int]: ...

def sample_worlds(
    view: View[Any, Any],
    count: int,
    rng: Random | random.Random | None = None,
    weighted: bool = True,
) -> list[World]: ...
def equivalent_actions(view: View[Any, Any]) -> tuple[ActionSet[Term], ...]: ...
