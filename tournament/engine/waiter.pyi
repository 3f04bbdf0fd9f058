from collections.abc import Callable, Sequence
from typing import final

from trickwise.core.boards import Boards
from trickwise.robots.base import Robot
from trickwise.robots.parallel_tables import Lanes
from trickwise.tournament.engine.referee import Referee
from trickwise.tournament.engine.sheet import Sheet

@final
class Waiter(Lanes):
    def __new__(
        cls,
        referee: Referee,
        boards: Boards,
        sheet: Sheet,
        seatings: Sequence[Sequence[int]],
        seat: Callable[[int, int], tuple[Robot, Robot]],
        size: int,
        move_time: float,
        adjudicator: Callable[..., object] | None,
        chargeable: Sequence[bool],
    ) -> Waiter: ...
    def play(self, last_board: int, seconds: float) -> None: ...
    def forfeit(self, kind: str, detail: str) -> None: ...
