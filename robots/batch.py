"""What a batch robot is given: one decision at each of many tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:  # Most robots never need NumPy, which is slow to import.
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, slots=True, eq=False)
class Batch:
    """One decision at each of many tables. Answer with one column of `legal` for each row."""

    version: ClassVar[int] = 1
    observations: "NDArray[np.float32]"
    legal: "NDArray[np.bool_]"
    random: "NDArray[np.float64]"
    """For each row, a number from 0 up to 1 from that seat's own stream."""
    actions: tuple[str, ...]
    """The action of each column of `legal`."""
    layout: Mapping[str, slice]
    """The columns of `observations`, by field."""
    columns: slice = field(default_factory=lambda: slice(None))
    """The slice of a `VectorEnv`'s full action list that `actions` covers."""

    def __len__(self) -> int:
        return len(self.legal)

    @staticmethod
    def width(game: str) -> int:
        """The number of columns of `observations` in a game."""
        from trickwise.robots.encoder import encoder_of

        return encoder_of(game).width
