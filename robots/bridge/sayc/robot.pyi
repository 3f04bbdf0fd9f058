from collections.abc import Sequence
from os import PathLike

from trickwise.core.seats import Seat
from trickwise.robots.bridge.meaning import Meaning
from trickwise.robots.bridge.robot import BridgeRobot

class SAYC(BridgeRobot):
    def __init__(
        self, level: int = 0, tables: str | PathLike[str] | None = None, **numbers: int
    ) -> None: ...
    def explain(self, auction: Sequence[str]) -> Meaning | None: ...
    def _shown(self, auction: Sequence[str], dealer: str = "N") -> dict[Seat, Meaning]: ...
