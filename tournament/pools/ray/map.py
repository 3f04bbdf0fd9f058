"""Runs one function over many tasks on Ray, for work that is not a tournament."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import reduce
from typing import Any, NamedTuple, TypeVar

from trickwise.core.errors import UsageError
from trickwise.core.log import log
from trickwise.robots.loading.entrant import Entrant, Needs
from trickwise.tournament.engine.job import LoadFailure
from trickwise.tournament.pools.ray.cluster import cluster_address
from trickwise.tournament.pools.ray.connection import RayConnection
from trickwise.tournament.pools.ray.tasks import RayTasks
from trickwise.tournament.workers.process_settings import ProcessSettings

T = TypeVar("T")
R = TypeVar("R")


class _Piece(NamedTuple):
    at: int

    def __str__(self) -> str:
        return f"piece {self.at + 1}"


def ray_map(
    function: Callable[[T, Sequence[Entrant], ProcessSettings], R],
    tasks: Sequence[T],
    workers: int | None,
    address: str | None,
    entrants: Sequence[Entrant] = (),
) -> Iterator[R]:
    """Each task's result, in order. The function is also given `entrants`, with their files.

    It runs in this process with 0 workers, and otherwise until the rest is worth sharing out.
    """
    if workers is not None and (type(workers) is not int or workers < 0):
        raise UsageError(f"workers must be a whole number from 0, not {workers!r}")
    if workers == 0 or not tasks:
        yield from (function(task, entrants, ProcessSettings()) for task in tasks)
        return
    needs = reduce(Needs.beside, [entrant.needs for entrant in entrants], Needs())
    # Only a cluster hands out GPUs here. On this machine robots use what they find.
    needs = needs if cluster_address(address) else Needs()
    with closing(RayConnection(address, workers, needs)) as connection:
        log.info("Working %s.", connection.place)
        due, seconds = 0, 0.0
        while not connection.is_on:
            result, taken = _timed((function, tasks[due]), entrants, ProcessSettings().as_on_ray())
            yield result
            due, seconds = due + 1, seconds + taken
            if not (left := len(tasks) - due):
                return
            connection.consider(left * seconds / due, left)
        with closing(RayTasks[_Piece](connection, ProcessSettings())) as running:
            running.expect([needs])
            waiting, finished = deque(map(_Piece, range(due, len(tasks)))), due
            results: dict[int, R] = {}

            def work_left() -> tuple[int, float | None]:
                left = len(tasks) - finished
                return left, left * seconds / finished if finished else None

            while due < len(tasks):
                running.ask_for_workers(work_left)
                for _ in range(min(len(waiting), running.room)):
                    piece = waiting.popleft()
                    running.submit(piece, _timed, (function, tasks[piece.at]), entrants, needs)
                for piece, answer in running.collect():
                    if isinstance(answer, LoadFailure):
                        raise answer
                    if answer is None:
                        waiting.appendleft(piece)
                    else:
                        results[piece.at], taken = answer
                        finished, seconds = finished + 1, seconds + taken
                while due in results:
                    yield results.pop(due)
                    due += 1


def _timed(
    work: tuple[Callable[..., R], Any], entrants: Sequence[Entrant], settings: ProcessSettings
) -> tuple[R, float]:
    function, task = work
    started = time.monotonic()
    return function(task, entrants, settings), time.monotonic() - started
