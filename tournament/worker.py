"""Plays a shard, in one of three ways, and encodes it."""

import mmap
import time

from xxhash import xxh3_64_intdigest

from trickwise.tournament.capture import Capture
from trickwise.tournament.encoding import MAX_FILE_BYTES, encode
from trickwise.tournament.host import Host, open_sheet
from trickwise.tournament.shard import Conditions, Job, Played
from trickwise.tournament.sheet import Sheet

SHARD_SECONDS = 2.0
"""A shard that takes longer ends with the board in progress, so a kill loses little."""


class Worker:
    """Plays in this process. A crash or a hang takes the process with it."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self.output = Capture()
        self.sheet = self.new_sheet()
        # Fresh memory for each file would cost about half as much as compressing it.
        self.room = mmap.mmap(-1, MAX_FILE_BYTES, mmap.MAP_PRIVATE)

    def play(self, job: Job) -> Played:
        """The next shard's file overwrites this one's."""
        self.sheet.start(job.shard.first)
        self.seat(job)
        start = time.monotonic()
        self.fill_sheet(job)
        seconds = time.monotonic() - start
        names = [entrant.name for entrant in job.entrants]
        arrow = encode(self.sheet, self.conditions, names, self.room)
        finished = job.shard._replace(last=self.sheet.board - 1)
        return Played(finished, arrow, xxh3_64_intdigest(arrow), seconds, self.output.take())

    def new_sheet(self) -> Sheet:
        return open_sheet()

    def seat(self, job: Job) -> None:
        self.host = Host(self.sheet)
        with self.output.own_output():
            self.host.seat_pairing(self.conditions, job)

    def fill_sheet(self, job: Job) -> None:
        with self.output.own_output():
            self.host.play(job.shard.last, SHARD_SECONDS)

    def close(self) -> None:
        pass
