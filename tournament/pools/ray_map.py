"""Runs one function over many tasks on Ray, for work that is not a tournament."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import TypeVar

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.tournament.pools.ray_connection import RayConnection

T = TypeVar("T")
R = TypeVar("R")


def ray_map(
    function: Callable[[T], R], tasks: Sequence[T], workers: int | None, address: str | None = None
) -> Iterator[R]:
    """`map` on Ray, in order. With 0 workers, or one task and no address, it runs here."""
    if workers is not None and (type(workers) is not int or workers < 0):
        raise UsageError(f"workers must be a whole number from 0, not {workers!r}")
    if workers == 0 or not tasks or (len(tasks) == 1 and not address):
        yield from map(function, tasks)
        return
    with closing(RayConnection(address or None, workers)) as client:
        ray, waiting = client.ray, iter(tasks)
        remote = ray.remote(_attempt)
        running = deque(remote.remote(function, task) for task in islice(waiting, client.room))
        while running:
            try:
                result = ray.get(running.popleft())
            except ray.exceptions.RayError as error:
                raise TrickwiseError(f"a worker failed: {error}") from None
            if isinstance(result, TrickwiseError):
                raise result
            running.extend(remote.remote(function, task) for task in islice(waiting, 1))
            yield result


def _attempt(function: Callable[[T], R], task: T) -> R | TrickwiseError:
    try:
        return function(task)
    except TrickwiseError as error:
        return error
