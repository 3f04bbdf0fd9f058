from collections.abc import Callable, Sequence
from typing import final

from trickwise.core.boards import Boards
from trickwise.robots.base import Robot
from trickwise.robots.parallel_tables import Lanes
from trickwise.tournament.engine.referee import Referee
from trickwise.tournament.engine.sheet import Sheet

@final
class Batcher(Lanes):
    def __new__(
        cls,
        referee: Referee,
        boards: Boards,
        sheet: Sheet,
        seatings: Sequence[Sequence[int]],
        seat: Callable[[int, int], tuple[Robot, Robot]],
        cards: Sequence[object],
        methods: dict[tuple[int, int], Callable[[], object]],
        size: int,
        move_time: float,
        adjudicator: Callable[..., object] | None,
    ) -> Batcher: ...
    def play(self, last_board: int, seconds: float) -> None: ...
    def forfeit(self, kind: str, detail: str) -> None: ...
