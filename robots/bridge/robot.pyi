from collections.abc import Sequence
from typing import ClassVar

from trickwise.core.bridge.views import BidView, PlayView
from trickwise.core.conventions import ConventionCard
from trickwise.robots.base import Robot
from trickwise.robots.bridge.meaning import Meaning

class BridgeRobot(Robot):
    convention_card: ClassVar[ConventionCard | None]
    def bid(self, view: BidView) -> str: ...
    def play(self, view: PlayView) -> str: ...
    def explain(self, auction: Sequence[str]) -> Meaning | None: ...
