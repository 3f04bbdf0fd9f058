"""Plays each seat of each table in a process of its own, for contests."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

from trickwise.core.conventions import ConventionCard
from trickwise.core.game import game_named
from trickwise.core.seats import SEATS, Seat
from trickwise.robots.entrant import Entrant
from trickwise.tournament.capture import Capture
from trickwise.tournament.lineup import boards_of, cards_at, coded_adjudicator
from trickwise.tournament.process import Child, Death
from trickwise.tournament.referee import Referee
from trickwise.tournament.relay import DistantSeat
from trickwise.tournament.shard import Conditions, Job
from trickwise.tournament.worker import SHARD_SECONDS, Worker


class Seating(Protocol):
    """Whatever answers for one seat of one table."""

    @property
    def ask(self) -> Callable[..., object]: ...

    def start(self) -> object: ...

    def close(self) -> None: ...


class SeatProcess:
    """It is told the rules and its views, and nothing else."""

    def __init__(
        self,
        conditions: Conditions,
        entrant: Entrant,
        cards: tuple[ConventionCard | None, ...],
        output: Capture,
    ) -> None:
        self.conditions, self.entrant, self.cards, self.output = conditions, entrant, cards, output
        self.memory = conditions.memory + entrant.needs.memory
        self.child: Child | None = None

    def start(self) -> Child:
        if not self.child:
            self.child = Child(self.output)
            seating = self.conditions.game, self.conditions.rules, self.entrant, self.cards
            self.child.prepare(f"loading {self.entrant.name}", self.memory, "seat_alone", *seating)
        return self.child

    def ask(self, *question: object) -> object:
        try:
            return self.start().call("decide", question, self.conditions.move_time, self.memory)
        except Death as death:
            self.child = None
            return -1, 0, (death.kind, death.detail)

    def close(self) -> None:
        if self.child:
            self.child.close()


class Isolator(Worker):
    """Referees in this process, where no robot's code runs."""

    seats: Sequence[Seating] = ()
    reached = (-1, 0)
    """The pairing that the seats play, and the first board that they have not seen."""

    def seat(self, job: Job) -> None:
        game, shard = game_named(self.conditions.game), job.shard
        # Pairings share deals, and a lost shard is played again: both need new processes.
        if not (self.seats and shard.pairing == self.reached[0] and shard.first >= self.reached[1]):
            self.close()
            self.seats = [
                self.new_seat(job.entrants[side], seat, cards_at(table, job.entrants))
                for table in game.seatings
                for seat, side in zip(SEATS, table, strict=True)
            ]
        for seat in self.seats:
            seat.start()
        robots = [(DistantSeat(seat.ask),) * 2 for seat in self.seats]
        self.referee = Referee(
            boards_of(self.conditions, job),
            self.sheet,
            game.seatings,
            [robots[at : at + 4] for at in range(0, len(robots), 4)],
            (True, True),
            math.inf,  # Each seat keeps its own clock, which a restart does not run down.
            coded_adjudicator(self.conditions),
        )

    def new_seat(
        self, entrant: Entrant, seat: Seat, cards: tuple[ConventionCard | None, ...]
    ) -> Seating:
        return SeatProcess(self.conditions, entrant, cards, self.output)

    def fill_sheet(self, job: Job) -> None:
        self.reached = job.shard.pairing, job.shard.last + 1
        self.referee.play(job.shard.last, SHARD_SECONDS)
        self.reached = job.shard.pairing, self.sheet.board

    def close(self) -> None:
        for seat in self.seats:
            seat.close()
        self.seats = ()
