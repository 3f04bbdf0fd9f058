"""The base of all workers: each fills a score sheet with jobs' boards, and encodes it."""

import mmap
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from xxhash import xxh3_64_intdigest

from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.runtime.pauses import running_time
from trickwise.robots.runtime.printing import named_lines
from trickwise.tournament.engine.job import (
    Job,
    LoadFailure,
    Played,
    PlaySettings,
    Readings,
    Section,
)
from trickwise.tournament.engine.sheet import Sheet
from trickwise.tournament.store.arrow import MAX_FILE_BYTES, encode, section_on
from trickwise.tournament.workers.loaded_robots import open_sheet
from trickwise.tournament.workers.output import OutputFile
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.read_log import ReadLog

MANY_ROWS = 1 << 15
"""A file with this many rows takes no further shard, so that reading one pairing stays cheap."""


class Worker(ABC):
    is_apart = False
    """Whether the latest job's robots had to be given a process each."""
    runs_robots_here = False
    first_row = 0
    """Where the latest job begins on the sheet."""
    playing_since = 0.0
    """When the robots of the job in hand had been loaded, or 0 until then."""

    def __init__(self, settings: PlaySettings, process_settings: ProcessSettings) -> None:
        self.settings, self.process_settings = settings, process_settings
        self.output, self.read_log = OutputFile(), ReadLog()
        self.sheet = self.new_sheet()
        # Fresh memory for each file would cost about half as much as compressing it.
        self.room = mmap.mmap(-1, MAX_FILE_BYTES, mmap.MAP_PRIVATE)

    def play(self, *jobs: Job) -> Played:
        """Play jobs in turn, while the first one's time lasts. The file is valid until the next."""
        sections: list[Section] = []
        seconds, apart, printed = [], [], []
        self.sheet.start(0)
        deadline = running_time() + jobs[0].seconds
        for job in jobs:
            self.first_row = self.sheet.rows
            self.sheet.start(job.shard.first, self.first_row)
            try:
                self.playing_since = 0.0
                self.seat(job)
                self.playing_since = time.monotonic()
                self.fill_sheet(job)
            except LoadFailure:
                if not sections:
                    raise
                # The others' boards are kept, and this job will fail again on its own.
                self.sheet.start(job.shard.first, self.first_row)
            printed.append(self._printed(job))
            if self.sheet.board > job.shard.first:
                seconds.append(time.monotonic() - self.playing_since)
                sections.append(section_on(self.sheet, self.settings, job, self.first_row))
                if self.is_apart and not (job.python or job.is_isolated):
                    apart.append(job.shard.pairing)
            is_spent = self.sheet.rows >= MANY_ROWS or running_time() > deadline
            if is_spent or self.sheet.board <= job.shard.last:
                break
        arrow = encode(self.sheet, self.settings, sections, self.room)
        readings = self._readings(jobs[: len(sections)])
        digest = xxh3_64_intdigest(arrow)
        return Played(sections, arrow, digest, seconds, b"".join(printed), apart, *readings)

    def _printed(self, job: Job) -> bytes:
        if not (text := self.output.take()):
            return b""
        may_print = [each for each in job.everyone if not each.is_built_in]
        return named_lines(text, " or ".join(each.name for each in may_print or job.entrants))

    def _readings(self, jobs: Sequence[Job]) -> tuple[Readings, Readings]:
        """What the jobs' robots have read, and what their filter and assigner have."""
        robots = {each.name: each for job in jobs for each in job.entrants}
        functions = jobs[0].deal_functions
        here = [*functions.values(), *(robots.values() if self.runs_robots_here else ())]
        self.read_log.catch_up({each.root for entrant in here for each in entrant.code})

        def read_by(entrants: Mapping[str, Entrant]) -> Readings:
            found = {n: [*map(self.read_log.reading_of, e.parts)] for n, e in entrants.items()}
            return {name: parts for name, parts in found.items() if any(parts)}

        return read_by(robots), read_by(functions)

    def new_sheet(self) -> Sheet:
        return open_sheet()

    @abstractmethod
    def seat(self, job: Job) -> None:
        """Load the robots, whose set-up is no part of the shard's time."""

    @abstractmethod
    def fill_sheet(self, job: Job) -> None: ...

    @abstractmethod
    def close(self) -> None: ...
