"""A Ray of Trickwise's own, which stays on loopback and within this machine's limits."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.robots.loading.entrant import Needs
from trickwise.robots.runtime.launcher import Watchdog
from trickwise.tournament.pools.ray import cleanup, internals
from trickwise.tournament.signals import uninterrupted
from trickwise.tournament.workers.output import redirected

BASE_BYTES = 500 * 10**6
"""About what the driver and Ray's own services take."""
WORKER_BYTES = 200 * 10**6
"""About what a Ray worker and its playing process take, with built-in robots."""

_folders: list[str] = []


class Machine(NamedTuple):
    """What this process may use: in a container, less than the computer has."""

    cpus: int
    memory: int

    @property
    def default_workers(self) -> int:
        return max(1, min(self.cpus, (self.memory - BASE_BYTES) // WORKER_BYTES))

    def check(self, workers: int | None, gpus: int | None, needs: Needs) -> None:
        """Refuse a run that could only wait for ever, or swamp the machine."""
        if needs.gpus > (gpus or 0):
            raise UsageError(
                f"a robot asks for {needs.gpus:g} GPUs: say how many there are with --gpus"
            )
        if needs.cpus > max(self.cpus, workers or 0):
            raise UsageError(
                f"a robot asks for {needs.cpus:g} CPUs, and this machine has {self.cpus}"
            )
        if needs.memory > self.memory:
            raise UsageError(
                f"robots ask for {needs.memory:,} bytes, more memory than this machine has"
            )
        if (workers or 0) > (most := 8 * self.cpus):
            raise UsageError(f"a local run on {self.cpus} cores may have up to {most} workers")


def usable_cpus() -> int:
    """Those that this process may run on. A container's quota may allow fewer."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def this_machine() -> Machine:
    cpus, memory = internals.container_limits()
    return Machine(max(1, min(cpus, usable_cpus())), memory)


def is_running() -> bool:
    """Whether the Ray that this process uses is Trickwise's own, and so sees the same files."""
    return bool(_folders)


@contextmanager
def local_ray(cpus: int, gpus: int) -> Iterator[None]:
    from unittest.mock import patch

    memory = this_machine().memory
    # Ray's sockets live in this folder, and a socket's path has about 100 bytes.
    parent = tempfile.gettempdir()
    folder = tempfile.mkdtemp(prefix="tw", dir=parent if len(parent) < 20 else "/tmp")
    store = min((100 + 50 * min(cpus, 16)) * 10**6, max(memory // 4, 10**8))
    watchdog = Watchdog.for_module(cleanup.__name__, folder)
    with internals.on_loopback() as ray:
        try:
            with (
                uninterrupted(),
                redirected(2, 1),  # Ray announces a new token on stdout.
                patch.dict(os.environ, cleanup.environment_for(folder)),
            ):
                for name in internals.CLUSTER_VARIABLES:
                    os.environ.pop(name, None)
                try:
                    ray.init(
                        address="local",
                        num_cpus=cpus,
                        num_gpus=gpus,  # Stating the counts skips the search for accelerators.
                        resources={"TPU": 0},
                        object_store_memory=store,
                        include_dashboard=False,
                        log_to_driver=False,
                        logging_level=logging.ERROR,
                        **internals.local_options(folder, memory),
                    )
                except Exception as error:
                    raise TrickwiseError(f"Ray did not start: {error}") from None
            for host in cleanup.hosts_listened_on(folder):
                if host.removeprefix("::ffff:") not in ("127.0.0.1", "::1"):
                    internals.refuse(f"it listened on {host}, and has been ended")
            _folders.append(folder)
            yield
        finally:
            _folders.clear()
            with uninterrupted():
                ray.shutdown()
                cleanup.end_ray(folder)
            watchdog.dismiss()
