"""Plays each seat of each table in a process of its own, for contests."""

import math
from collections.abc import Sequence

from trickwise.core.game import game_named
from trickwise.robots.entrant import Entrant
from trickwise.tournament.capture import Capture
from trickwise.tournament.process import Child, Death
from trickwise.tournament.referee import Referee
from trickwise.tournament.relay import DistantSeat
from trickwise.tournament.shard import Conditions, Shard
from trickwise.tournament.worker import SHARD_SECONDS, Worker


class SeatProcess:
    """It is told the rules and its views, and nothing else."""

    def __init__(self, conditions: Conditions, entrant: Entrant, output: Capture) -> None:
        self.conditions, self.entrant, self.output = conditions, entrant, output
        self.memory = conditions.memory + entrant.needs.memory
        self.child: Child | None = None

    def start(self) -> Child:
        if not self.child:
            self.child = Child(self.output)
            seating = self.conditions.game, self.conditions.rules, self.entrant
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

    seats: Sequence[SeatProcess] = ()
    reached = (-1, 0)
    """The pairing that the seats play, and the first board that they have not seen."""

    def seat(self, shard: Shard, entrants: Sequence[Entrant]) -> None:
        # Pairings share deals, and a lost shard is played again: both need new processes.
        if self.seats and shard.pairing == self.reached[0] and shard.first >= self.reached[1]:
            return
        self.close()
        game = game_named(self.conditions.game)
        tables = [
            [SeatProcess(self.conditions, entrants[side], self.output) for side in seating]
            for seating in game.seatings
        ]
        self.seats = [seat for table in tables for seat in table]
        for seat in self.seats:
            seat.start()
        self.referee = Referee(
            game.rulebook(self.conditions.rules),
            self.conditions.seed,
            self.sheet,
            game.seatings,
            [[(DistantSeat(seat.ask),) * 2 for seat in table] for table in tables],
            (True, True),
            math.inf,  # Each seat keeps its own clock, which a restart does not run down.
        )

    def fill_sheet(self, shard: Shard, entrants: Sequence[Entrant]) -> None:
        self.reached = shard.pairing, shard.last + 1
        self.referee.play(shard.last, SHARD_SECONDS)
        self.reached = shard.pairing, self.sheet.board

    def close(self) -> None:
        for seat in self.seats:
            seat.close()
        self.seats = ()
