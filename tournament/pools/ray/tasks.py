"""One run's tasks on Ray: sending them with their robots, and noticing those that are lost."""

import pickle
import secrets
import time
from collections import Counter, deque
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from trickwise.core.errors import TrickwiseError
from trickwise.core.log import log
from trickwise.core.text.words import counted
from trickwise.core.version import VERSION
from trickwise.robots.loading.entrant import Entrant, Needs
from trickwise.tournament.engine.job import LoadFailure
from trickwise.tournament.pools.ray.autoscaling import Demand
from trickwise.tournament.pools.ray.connection import RayConnection, resources_for
from trickwise.tournament.pools.ray.node_task import Request, Work
from trickwise.tournament.workers import node_files
from trickwise.tournament.workers.process_settings import ProcessSettings

MAX_LOSSES = 10
CLEANING_SECONDS = 5
UNTIMED_WORKERS = 64
"""What a cluster with no workers is asked for, if no limit is given."""
MOST_WORKERS = 10_000
WORTHWHILE_SECONDS = 10
"""The least work for which a worker is worth asking for."""
SUSPECT_SECONDS = 15

K = TypeVar("K", bound=Hashable)
_STILL_RUNNING = object()


class _Running(NamedTuple):
    send: Callable[[], Any]
    tasks: list[Any]
    """Ray's references to the task, and to any second copies of it. The first to answer counts."""


def _task(name: str) -> Callable[..., object]:
    # A nested function is pickled whole, so it runs even on a node without this Trickwise.
    def trickwise_task(version: str, request: bytes, shared: Any) -> tuple[str | None, object]:
        import socket

        import ray

        try:
            from trickwise.core.version import VERSION as own
        except ImportError:
            own = "not installed"
        if own != version:
            return None, (
                f"the node {socket.gethostname()} is refused: its Trickwise version is {own}, "
                f"and this one is {version}. Install the same version on every node."
            )
        from trickwise.tournament.pools.ray.node_task import perform

        node = ray.get_runtime_context().get_node_id()
        return node, perform(request, shared, ray.get, node)

    trickwise_task.__name__ = trickwise_task.__qualname__ = name
    return trickwise_task


