"""The one connection to Ray: the caller's own, a cluster, or a local one started when needed."""

import math
import sys
import time
from collections.abc import Collection
from contextlib import ExitStack
from functools import cached_property
from types import ModuleType
from typing import Any

from trickwise.core.text.words import counted
from trickwise.robots.loading.entrant import Needs
from trickwise.tournament.pools.ray import local_ray
from trickwise.tournament.pools.ray.cluster import cluster_address, joined_ray

RECOUNT_SECONDS = 2


class RayConnection:
    def __init__(
        self, address: str | None, workers: int | None, needs: Needs, gpus: int | None = None
    ) -> None:
        """`workers` limits the tasks that run at once. `needs` is the most that one task needs."""
        self._stack, self.limit, self._gpus = ExitStack(), workers, gpus or 0
        self._own_cpus = 0
        """The CPUs of the local Ray that is to be started, if one is."""
        self._nodes: dict[str, dict[str, float]] = {}
        self._capacities: dict[Needs, int] = {}
        self._counted_at = -math.inf
        if not running_ray():
            if cluster := cluster_address(address):
                self._stack.enter_context(joined_ray(cluster))
            else:
                machine = local_ray.this_machine()
                machine.check(workers, gpus, needs)
                self._own_cpus = max(workers or machine.default_workers, math.ceil(needs.cpus))
        self.is_local = bool(self._own_cpus) or local_ray.is_running()

    @cached_property
    def ray(self) -> Any:
        if self._own_cpus:
            self._stack.enter_context(local_ray.local_ray(self._own_cpus, self._gpus))
        return running_ray()

    @property
    def place(self) -> str:
        """Where the work is done, and on how many CPUs, as the end of a sentence."""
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


def running_ray() -> ModuleType | None:
    """The module `ray` if this process has started or joined a Ray, and otherwise None."""
    ray = sys.modules.get("ray")
    return ray if ray and ray.is_initialized() else None
