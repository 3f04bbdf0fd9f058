"""The pool that plays in this process. `RayPool` has the same methods."""

from collections.abc import Sequence

from trickwise.robots.lookup.entrant import Needs
from trickwise.robots.runtime.programs import end_programs
from trickwise.tournament.engine.job import Job, Played, PlaySettings, Shard
from trickwise.tournament.workers.in_process import InProcess
from trickwise.tournament.workers.isolator import Isolator
from trickwise.tournament.workers.worker import Worker


def local_worker(settings: PlaySettings) -> Worker:
    return (Isolator if settings.isolate else InProcess)(settings)


class LocalPool:
    workers = 1

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._waiting: list[Job] = []

    @property
    def has_room(self) -> bool:
        return not self._waiting

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    def expect(self, mix: Sequence[Needs]) -> None:
        """This process has what it has."""

    def ask_for_workers(self, work_left: object) -> None:
        """There are no more to be had."""

    def play(self, job: Job) -> None:
        self._waiting.append(job)

    def collect(self) -> tuple[Shard, Played]:
        job = self._waiting.pop()
        return job.shard, self._worker.play(job)

    def close(self) -> None:
        self._worker.close()
        end_programs()
