"""One run's tasks on Ray: sending them with their robots, and noticing those that are lost."""

import pickle
import secrets
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Generic, TypeVar

from trickwise.core.errors import TrickwiseError
from trickwise.core.log import log
from trickwise.core.version import VERSION
from trickwise.robots.lookup.entrant import Entrant, Needs
from trickwise.tournament.pools import node_files
from trickwise.tournament.pools.node_task import Request
from trickwise.tournament.pools.ray_connection import RayConnection, resources_for
from trickwise.tournament.pools.ray_demand import Demand
from trickwise.tournament.process import parent

MAX_LOSSES = 10
CLEANING_SECONDS = 5
UNTIMED_WORKERS = 64
"""What a cluster with no workers is asked for, if no limit is given."""
MOST_WORKERS = 10_000
WORTHWHILE_SECONDS = 10
"""The least work for which a worker is worth asking for."""

K = TypeVar("K", bound=Hashable)


def _task() -> Callable[..., object]:
    # Being local, this travels as code, and so can speak up on a node with any Trickwise or none.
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
        from trickwise.tournament.pools.node_task import perform

        return ray.get_runtime_context().get_node_id(), perform(request, shared, ray.get)

    return trickwise_task


class RayTasks(Generic[K]):
    """Each task has a key of the caller's, whose text names its work in a message."""

    def __init__(self, connection: RayConnection) -> None:
        self._connection, self._ray = connection, connection.ray
        # The driver sends a lost task again itself. A worker outlives its task to keep its robots.
        self._remote = self._ray.remote(max_retries=0, max_calls=0)(_task())
        self._run, self._folder = secrets.token_hex(8), str(Path.cwd())
        self._demand = None if connection.is_local else Demand(self._ray, self._run)
        self._keys: dict[Hashable, int] = {}
        self._shared: dict[int, tuple[Any, dict[str, Any]]] = {}
        self._data: dict[str, Any] = {}
        self._running: dict[Any, K] = {}
        self._losses: Counter[K] = Counter()
        self._used_nodes: set[str] = set()
        self._awaited: set[Needs] = set()
        self._mix, self._kinds = [Needs()], {Needs()}

    @property
    def workers(self) -> int:
        return self._connection.workers(self._kinds)

    @property
    def has_room(self) -> bool:
        return len(self._running) < self._connection.room(self._kinds)

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def expect(self, mix: Sequence[Needs]) -> None:
        """Say what the coming tasks need. `mix` has each kind in proportion."""
        self._mix, self._kinds = sorted(mix), set(mix)

    def ask_for_workers(self, work_left: Callable[[], tuple[int, float | None]]) -> None:
        """Keep any autoscaler told. `work_left` gives the pieces, and their seconds if known."""
        if not (self._demand and self._demand.is_due):
            return
        pieces, seconds = work_left()
        limit, mix = self._connection.limit, self._mix
        if seconds is not None:
            useful = seconds / WORTHWHILE_SECONDS
        else:  # Where work can start, it will soon have been timed.
            useful = limit or UNTIMED_WORKERS * (
                not any(map(self._connection.capacity, self._kinds))
            )
        width = int(min(pieces, useful, limit or MOST_WORKERS, MOST_WORKERS))
        workers = [mix[at * len(mix) // width] for at in range(width)]
        is_short = any(self._connection.capacity(each) < width for each in set(workers))
        wanted = list(map(resources_for, workers)) if is_short or seconds else []
        # Tasks that came first would have the cluster grow by a small step of their own.
        self._demand.renew(wanted, wait=not self._running)

    def submit(
        self,
        key: K,
        function: Callable[[Any, Sequence[Entrant]], object],
        argument: object,
        entrants: Sequence[Entrant],
        needs: Needs,
    ) -> None:
        """Have a worker call `function` with `argument`, and the entrants as they are there."""
        keys = [self._share(entrant) for entrant in entrants]
        place = self._folder, parent.search_path, self._connection.is_local
        request = Request(self._run, function, argument, keys, int(needs.cpus), *place)
        task = self._remote
        if needs != Needs():
            task = task.options(
                num_cpus=needs.cpus, num_gpus=needs.gpus, memory=needs.memory or None
            )
        shared = {each: self._shared[each] for each in keys}
        self._running[task.remote(VERSION, pickle.dumps(request), shared)] = key
        if needs not in self._awaited and not self._connection.capacity(needs):
            self._awaited.add(needs)
            log.warning("Waiting for a node with %g CPUs, %g GPUs and %d bytes of memory.", *needs)

    def collect(self) -> tuple[K, Any] | None:
        """Wait up to a second for a task's key and result. The result is None if it was lost."""
        ready, _ = self._ray.wait(list(self._running), timeout=1)
        if not ready:
            return None
        key = self._running.pop(ready[0])
        try:
            node, answer = self._ray.get(ready[0])
        except self._ray.exceptions.RayError as error:
            # Robots run in a child of the task, so this is never a robot's doing.
            self._losses[key] += 1
            if self._losses[key] >= MAX_LOSSES:
                raise TrickwiseError(f"workers keep failing at {key}: {error}") from None
            log.info(
                "The work on %s was lost (%s) and will be replayed.", key, type(error).__name__
            )
            return key, None
        if not node:
            raise TrickwiseError(answer)
        self._used_nodes.add(node)
        if isinstance(answer, TrickwiseError):
            raise answer
        return key, answer

    def close(self) -> None:
        if self._demand:
            with suppress(self._ray.exceptions.RayError):
                for task in self._running:
                    self._ray.cancel(task, force=True)
                self._demand.renew([], wait=True)
                self._remove_files()

    def _remove_files(self) -> None:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy as OnNode

        remove = self._ray.remote(num_cpus=0, max_retries=0)(node_files.remove)
        removals = [
            remove.options(scheduling_strategy=OnNode(node, soft=False)).remote(self._run)
            for node in self._used_nodes
        ]
        self._ray.wait(removals, num_returns=len(removals), timeout=CLEANING_SECONDS)

    def _share(self, entrant: Entrant) -> int:
        identity = entrant.name, *(part.key for part in entrant.parts)
        key = self._keys.setdefault(identity, len(self._keys))
        if key not in self._shared:
            files = [] if self._connection.is_local else entrant.data_files
            for path, digest in files:
                if digest not in self._data:
                    content = Path(path).read_bytes()
                    if sha256(content).hexdigest() != digest:
                        raise TrickwiseError(f"{path} has changed since the run began")
                    self._data[digest] = self._ray.put(content)
            data = {file.digest: self._data[file.digest] for file in files}
            self._shared[key] = self._ray.put(pickle.dumps(entrant)), data
        return key
