"""The pool that plays in this process. The other pools have the same methods."""

from collections.abc import Sequence

from trickwise.robots.loading.entrant import Needs
from trickwise.robots.runtime.programs import end_programs
from trickwise.tournament.engine.job import Job, LoadFailure, Played, PlaySettings, Task
from trickwise.tournament.workers.in_process import InProcess
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.separate_processes import SeparateWorker
from trickwise.tournament.workers.worker import Worker


def local_worker(settings: PlaySettings, process_settings: ProcessSettings) -> Worker:
    kind = SeparateWorker if settings.isolate else InProcess
    return kind(settings, process_settings)


class LocalPool:
    workers = 1

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._waiting: Sequence[Job] = ()

    @property
    def room(self) -> int:
        return int(not self._waiting)

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    def expect(self, mix: Sequence[Needs]) -> None:
        """Nothing to plan: resources are not counted in this process."""

    def ask_for_workers(self, work_left: object) -> None:
        """Nothing to ask: this process is the only worker."""

    def play(self, jobs: Sequence[Job]) -> None:
        self._waiting = jobs

    def collect(self) -> list[tuple[Task, Played | LoadFailure | None]]:
        jobs, self._waiting = self._waiting, ()
        task = Task(job.shard for job in jobs)
        try:
            return [(task, self._worker.play(*jobs))]
        except LoadFailure as failure:
            return [(task, failure)]

    def close(self) -> None:
        self._worker.close()
        end_programs()
