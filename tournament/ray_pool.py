"""Plays shards as Ray tasks."""

import logging
import os
import pickle
import secrets
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from hashlib import sha256
from itertools import combinations
from pathlib import Path
from typing import Any

import psutil

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.version import VERSION
from trickwise.robots.entrant import Entrant, Needs
from trickwise.tournament import cluster, process
from trickwise.tournament.node import Order
from trickwise.tournament.shard import Conditions, Job, LoadFailure, Played, Shard
from trickwise.tournament.spec import Spec

MAX_LOSSES = 10
log = logging.getLogger("trickwise")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def greatest_needs(entrants: Sequence[Entrant]) -> Needs:
    pairs = [first.needs.beside(second.needs) for first, second in combinations(entrants, 2)]
    return Needs._make(map(max, zip(*pairs, strict=True)))


def check_reachable(spec: Spec, entrants: Sequence[Entrant]) -> None:
    """Refuse, before anything is written, a run that could only wait for ever."""
    if spec.workers == 0 or cluster.running_ray():
        return
    if spec.address is not None:
        cluster.reach(spec.address)
        return
    needs = greatest_needs(entrants)
    if needs.gpus > (spec.gpus or 0):
        raise UsageError(
            f"a robot asks for {needs.gpus:g} GPUs: say how many there are with --gpus"
        )
    if needs.cpus > max(cores(), spec.workers or 0):
        raise UsageError(f"a robot asks for {needs.cpus:g} CPUs, and this machine has {cores()}")
    if needs.memory > psutil.virtual_memory().total:
        raise UsageError(
            f"robots ask for {needs.memory:,} bytes, more memory than this machine has"
        )
    check_workers(spec.workers)


def check_workers(workers: int | None) -> None:
    if (workers or 0) > 8 * cores():
        raise UsageError(f"a local run on {cores()} cores may have up to {8 * cores()} workers")


def _task() -> Callable[..., object]:
    # Being local, this travels as code, and so can speak up on a node with any Trickwise or none.
    def play_shard(version: str, order: bytes, parcels: Any) -> object:
        import socket

        import ray

        try:
            from trickwise.core.version import VERSION as own
        except ImportError:
            own = "not installed"
        if own != version:
            return (
                f"the node {socket.gethostname()} is refused: its Trickwise version is {own}, "
                f"and this one is {version}. Install the same version on every node."
            )
        from trickwise.tournament.node import play

        return play(order, parcels, ray.get)

    return play_shard


class RayPool:
    def __init__(self, spec: Spec, conditions: Conditions, entrants: Sequence[Entrant]) -> None:
        self._stack = ExitStack()
        self._is_local = spec.address is None and not cluster.running_ray()
        if self._is_local:
            cpus = max(spec.workers or cores(), int(-(-greatest_needs(entrants).cpus // 1)))
            self._stack.enter_context(cluster.local_ray(cpus, spec.gpus or 0))
        elif spec.address is not None and not cluster.running_ray():
            self._stack.enter_context(cluster.joined_ray(spec.address))
        import ray

        self._ray: Any = ray
        # The driver plays a lost shard again itself. A worker outlives its task to keep its robots.
        self._remote = self._ray.remote(max_retries=0, max_calls=0)(_task())
        self._conditions, self._limit = conditions, spec.workers
        self._run = secrets.token_hex(8)
        self._parcels: dict[tuple[str, str], tuple[Any, dict[str, Any]]] = {}
        self._running: dict[Any, Shard] = {}
        self._losses: Counter[tuple[int, int]] = Counter()
        self._checked_needs: set[Needs] = set()
        self._cpus, self._counted_at = 1, 0.0

    @property
    def workers(self) -> int:
        if time.monotonic() - self._counted_at > 2:  # Nodes come and go.
            self._cpus = max(1, int(self._ray.cluster_resources().get("CPU", 0)))
            self._counted_at = time.monotonic()
        return min(self._cpus, self._limit or self._cpus)

    @property
    def has_room(self) -> bool:
        # A queue keeps workers busy while the driver writes, but on a shared cluster the queued
        # shards would run too, beyond the limit.
        workers = self.workers
        return len(self._running) < (workers if workers < self._cpus else 2 * workers)

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def submit(self, job: Job) -> None:
        shard, entrants = job.shard, job.entrants
        order = Order(
            self._run,
            self._conditions,
            shard,
            [entrant.name for entrant in entrants],
            list(job.aides),
            job.given,
            process.search_path if self._is_local else [],
            str(Path.cwd()) if self._is_local else None,
            job.is_apart,
        )
        needs = entrants[0].needs.beside(entrants[1].needs)
        task = self._remote
        if needs != Needs():
            task = task.options(
                num_cpus=needs.cpus, num_gpus=needs.gpus, memory=needs.memory or None
            )
        parcels = [self._parcel(entrant) for entrant in job.everyone]
        self._running[task.remote(VERSION, pickle.dumps(order), parcels)] = shard
        self._warn_if_unmet(needs)

    def collect(self) -> tuple[Shard, Played | None] | None:
        ready, _ = self._ray.wait(list(self._running), timeout=1)
        if not ready:
            return None
        shard = self._running.pop(ready[0])
        try:
            answer: Played | LoadFailure | str = self._ray.get(ready[0])
        except self._ray.exceptions.RayError as error:
            # Robots run in a child of the task, so this is never a robot's doing.
            self._losses[shard.pairing, shard.first] += 1
            if self._losses[shard.pairing, shard.first] >= MAX_LOSSES:
                raise TrickwiseError(
                    f"workers keep failing at board {shard.first}: {error}"
                ) from None
            cause = type(error).__name__
            log.info("Boards %d to %d were lost (%s) and will be replayed.", *shard[1:], cause)
            return shard, None
        if isinstance(answer, str):
            raise TrickwiseError(answer)
        if isinstance(answer, LoadFailure):
            raise answer
        return shard, answer

    def close(self) -> None:
        with self._stack:
            for task in [] if self._is_local else self._running:
                with suppress(self._ray.exceptions.RayError):
                    self._ray.cancel(task, force=True)

    def _parcel(self, entrant: Entrant) -> tuple[Any, dict[str, Any]]:
        key = entrant.name, entrant.reference
        if key not in self._parcels:
            data = {}
            for path, digest in [] if self._is_local else entrant.data_files:
                content = Path(path).read_bytes()
                if sha256(content).hexdigest() != digest:
                    raise TrickwiseError(f"{path} has changed since the run began")
                data[digest] = self._ray.put(content)
            self._parcels[key] = self._ray.put(pickle.dumps(entrant)), data
        return self._parcels[key]

    def _warn_if_unmet(self, needs: Needs) -> None:
        if needs in self._checked_needs:
            return
        self._checked_needs.add(needs)
        offers = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        asked = dict(zip(("CPU", "GPU", "memory"), needs, strict=True))
        if not any(all(offer.get(key, 0) >= asked[key] for key in asked) for offer in offers):
            log.warning("Waiting for a node with %g CPUs, %g GPUs and %d bytes of memory.", *needs)
