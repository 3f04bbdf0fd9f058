"""A robot whose moves are made by programs that connect to `trickwise serve`."""

from collections.abc import Sequence
from dataclasses import dataclass

from trickwise.core.bridge.views import BidView, BridgeView, PlayView
from trickwise.core.errors import UsageError
from trickwise.robots.bridge.robot import BridgeRobot
from trickwise.robots.protocols.bluechip.lobby import Chair
from trickwise.robots.protocols.bluechip.session import Session
from trickwise.robots.runtime import clock
from trickwise.robots.runtime.faults import SeatFault


@dataclass(eq=False)
class GuestPlace:
    """A guest's seat for one board. A program that connects mid-board waits for the next."""

    chair: Chair
    session: Session | None = None
    board: int = 0
    move_time: float = 0.0
    patience: float = 0.0
    """The seconds allowed for a move on a board that has already been forfeited."""
    table: "Sequence[GuestPlace]" = ()
    """The guests at the table where this guest last began a board."""

    def ready_session(self) -> Session:
        if not self.session or self.session.is_closed:
            raise SeatFault("crash", "had left the table")
        try:
            self.session.end_open_board(self.patience)
        except SeatFault:
            self.session.close()
            raise
        return self.session


class Guest(BridgeRobot):
    """A connected program's seat. `seats` is only stored, so that a match resumes as it began."""

    place: GuestPlace | None = None
    table: Sequence[GuestPlace] = ()
    """All the guests at this table."""

    def __init__(self, seats: str = "NESW") -> None:
        self._session: Session | None = None

    def bid(self, view: BidView) -> str:
        session, move_time = self._turn(view)
        return session.ask(view, move_time)

    def play(self, view: PlayView) -> str:
        session, move_time = self._turn(view)
        return session.ask(view, move_time)

    def _see_ending(self, view: BridgeView) -> None:
        session, move_time = self._turn(view)
        session.finish(view, move_time)

    def _turn(self, view: BridgeView) -> tuple[Session, float]:
        """This seat's session and move time. Also sends the other guests the latest moves."""
        if not (place := self.place):
            raise UsageError("this seat was an outside program's, which only `serve` can seat")
        if not self._session:
            with clock.stopped():
                self._session = place.ready_session()
            self._session.begin(view, place.board)
            place.table = self.table
        for other in self.table:
            if other is not place and other.table is self.table and other.session:
                other.session.tell(view, other.move_time)
        return self._session, place.move_time
