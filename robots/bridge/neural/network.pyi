from array import array
from collections.abc import Iterable
from os import PathLike
from typing import final

from _typeshed import ReadableBuffer

from trickwise.core.bridge.views import BidView

SIZES: tuple[int, ...]
SCALES: tuple[int, ...]
SECOND_OUTPUTS: tuple[tuple[int, ...], ...]

@final
class Network:
    @property
    def address(self) -> int: ...
    def load(self, table: ReadableBuffer) -> None: ...
    def judge(
        self, views: Iterable[BidView]
    ) -> tuple[array[float], array[int], array[int], array[int]]: ...

def network_in(path: str | PathLike[str]) -> Network: ...
def shipped_network() -> Network: ...