class RayTasks(Generic[K]):
    """Each task has a key of the caller's, whose text names its work in a message."""

    def __init__(self, connection: RayConnection, process_settings: ProcessSettings) -> None:
        self._connection, self._ray = connection, connection.ray
        self._renewals = count()
        self._renew_function()
        self._run = secrets.token_hex(8)
        self._process_settings = replace(process_settings, environment={})  # Nodes have their own.
        self._demand = None if connection.is_local else Demand(self._ray, self._run)
        self._keys: dict[Hashable, int] = {}
        self._shared: dict[int, tuple[Any, dict[str, Any]]] = {}
        self._data: dict[str, Any] = {}
        self._running: dict[K, _Running] = {}
        self._living: set[str] = set()
        self._suspects: deque[tuple[float, list[_Running]]] = deque()
        self._losses: Counter[K] = Counter()
        self._used_nodes: set[str] = set()
        self._awaited: set[Needs] = set()
        self._mix, self._kinds = [Needs()], {Needs()}

    @property
    def workers(self) -> int:
        return self._connection.workers(self._kinds)

    @property
    def room(self) -> int:
        """How many more tasks to submit now."""
        return self._connection.room(self._kinds) - len(self._running)

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def expect(self, mix: Sequence[Needs]) -> None:
        """Say what the coming tasks need. `mix` has each kind in proportion."""
        self._mix, self._kinds = sorted(mix), set(mix)

    def ask_for_workers(self, work_left: Callable[[], tuple[int, float | None]]) -> None:
        """Update any autoscaler. `work_left` gives the pieces, and their seconds if known."""
        if not (self._demand and self._demand.is_due):
            return
        pieces, seconds = work_left()
        limit, mix = self._connection.limit, self._mix
        if seconds is not None:
            useful = seconds / WORTHWHILE_SECONDS
        elif any(map(self._connection.capacity, self._kinds)):
            useful = limit or 0  # Work can start, so it will soon have been timed.
        else:
            useful = limit or UNTIMED_WORKERS
        width = int(min(pieces, useful, limit or MOST_WORKERS, MOST_WORKERS))
        workers = [mix[at * len(mix) // width] for at in range(width)]
        is_short = any(self._connection.capacity(each) < width for each in set(workers))
        wanted = list(map(resources_for, workers)) if is_short or seconds else []
        # Make the request before the first tasks, or the autoscaler would add only a few nodes.
        self._demand.renew(wanted, wait=not self._running)

    def submit(
        self,
        key: K,
        function: Work,
        argument: object,
        entrants: Sequence[Entrant],
        needs: Needs,
    ) -> None:
        """Have a worker call `function` with `argument`, and the entrants as they are there."""
        keys = [self._share(entrant) for entrant in entrants]
        settings, is_local = self._process_settings, self._connection.is_local
        request = Request(self._run, function, argument, keys, int(needs.cpus), settings, is_local)
        packed, shared = pickle.dumps(request), {each: self._shared[each] for each in keys}

        def send() -> Any:
            task = self._remote
            if needs != Needs():
                task = task.options(
                    num_cpus=needs.cpus, num_gpus=needs.gpus, memory=needs.memory or None
                )
            return task.remote(VERSION, packed, shared)

        self._running[key] = _Running(send, [send()])
        self._warn_if_waiting()

    def collect(self) -> list[tuple[K, Any]]:
        """Wait up to a second for tasks' keys and results. A result is None if it was lost."""
        self._resend_late_tasks()
        keys = {task: key for key, each in self._running.items() for task in each.tasks}
        if ready := self._ray.wait(list(keys), timeout=1)[0]:
            ready = self._ray.wait(list(keys), num_returns=len(keys), timeout=0)[0] or ready
        else:
            self._warn_if_waiting()
        answers = ((keys[task], self._answer(keys[task], task)) for task in ready)
        return [(key, answer) for key, answer in answers if answer is not _STILL_RUNNING]

    def _answer(self, key: K, task: Any) -> Any:
        if key not in self._running:  # A copy of it has just answered.
            return _STILL_RUNNING
        tasks = self._running[key].tasks
        tasks.remove(task)
        try:
            node, answer = self._ray.get(task)
        except self._ray.exceptions.RayError as error:
            if tasks:
                return _STILL_RUNNING
            # Robots run in a child of the task, so this is never a robot's doing.
            del self._running[key]
            self._losses[key] += 1
            if self._losses[key] >= MAX_LOSSES:
                raise TrickwiseError(f"workers keep failing at {key}: {error}") from None
            cause = type(error).__name__
            log.info("The work on %s was lost (%s) and will be replayed.", key, cause)
            return None
        for duplicate in self._running.pop(key).tasks:
            self._ray.cancel(duplicate, force=True)
        if not node:
            raise TrickwiseError(answer)
        self._used_nodes.add(node)
        if isinstance(answer, TrickwiseError) and not isinstance(answer, LoadFailure):
            raise answer
        return answer

    def _resend_late_tasks(self) -> None:
        """Send again any task that was out when a node died, and is still out a while later.

        If the node fell silent, Ray takes five minutes to fail its tasks, and does not say which.
        """
        now, living = time.monotonic(), self._connection.nodes.keys()
        if self._living - living:
            self._renew_function()
            self._suspects.append((now + SUSPECT_SECONDS, list(self._running.values())))
        self._living = set(living)
        while self._suspects and self._suspects[0][0] < now:
            suspects = set(map(id, self._suspects[0][1]))
            late = [each for each in self._running.values() if id(each) in suspects]
            for each in late:
                each.tasks.append(each.send())
            if late:
                log.info(
                    "A node has gone, so %s will be replayed.", counted(len(late), "late task")
                )
            self._suspects.popleft()

    def _renew_function(self) -> None:
        """Ray queues tasks by function, and a silent node can hold up a whole queue."""
        # The driver sends a lost task again itself. A worker outlives its task to keep its robots.
        task = _task(f"trickwise_{next(self._renewals)}")
        self._remote = self._ray.remote(max_retries=0, max_calls=0)(task)

    def _warn_if_waiting(self) -> None:
        unmet = {needs for needs in self._kinds if not self._connection.capacity(needs)}
        for needs in unmet - self._awaited:
            log.warning("Waiting for a node with %g CPUs, %g GPUs and %d bytes of memory.", *needs)
        self._awaited = unmet

    def close(self) -> None:
        if self._demand:
            with suppress(self._ray.exceptions.RayError):
                for task in (task for each in self._running.values() for task in each.tasks):
                    self._ray.cancel(task, force=True)
                self._demand.renew([], wait=True)
                self._remove_files()

    def _remove_files(self) -> None:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy as OnNode

        remove = self._ray.remote(num_cpus=0, max_retries=0)(node_files.remove)
        removals = [
            remove.options(scheduling_strategy=OnNode(node, soft=False)).remote(self._run)
            for node in self._used_nodes & self._living
        ]
        self._ray.wait(removals, num_returns=len(removals), timeout=CLEANING_SECONDS)

    def _share(self, entrant: Entrant) -> int:
        key = self._keys.setdefault(entrant.identity, len(self._keys))
        if key not in self._shared:
            data = {}
            for snapshot in () if self._connection.is_local else entrant.snapshots:
                for name in snapshot.digests.keys() - snapshot.code.keys():
                    if (digest := snapshot.digests[name]) not in self._data:
                        self._data[digest] = self._ray.put(snapshot.content(name))
                    data[digest] = self._data[digest]
            self._shared[key] = self._ray.put(pickle.dumps(entrant)), data
        return key
