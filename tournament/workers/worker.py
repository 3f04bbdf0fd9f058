"""The base of all workers: each fills a score sheet with a job's boards, and encodes it."""

import mmap
import time
from abc import ABC, abstractmethod

from xxhash import xxh3_64_intdigest

from trickwise.robots.runtime.printing import named_lines
from trickwise.tournament.engine.job import Job, Played, PlaySettings
from trickwise.tournament.engine.sheet import Sheet
from trickwise.tournament.process.host import open_sheet
from trickwise.tournament.process.output import OutputFile
from trickwise.tournament.process.read_log import ReadLog
from trickwise.tournament.store.arrow import MAX_FILE_BYTES, encode

SHARD_SECONDS = 2.0
"""A shard that takes longer ends with the board in progress, so a kill loses little."""


class Worker(ABC):
    is_apart = False
    """Whether the latest job's robots had to be given a process each."""
    runs_robots_here = False

    def __init__(self, settings: PlaySettings) -> None:
        self.settings = settings
        self.output, self.read_log = OutputFile(), ReadLog()
        self.sheet = self.new_sheet()
        # Fresh memory for each file would cost about half as much as compressing it.
        self.room = mmap.mmap(-1, MAX_FILE_BYTES, mmap.MAP_PRIVATE)

    def play(self, job: Job) -> Played:
        """Play a job. The file that it returns is valid only until the next job."""
        self.sheet.start(job.shard.first)
        self.seat(job)
        start = time.monotonic()
        self.fill_sheet(job)
        seconds = time.monotonic() - start
        names = [entrant.name for entrant in job.entrants]
        arrow = encode(self.sheet, self.settings, names, self.room)
        here = job.everyone if self.runs_robots_here else job.deal_functions.values()
        self.read_log.catch_up({bundle.root for entrant in here for bundle in entrant.bundles})
        may_print = [
            each.name
            for each in job.everyone
            if each.bundles or any(part.starts_program for part in each.parts)
        ]
        return Played(
            job.shard._replace(last=self.sheet.board - 1),
            arrow,
            xxh3_64_intdigest(arrow),
            seconds,
            named_lines(self.output.take(), " or ".join(may_print or names)),
            self.is_apart,
            [[self.read_log.reading_of(part) for part in each.parts] for each in job.everyone],
        )

    def new_sheet(self) -> Sheet:
        return open_sheet()

    @abstractmethod
    def seat(self, job: Job) -> None:
        """Load the robots, whose set-up is no part of the shard's time."""

    @abstractmethod
    def fill_sheet(self, job: Job) -> None: ...

    @abstractmethod
    def close(self) -> None: ...
