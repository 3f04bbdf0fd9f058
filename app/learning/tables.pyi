from collections.abc import Callable, Sequence
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

from trickwise.core.boards import Boards
from trickwise.learning.rewards import Rewards
from trickwise.robots.base import Robot
from trickwise.robots.parallel_tables import Lanes

_Maker = Callable[[], tuple[Robot, Robot]]

@final
class LearningTables(Lanes):
    def __new__(
        cls,
        boards: Boards,
        size: int,
        cycle: int,
        rewards: Rewards,
        robots: Sequence[Sequence[_Maker | None]],
        others: Sequence[Sequence[_Maker]] | None,
        stand_ins: Sequence[Sequence[_Maker]] | None,
        batches: dict[tuple[int, int], Any],
        cards: tuple[object, ...],
    ) -> Self: ...
    def start(self, first_board: int) -> tuple[Any, ...]: ...
    def step(self, actions: NDArray[np.int64]) -> tuple[Any, ...]: ...
    def try_out(
        self, rows: NDArray[np.int64], actions: NDArray[np.int64]
    ) -> NDArray[np.float32]: ...
    def view(self, lane: int) -> Any: ...
