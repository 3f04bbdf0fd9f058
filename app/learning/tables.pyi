from collections.abc import Sequence
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

from trickwise.core.boards import Boards
from trickwise.learning.rewards import Rewards
from trickwise.robots.base import Robot
from trickwise.robots.parallel_tables import Lanes

@final
class LearningTables(Lanes):
    def __new__(
        cls,
        boards: Boards,
        size: int,
        cycle: int,
        rewards: Rewards,
        robots: Sequence[Sequence[Robot | None]],
        others: Sequence[Sequence[Robot]] | None,
    ) -> Self: ...
    def start(self, first_board: int) -> tuple[Any, ...]: ...
    def step(self, actions: NDArray[np.int64]) -> tuple[Any, ...]: ...
    def view(self, lane: int, convention_cards: tuple[object, ...]) -> Any: ...
