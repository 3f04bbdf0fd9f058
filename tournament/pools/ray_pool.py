"""Plays shards as Ray tasks."""

import pickle
import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import combinations
from pathlib import Path
from typing import Any

import psutil

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.log import log
from trickwise.core.version import VERSION
from trickwise.robots.lookup.entrant import Entrant, Needs
from trickwise.tournament.engine.job import Job, LoadFailure, Played, PlaySettings, Shard
from trickwise.tournament.pools import ray_connection
from trickwise.tournament.pools.ray_connection import RayConnection, cores
from trickwise.tournament.pools.ray_task import ShardRequest, Shared
from trickwise.tournament.process import parent

MAX_LOSSES = 10


def greatest_needs(entrants: Sequence[Entrant]) -> Needs:
    pairs = [first.needs.beside(second.needs) for first, second in combinations(entrants, 2)]
    return Needs._make(map(max, zip(*pairs, strict=True)))


def check_reachable(
    address: str | None, workers: int | None, gpus: int | None, entrants: Sequence[Entrant]
) -> None:
    """Refuse, before anything is written, a run that could only wait for ever."""
    if workers == 0 or ray_connection.running_ray():
        return
    if address is not None:
        ray_connection.reach(address)
        return
    needs = greatest_needs(entrants)
    if needs.gpus > (gpus or 0):
        raise UsageError(
            f"a robot asks for {needs.gpus:g} GPUs: say how many there are with --gpus"
        )
    if needs.cpus > max(cores(), workers or 0):
        raise UsageError(f"a robot asks for {needs.cpus:g} CPUs, and this machine has {cores()}")
    if needs.memory > psutil.virtual_memory().total:
        raise UsageError(
            f"robots ask for {needs.memory:,} bytes, more memory than this machine has"
        )
    ray_connection.check_workers(workers)


def _task() -> Callable[..., object]:
    # Being local, this travels as code, and so can speak up on a node with any Trickwise or none.
    def play_shard(version: str, request: bytes, shared: Any) -> object:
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
        from trickwise.tournament.pools.ray_task import play

        return play(request, shared, ray.get)

    return play_shard


class RayPool:
    def __init__(self, client: RayConnection, settings: PlaySettings) -> None:
        self._client, self._ray, self._is_local = client, client.ray, client.is_local
        # The driver plays a lost shard again itself. A worker outlives its task to keep its robots.
        self._remote = self._ray.remote(max_retries=0, max_calls=0)(_task())
        self._settings = settings
        self._run = secrets.token_hex(8)
        self._shared: dict[tuple[str, str], Shared] = {}
        self._running: dict[Any, Shard] = {}
        self._losses: Counter[tuple[int, int]] = Counter()
        self._checked_needs: set[Needs] = set()

    @property
    def workers(self) -> int:
        return self._client.workers

    @property
    def has_room(self) -> bool:
        return len(self._running) < self._client.room

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def submit(self, job: Job) -> None:
        shard, entrants = job.shard, job.entrants
        request = ShardRequest(
            self._run,
            self._settings,
            shard,
            [entrant.name for entrant in entrants],
            list(job.deal_functions),
            job.given,
            parent.search_path if self._is_local else [],
            str(Path.cwd()) if self._is_local else None,
            job.is_apart,
        )
        needs = entrants[0].needs.beside(entrants[1].needs)
        task = self._remote
        if needs != Needs():
            task = task.options(
                num_cpus=needs.cpus, num_gpus=needs.gpus, memory=needs.memory or None
            )
        shared = [self._share(entrant) for entrant in job.everyone]
        self._running[task.remote(VERSION, pickle.dumps(request), shared)] = shard
        self._warn_if_unmet(needs)

    def collect(self) -> tuple[Shard, Played | None] | None:
        """Wait up to a second for a shard, with None if it was lost. May raise `LoadFailure`."""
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
        for task in [] if self._is_local else self._running:
            with suppress(self._ray.exceptions.RayError):
                self._ray.cancel(task, force=True)

    def _share(self, entrant: Entrant) -> Shared:
        key = entrant.name, entrant.reference
        if key not in self._shared:
            data = {}
            for path, digest in [] if self._is_local else entrant.data_files:
                content = Path(path).read_bytes()
                if sha256(content).hexdigest() != digest:
                    raise TrickwiseError(f"{path} has changed since the run began")
                data[digest] = self._ray.put(content)
            self._shared[key] = self._ray.put(pickle.dumps(entrant)), data
        return self._shared[key]

    def _warn_if_unmet(self, needs: Needs) -> None:
        if needs in self._checked_needs:
            return
        self._checked_needs.add(needs)
        offers = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        asked = dict(zip(("CPU", "GPU", "memory"), needs, strict=True))
        if not any(all(offer.get(key, 0) >= asked[key] for key in asked) for offer in offers):
            log.warning("Waiting for a node with %g CPUs, %g GPUs and %d bytes of memory.", *needs)
