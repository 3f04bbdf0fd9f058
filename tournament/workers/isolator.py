"""Plays each seat of each table in a process of its own, for contests."""

from collections.abc import Callable, Sequence
from typing import Protocol

from trickwise.core.game import game_named
from trickwise.core.seats import SEATS, Seat
from trickwise.robots.lookup.entrant import Entrant
from trickwise.tournament.engine.job import Job
from trickwise.tournament.engine.lineup import cards_at
from trickwise.tournament.process.host import Cards
from trickwise.tournament.process.robot_process import RobotProcess, remote_referee
from trickwise.tournament.workers.worker import Worker


class Seating(Protocol):
    """What makes the moves of one seat at one table: a robot's process, or an outside program."""

    @property
    def ask(self) -> Callable[..., object]: ...

    def start(self) -> object: ...

    def close(self) -> None: ...


class Isolator(Worker):
    """A worker that runs the referee in this process, and each seat's robot in another."""

    seats: Sequence[Seating] = ()
    reached = (-1, 0)
    """The pairing that the seats play, and the first board that they have not seen."""

    def seat(self, job: Job) -> None:
        game, shard = game_named(self.settings.game), job.shard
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
        asks = [seat.ask for seat in self.seats]
        self.referee = remote_referee(self.settings, job, self.sheet, game.seatings, asks)

    def new_seat(self, entrant: Entrant, seat: Seat, cards: Cards) -> Seating:
        read_log = self.read_log.file.descriptor
        return RobotProcess(self.settings, entrant, [cards], self.output, read_log)

    def fill_sheet(self, job: Job) -> None:
        self.reached = job.shard.pairing, job.shard.last + 1
        self.referee.play(job.shard.last, job.seconds)
        self.reached = job.shard.pairing, self.sheet.board

    def close(self) -> None:
        for seat in self.seats:
            seat.close()
        self.seats = ()
