"""The pool that begins at once in a supervised process, and moves to Ray when that would pay."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from trickwise.robots.loading.entrant import Needs
from trickwise.tournament.engine.job import Job, LoadFailure, Played, PlaySettings, Task
from trickwise.tournament.pools.local import LocalPool
from trickwise.tournament.pools.ray.connection import RayConnection
from trickwise.tournament.pools.ray.pool import RayPool
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.supervisor import supervised_worker

FIRST_SECONDS, TIMING_SECONDS = 0.3, 0.1
"""The first board is the slowest, so its pace counts only if it takes very long. Otherwise a pace
is believed once later boards have taken a little while."""
WorkLeft = Callable[[], tuple[int, float | None]]
"""Gives the boards that remain, and their seconds if any have been timed."""


class _Outgrown(Exception):
    """The very first board has taken so long that the rest are worth sharing out."""


class GrowingPool:
    def __init__(
        self, connection: RayConnection, settings: PlaySettings, process_settings: ProcessSettings
    ) -> None:
        self._connection, self._given = connection, (settings, process_settings)
        self._mix: Sequence[Needs] = [Needs()]
        self._timed_seconds, self._untimed_boards = 0.0, 0
        self._pool: LocalPool | RayPool
        if connection.is_on:
            self._pool = RayPool(connection, *self._given)
        else:
            own = replace(process_settings.as_on_ray(), while_waiting=self._check_pace)
            self._worker = supervised_worker(settings, own)
            self._pool = LocalPool(self._worker)

    @property
    def workers(self) -> int:
        return self._pool.workers

    @property
    def room(self) -> int:
        return self._pool.room

    @property
    def is_busy(self) -> bool:
        return self._pool.is_busy

    def expect(self, mix: Sequence[Needs]) -> None:
        self._mix = mix
        self._pool.expect(mix)

    def ask_for_workers(self, work_left: WorkLeft) -> None:
        if isinstance(self._pool, LocalPool):
            boards, seconds = work_left()
            self._untimed_boards = boards if seconds is None else 0
            if seconds and self._timed_seconds > TIMING_SECONDS:
                self._connection.consider(seconds, boards)
            if self._connection.is_on:
                self._pool.close()
                self._pool = RayPool(self._connection, *self._given)
                self._pool.expect(self._mix)
        self._pool.ask_for_workers(work_left)

    def play(self, jobs: Sequence[Job]) -> None:
        self._task = Task(job.shard for job in jobs)
        self._pool.play(jobs)

    def collect(self) -> list[tuple[Task, Played | LoadFailure | None]]:
        try:
            answers = self._pool.collect()
        except _Outgrown:
            return [(self._task, None)]
        for _, answer in () if self._untimed_boards else answers:
            self._timed_seconds += sum(answer.seconds) if isinstance(answer, Played) else 0
        return answers

    def close(self) -> None:
        self._pool.close()

    def _check_pace(self) -> None:
        if self._untimed_boards and (since := self._worker.playing_since):
            seconds, boards = time.monotonic() - since, self._untimed_boards
            if seconds > FIRST_SECONDS and self._connection.consider(seconds * boards, boards):
                raise _Outgrown
