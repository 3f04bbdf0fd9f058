from collections.abc import Sequence
from typing import final

from trickwise.core.rulebook import Rulebook
from trickwise.robots.base import Robot
from trickwise.tournament.sheet import Sheet

@final
class Referee:
    def __new__(
        cls,
        rulebook: Rulebook,
        seed: str,
        sheet: Sheet,
        seatings: Sequence[Sequence[int]],
        lineup: Sequence[Sequence[Sequence[Robot]]],
        in_python: Sequence[bool],
        move_time: float,
    ) -> Referee: ...
    def play(self, last_board: int, seconds: float) -> None: ...
    def forfeit(self, kind: str, detail: str) -> None: ...
