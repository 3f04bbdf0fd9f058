"""A robot whose moves are made by programs that came to a port of their own accord."""

from dataclasses import dataclass

from trickwise.core.bridge.views import BidView, BridgeView, PlayView
from trickwise.core.errors import UsageError
from trickwise.robots.bridge.bluechip.lobby import Chair
from trickwise.robots.bridge.bluechip.session import Session
from trickwise.robots.bridge.robot import BridgeRobot
from trickwise.robots.failures import SeatFault


@dataclass(eq=False)
class Place:
    """A chair for the length of one board: whoever takes it meanwhile waits for the next."""

    chair: Chair
    session: Session | None = None
    board: int = 0
    move_time: float = 0.0
    patience: float = 0.0
    """The time for a move that no longer counts."""

    def settled_session(self) -> Session:
        if not self.session or self.session.is_closed:
            raise SeatFault("crash", "had left the table")
        try:
            self.session.settle(self.patience)
        except SeatFault:
            self.session.close()
            raise
        return self.session


class Guest(BridgeRobot):
    """`seats` is only for the record, so that a match carries on as it began."""

    place: Place | None = None

    def __init__(self, seats: str = "NESW") -> None:
        self._session: Session | None = None

    def bid(self, view: BidView) -> str:
        return self._timed_session(view).ask(view)

    def play(self, view: PlayView) -> str:
        return self._timed_session(view).ask(view)

    def _see_ending(self, view: BridgeView) -> None:
        self._timed_session(view).finish(view)

    def _timed_session(self, view: BridgeView) -> Session:
        if not self.place:
            raise UsageError("this seat was an outside program's, which only `serve` can seat")
        if not self._session:
            self._session = self.place.settled_session()
            self._session.begin(view, self.place.board)
        self._session.line.allow(self.place.move_time)
        return self._session
