"""Runs one function over many tasks on Ray, for work that is not a tournament."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import Any, TypeVar

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.tournament import cluster
from trickwise.tournament.ray_pool import check_workers, cores

T = TypeVar("T")
R = TypeVar("R")


def spread(
    function: Callable[[T], R], tasks: Sequence[T], workers: int | None, address: str | None = None
) -> Iterator[R]:
    """The results in order. With 0 workers, or one task and no address, it runs in this process."""
    if workers is not None and (type(workers) is not int or workers < 0):
        raise UsageError(f"workers must be a whole number from 0, not {workers!r}")
    if workers == 0 or not tasks or (len(tasks) == 1 and not address):
        yield from map(function, tasks)
        return
    with ExitStack() as stack:
        if not cluster.running_ray() and address:
            stack.enter_context(cluster.joined_ray(address))
        elif not cluster.running_ray():
            check_workers(workers)
            stack.enter_context(cluster.local_ray(workers or cores(), 0))
        ray: Any = cluster.running_ray()
        width = workers or 2 * max(1, int(ray.cluster_resources().get("CPU", 0)))
        remote, waiting = ray.remote(_attempt), iter(tasks)
        running = deque(remote.remote(function, task) for task in islice(waiting, width))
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
