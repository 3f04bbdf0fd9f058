"""Plays a shard, in one of three ways, and encodes it."""

import time
from collections.abc import Sequence

from xxhash import xxh3_64_intdigest

from trickwise.robots.entrant import Entrant
from trickwise.tournament.capture import Capture
from trickwise.tournament.encoding import encode
from trickwise.tournament.host import Host, open_sheet
from trickwise.tournament.shard import Conditions, Played, Shard
from trickwise.tournament.sheet import Sheet

SHARD_SECONDS = 2.0
"""A shard that takes longer ends with the board in progress, so a kill loses little."""


class Worker:
    """Plays in this process. A crash or a hang takes the process with it."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self.output = Capture()
        self.sheet = self.new_sheet()

    def play(self, shard: Shard, entrants: Sequence[Entrant]) -> Played:
        self.sheet.start(shard.first)
        self.seat(shard, entrants)
        start = time.monotonic()
        self.fill_sheet(shard, entrants)
        seconds = time.monotonic() - start
        arrow = encode(self.sheet, self.conditions, [entrant.name for entrant in entrants])
        finished = shard._replace(last=self.sheet.board - 1)
        return Played(finished, arrow, xxh3_64_intdigest(arrow), seconds, self.output.take())

    def new_sheet(self) -> Sheet:
        return open_sheet()

    def seat(self, shard: Shard, entrants: Sequence[Entrant]) -> None:
        self.host = Host(self.sheet)
        with self.output.own_output():
            self.host.seat_pairing(self.conditions, entrants)

    def fill_sheet(self, shard: Shard, entrants: Sequence[Entrant]) -> None:
        with self.output.own_output():
            self.host.play(shard.last, SHARD_SECONDS)

    def close(self) -> None:
        pass
