"""A robot whose moves are made by programs that came to a port of their own accord."""

from dataclasses import dataclass

from trickwise.core.bridge.views import BidView, BridgeView, PlayView
from trickwise.core.errors import UsageError
from trickwise.robots.bridge.bluechip.lobby import Chair
from trickwise.robots.bridge.bluechip.session import Session
from trickwise.robots.bridge.robot import BridgeRobot
from trickwise.robots.runtime.faults import SeatFault


@dataclass(eq=False)
class GuestPlace:
    """A guest's chair during one board. A program that takes it meanwhile waits for the next."""

    chair: Chair
    session: Session | None = None
    board: int = 0
    move_time: float = 0.0
    patience: float = 0.0
    """The seconds allowed for a move on a board that has already been forfeited."""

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
    """A connected program's seat. `seats` is only stored, so that a match resumes as it began."""

    place: GuestPlace | None = None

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
