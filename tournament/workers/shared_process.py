"""Plays two robots in one process, for speed, without charging either for the other's doing.

A robot can close stdout, patch a module or leave a timer behind. So where other robots' code has
run in the process, a board with a fault is played again with a process for each robot, and that
result is the one stored. If the fault does not recur, the pairing keeps its separate processes.
"""

import math
from abc import abstractmethod

from trickwise.core.errors import TrickwiseError
from trickwise.robots.runtime.pauses import running_time
from trickwise.tournament.engine.job import Job, PlaySettings
from trickwise.tournament.workers.loaded_robots import DISTURBED, UNSEEDED, Doubt
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.separate_processes import SeparateWorker


class SharingWorker(SeparateWorker):
    is_seeded = False
    """Whether a robot has been seen to draw on a global generator."""

    def __init__(self, settings: PlaySettings, process_settings: ProcessSettings) -> None:
        super().__init__(settings, process_settings)
        self._kept_apart: set[int] = set()
        self.loaded: set[tuple[str, ...]] = set()
        """The users' robots, filters and assigners that have run in the shared process."""

    def seat(self, job: Job) -> None:
        assert (
            job.is_isolated or not self.settings.sandbox or all(e.is_built_in for e in job.entrants)
        )
        is_known = job.is_apart or job.is_isolated or job.shard.pairing in self._kept_apart
        self.is_apart = is_known or not self.can_share(job)
        if self.is_apart or not self._seat_together(job):
            self._separate(job)

    def fill_sheet(self, job: Job) -> None:
        deadline = running_time() + job.seconds
        while not self.is_apart:
            if not (doubt := self.play_together(job, deadline)):
                return
            if doubt in (DISTURBED, UNSEEDED):
                self.sheet.start(job.shard.first, self.first_row)
                if doubt == DISTURBED:
                    self._separate(job)
                self.is_seeded |= doubt == UNSEEDED
                continue
            self.sheet.drop_open_board()
            if doubt not in self.play_separately(job, self.sheet.board, math.inf):
                self._separate(job)
            if self.sheet.board > job.shard.last or running_time() > deadline:
                return
        self.play_separately(job, job.shard.last, deadline - running_time())

    def close(self) -> None:
        super().close()
        self.discard_process()

    def chargeable(self, job: Job) -> list[bool]:
        """For each robot, whether no other's code has run in the process that is to seat it."""
        self.loaded |= _users_code(job)
        return [self.loaded <= {entrant.identity} for entrant in job.entrants]

    def can_share(self, job: Job) -> bool:
        """Whether the shared process can be on a Python that suits all the job's code."""
        return not job.python

    @abstractmethod
    def seat_together(self, job: Job) -> bool:
        """Load both robots in the shared process. Returns False if they disturb each other."""

    @abstractmethod
    def play_together(self, job: Job, deadline: float) -> Doubt | None:
        """Play on from the sheet's cursor, until the shard or the time ends or a doubt arises."""

    @abstractmethod
    def discard_process(self) -> bool:
        """End the shared process, and return True, if it is one that can be replaced."""

    def _seat_together(self, job: Job) -> bool:
        has_outsiders = not self.loaded <= _users_code(job)
        try:
            if self.seat_together(job):
                return True
        except TrickwiseError:
            pass  # If it recurs in separate processes, that shows whose failure it is.
        return has_outsiders and self.discard_process() and self._seat_together(job)

    def _separate(self, job: Job) -> None:
        if not self.is_apart:
            self.discard_process()  # Whatever went wrong may linger there.
        self.is_apart = True
        self.seat_separately(job)
        self._kept_apart.add(job.shard.pairing)


def _users_code(job: Job) -> set[tuple[str, ...]]:
    return {entrant.identity for entrant in job.everyone if entrant.code}
