"""Where shards are played. This one plays them here; ray_pool.py has the other."""

from typing import Protocol

from trickwise.robots import clock
from trickwise.robots.programs import end_programs
from trickwise.tournament.in_process import InProcess
from trickwise.tournament.isolation import Isolator
from trickwise.tournament.shard import Conditions, Job, Played, Shard
from trickwise.tournament.worker import Worker


class Pool(Protocol):
    @property
    def workers(self) -> int: ...

    @property
    def has_room(self) -> bool: ...

    @property
    def is_busy(self) -> bool: ...

    def submit(self, job: Job) -> None: ...

    def collect(self) -> tuple[Shard, Played | None] | None:
        """A shard with its result, or with None if it was lost. Waits a second at most.

        A robot that cannot be set up raises `LoadFailure`, and the pool can still be used.
        """

    def close(self) -> None: ...


class OwnProcess:
    workers = 1

    def __init__(self, conditions: Conditions, worker: Worker | None = None) -> None:
        clock.move_time = conditions.move_time
        self._worker = worker or (Isolator if conditions.isolate else InProcess)(conditions)
        self._waiting: list[Job] = []

    @property
    def has_room(self) -> bool:
        return not self._waiting

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    def submit(self, job: Job) -> None:
        self._waiting.append(job)

    def collect(self) -> tuple[Shard, Played]:
        job = self._waiting.pop()
        return job.shard, self._worker.play(job)

    def close(self) -> None:
        self._worker.close()
        end_programs()
