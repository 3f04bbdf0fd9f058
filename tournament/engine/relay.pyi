from collections.abc import Callable
from typing import final

from trickwise.core.rulebook import Rulebook
from trickwise.robots.base import Robot

@final
class RemoteSeat(Robot):
    def __init__(self, ask: Callable[[bool, bytes, int], object]) -> None: ...

@final
class SeatServer:
    def __new__(cls, rulebook: Rulebook, bidder: Robot, player: Robot) -> SeatServer: ...
    def _decide(
        self, is_new_table: bool, packed_view: bytes, rng_state: int
    ) -> tuple[int, int, tuple[str, str] | None, dict[str, object] | None]: ...

def standing_in(packed_view: bytes) -> tuple[int, tuple[int, ...]]: ...
