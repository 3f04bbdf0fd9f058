"""The one connection to Ray: the caller's own, a cluster, or a local one started when needed."""

import math
import os
import sys
import time
from collections.abc import Collection
from contextlib import ExitStack
from functools import cached_property
from types import ModuleType
from typing import Any

from trickwise.core.log import log
from trickwise.core.text.words import counted
from trickwise.robots.loading.entrant import Needs
from trickwise.tournament.pools.ray import local_ray
from trickwise.tournament.pools.ray.cluster import cluster_address, joined_ray

RECOUNT_SECONDS = 2
RAY_SECONDS = 4.5
"""About what starting and stopping a local Ray takes."""
AT_ONCE = "TRICKWISE_RAY_AT_ONCE"
"""An environment variable that has a local Ray started even for short work."""


class RayConnection:
    def __init__(
        self, address: str | None, workers: int | None, needs: Needs, gpus: int | None = None
    ) -> None:
        """`workers` limits the tasks that run at once. `needs` is the most that one task needs."""
        self._stack, self.limit, self._gpus = ExitStack(), workers, gpus or 0
        self._needs, self._is_own = needs, False
        """`_is_own` says that a local Ray is to be started."""
        self._nodes: dict[str, dict[str, float]] = {}
        self._capacities: dict[Needs, int] = {}
        self._counted_at = -math.inf
        if not running_ray():
            if cluster := cluster_address(address):
                self._stack.enter_context(joined_ray(cluster))
            else:
                self._is_own = True
        self.is_local = self._is_own or local_ray.is_running()
        # Only Ray hands out GPUs, cores and memory.
        self.is_on = needs_ray_at_once(address) or needs != Needs() or bool(gpus)
        """Whether work goes to Ray. Until `consider` says so, it is better done without."""
        if self._is_own and (self.is_on or (workers or 0) > local_ray.usable_cpus()):
            local_ray.this_machine().check(workers, gpus, needs)

    def consider(self, seconds: float, pieces: float = math.inf) -> bool:
        """Turn to Ray if it would save time on so much work. Returns `is_on`."""

        def pays(cpus: int) -> bool:
            return seconds * (1 - 1 / max(1, min(pieces, cpus))) > RAY_SECONDS

        # The true count needs Ray's import, so the quick one comes first.
        if not self.is_on and pays(self.limit or local_ray.usable_cpus()) and pays(self._own_cpus):
            self.is_on = True
            log.info("Bringing Ray in, to work %s.", self.place)
        return self.is_on

    @cached_property
    def _own_cpus(self) -> int:
        if not self._is_own:
            return 0
        workers = self.limit or local_ray.this_machine().default_workers
        return max(workers, math.ceil(self._needs.cpus))

    @cached_property
    def ray(self) -> Any:
        if self._own_cpus:
            self._stack.enter_context(local_ray.local_ray(self._own_cpus, self._gpus))
        return running_ray()

    @property
    def place(self) -> str:
        """Where the work is done, and on how many CPUs, as the end of a sentence."""
        if not self.is_on:
            return "on this machine"
        cpus = self._own_cpus or int(sum(node.get("CPU", 0) for node in self.nodes.values()))
        if self.is_local:
            return f"on this machine, with {counted(min(cpus, self.limit or cpus), 'CPU')}"
        limit = f", with up to {counted(self.limit, 'worker')}" if self.limit else ""
        return (
            f"on the Ray cluster at {self.ray.get_runtime_context().gcs_address}, which now has "
            f"{counted(cpus, 'CPU')} on {counted(len(self.nodes), 'node')}{limit}"
        )

    @property
    def nodes(self) -> dict[str, dict[str, float]]:
        """The resources of each living node, by its id."""
        if time.monotonic() - self._counted_at > RECOUNT_SECONDS:
            living = (node for node in self.ray.nodes() if node["Alive"])
            self._nodes = {node["NodeID"]: node["Resources"] for node in living}
            self._capacities, self._counted_at = {}, time.monotonic()
        return self._nodes

    def capacity(self, needs: Needs) -> int:
        """How many tasks with these needs the living nodes could run at once."""
        nodes, asked = self.nodes.values(), resources_for(needs).items()
        if needs not in self._capacities:
            self._capacities[needs] = sum(
                min(int(node.get(name, 0) / amount + 1e-6) for name, amount in asked)
                for node in nodes
            )
        return self._capacities[needs]

    def workers(self, kinds: Collection[Needs]) -> int:
        most = max(1, *map(self.capacity, kinds))
        return min(most, self.limit or most)

    def room(self, kinds: Collection[Needs]) -> int:
        """How many tasks to have submitted at once."""
        # A queue keeps workers busy while the driver writes. But where there is more room, or an
        # autoscaler would make it, queued tasks would run too, beyond the limit.
        most = max(1, *map(self.capacity, kinds))
        if not self.limit or (self.is_local and most <= self.limit):
            return 2 * most
        return min(2 * most, self.limit)

    def close(self) -> None:
        self._stack.close()


def resources_for(needs: Needs) -> dict[str, float]:
    named = zip(("CPU", "GPU", "memory"), needs, strict=True)
    return {name: amount for name, amount in named if amount} or {"CPU": 1}


def needs_ray_at_once(address: str | None) -> bool:
    return bool(running_ray() or cluster_address(address) or os.environ.get(AT_ONCE))


def running_ray() -> ModuleType | None:
    """The module `ray` if this process has started or joined a Ray, and otherwise None."""
    ray = sys.modules.get("ray")
    return ray if ray and ray.is_initialized() else None
