"""A process that holds one robot, and a referee whose seats all answer from such processes."""

import math
from collections.abc import Callable, Sequence

from trickwise.core.errors import TrickwiseError
from trickwise.robots.entrant import Entrant
from trickwise.tournament.capture import Capture
from trickwise.tournament.host import Cards
from trickwise.tournament.lineup import boards_of, coded_adjudicator
from trickwise.tournament.process import Child, Death
from trickwise.tournament.referee import Referee
from trickwise.tournament.relay import DistantSeat
from trickwise.tournament.shard import Conditions, Job, LoadFailure
from trickwise.tournament.sheet import Sheet

Answer = tuple[int, int, tuple[str, str] | None]
"""The choice, the random state after it, and the kind and detail of any fault."""


class RobotProcess:
    """It is told the rules and its seats' views, and nothing else. After a death it starts anew."""

    def __init__(
        self,
        conditions: Conditions,
        entrant: Entrant,
        seats: Sequence[Cards],
        output: Capture,
        journal: int = -1,
    ) -> None:
        self.conditions, self.entrant, self._seats = conditions, entrant, seats
        self._output, self._journal = output, journal
        self._memory = conditions.memory + entrant.needs.memory
        self.child: Child | None = None
        self.outgrew_memory = False
        """Whether that ended the latest move."""

    def start(self) -> Child:
        if not self.child:
            self.child = Child(self._output, journal=self._journal)
            try:
                self._take_seats(self.child)
            except TrickwiseError as error:
                self.close()
                raise LoadFailure(self.entrant.name, error) from None
        return self.child

    def reseat(self, seats: Sequence[Cards]) -> None:
        """Take other seats, without a second set-up if the process still lives."""
        self._seats = seats
        try:
            if self.child:
                self._take_seats(self.child)
        except TrickwiseError:
            self.close()
        self.start()

    def ask(self, *question: object, seat: int = 0) -> Answer:
        self.outgrew_memory = False
        try:
            limits = self.conditions.move_time, self._memory
            answer: Answer = self.start().call("decide", (seat, *question), *limits)
        except Death as death:
            self.child, self.outgrew_memory = None, death.bloated
            return -1, 0, (death.kind, death.detail)
        return answer

    def close(self) -> None:
        if self.child:
            self.child.close()
        self.child = None

    def _take_seats(self, child: Child) -> None:
        seating = self.conditions.game, self.conditions.rules, self.entrant, self._seats
        child.prepare(f"loading {self.entrant.name}", self._memory, "seat_alone", *seating)


def remote_referee(
    conditions: Conditions,
    job: Job,
    sheet: Sheet,
    seatings: Sequence[Sequence[int]],
    asks: Sequence[Callable[..., object]],
) -> Referee:
    """`asks` has a function for each seat of each table."""
    robots = [(DistantSeat(ask),) * 2 for ask in asks]
    return Referee(
        boards_of(conditions, job),
        sheet,
        seatings,
        [robots[at : at + 4] for at in range(0, len(robots), 4)],
        (True, True),
        math.inf,  # Each seat keeps its own clock, which a restart does not run down.
        coded_adjudicator(conditions),
    )
