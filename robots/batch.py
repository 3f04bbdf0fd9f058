"""What a batch robot is given: one decision at each of many tables."""

from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from trickwise.core.errors import UsageError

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
    _views: Callable[[], tuple[Any, ...]] = field(default=tuple, repr=False)

    def __len__(self) -> int:
        return len(self.legal)

    @property
    def views(self) -> tuple[Any, ...]:
        """Each row's view. They are made when first asked for, which must be during the call."""
        return self._views()

    def note(self, /, **values: Any) -> None:
        """As `view.note`, with either one value for all the rows or a sequence of one for each."""
        columns = {}
        for key, given in values.items():
            value = given.tolist() if hasattr(given, "tolist") else given
            is_each = isinstance(value, Sized) and not isinstance(value, str)
            if is_each and len(value) != len(self):
                raise UsageError(f"the note {key} has {len(value)} values for {len(self)} rows")
            columns[key] = value if is_each else [value] * len(self)
        for view, *row in zip(self.views, *columns.values(), strict=False):
            view.note(**dict(zip(columns, row, strict=True)))

    @staticmethod
    def width(game: str) -> int:
        """The number of columns of `observations` in a game."""
        from trickwise.robots.encoder import encoder_of

        return encoder_of(game).width
