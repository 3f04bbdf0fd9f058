from collections.abc import Callable, Sequence
from typing import final

from trickwise.core.boards import Boards
from trickwise.robots.base import Robot
from trickwise.tournament.engine.sheet import Sheet

class Unconfirmed(Exception): ...

@final
class Referee:
    skips_from: int
    def __new__(
        cls,
        boards: Boards,
        sheet: Sheet,
        seatings: Sequence[Sequence[int]],
        lineup: Sequence[Sequence[Sequence[Robot]]],
        in_python: Sequence[bool],
        move_time: float,
        adjudicator: Callable[..., object] | None = None,
        chargeable: Sequence[bool] = ...,
    ) -> Referee: ...
    def play(self, last_board: int, seconds: float) -> None: ...
    def forfeit(self, kind: str, detail: str) -> None: ...
