"""The one connection to Ray: it starts a Ray that stays on loopback, or joins a cluster.

Left to itself, Ray finds its address by way of a public DNS server, listens on every interface,
and starts a process that asks cloud metadata services. All of that is turned off here.
"""

import logging
import math
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from types import ModuleType
from typing import Any

import psutil

from trickwise.core.errors import TrickwiseError, UsageError, brief
from trickwise.tournament.pools import ray_cleanup
from trickwise.tournament.process.output import redirected

CONNECT_SECONDS = 3
DEFAULT_PORT = 6379
QUIET_RAY = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # It answers SIGTERM with a dump of the stack.
}

UNUSED_SERVICES = ("start_api_server", "start_monitor", "start_log_monitor")
"""The dashboard, which asks the metadata services, the autoscaler and the copier of logs."""
# One machine with one driver has no use for these reports, which cost a few percent of a core.
LOCAL_SETTINGS = {
    "enable_metrics_collection": False,
    "task_events_report_interval_ms": 0,
    "raylet_report_resources_period_milliseconds": 1000,
    "memory_monitor_refresh_ms": 1000,
}
_local_folders: list[str] = []


class RayConnection:
    """The caller's own Ray, or else the cluster at `address`, or else a new local Ray."""

    def __init__(
        self, address: str | None, workers: int | None, cpus: float = 1, gpus: int | None = None
    ) -> None:
        """`workers` limits the tasks that run at once. `cpus` is the most that one task needs."""
        self._stack, self._limit = ExitStack(), workers
        if address is None and not running_ray():
            check_workers(workers)
            cpus = max(workers or cores(), math.ceil(cpus))
            self._stack.enter_context(local_ray(cpus, gpus or 0))
        elif address is not None and not running_ray():
            self._stack.enter_context(joined_ray(address))
        self.ray: Any = running_ray()
        self.is_local = bool(_local_folders)
        """Whether Trickwise started this Ray, so that its workers see this machine's files."""
        self._cpus, self._counted_at = 1, 0.0

    @property
    def workers(self) -> int:
        if time.monotonic() - self._counted_at > 2:  # Nodes come and go.
            self._cpus = max(1, int(self.ray.cluster_resources().get("CPU", 0)))
            self._counted_at = time.monotonic()
        return min(self._cpus, self._limit or self._cpus)

    @property
    def room(self) -> int:
        """How many tasks to have submitted at once."""
        # A queue keeps workers busy while the driver writes, but on a shared cluster the queued
        # tasks would run too, beyond the limit.
        return self.workers if self.workers < self._cpus else 2 * self.workers

    def close(self) -> None:
        self._stack.close()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_workers(workers: int | None) -> None:
    if (workers or 0) > 8 * cores():
        raise UsageError(f"a local run on {cores()} cores may have up to {8 * cores()} workers")


def running_ray() -> ModuleType | None:
    """The module `ray` if this process has started or joined a Ray, and otherwise None."""
    ray = sys.modules.get("ray")
    return ray if ray and ray.is_initialized() else None


@contextmanager
def on_loopback() -> Iterator[Any]:
    """Give the module `ray`, set so that whatever is started within contacts no outside address."""
    from unittest.mock import patch  # It brings asyncio, which a run without Ray can do without.

    with patch.dict(os.environ, QUIET_RAY):
        import ray
        from ray._private import node, ray_constants, services, utils

        nothing: dict[str, Any] = dict.fromkeys(UNUSED_SERVICES, lambda *_, **__: None)
        with (
            patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
            patch.multiple(node.Node, **nothing),
            patch.object(utils, "set_sigterm_handler", lambda _: None),
            # A signal to our whole process group must not take Ray down before we are ready.
            patch.object(services, "ConsolePopen", partial(subprocess.Popen, process_group=0)),
        ):
            yield ray


@contextmanager
def local_ray(cpus: int, gpus: int) -> Iterator[None]:
    from unittest.mock import patch

    # Ray's sockets live in this folder, and a socket's path has about 100 bytes.
    parent = tempfile.gettempdir()
    folder = tempfile.mkdtemp(prefix="tw", dir=parent if len(parent) < 20 else "/tmp")
    with ray_cleanup.watchdog(folder), on_loopback() as ray:
        try:
            with (
                _uninterrupted(),
                redirected(2, 1),  # Ray announces a new token on stdout.
                patch.dict(os.environ, ray_cleanup.environment_for(folder)),
            ):
                try:
                    ray.init(
                        address="local",
                        num_cpus=cpus,
                        num_gpus=gpus,  # Stating the counts skips the search for accelerators.
                        resources={"TPU": 0},
                        object_store_memory=(100 + 50 * min(cpus, 16)) * 10**6,
                        include_dashboard=False,
                        log_to_driver=False,
                        logging_level=logging.ERROR,
                        _memory=psutil.virtual_memory().total,
                        _temp_dir=folder,
                        _system_config=LOCAL_SETTINGS,
                    )
                except Exception as error:
                    raise TrickwiseError(f"Ray did not start: {error}") from None
            _local_folders.append(folder)
            yield
        finally:
            _local_folders.clear()
            with _uninterrupted():
                ray.shutdown()
                ray_cleanup.end_ray(folder)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and SIGTERM, which would leave Ray half started or half stopped."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    numbers = signal.SIGINT, signal.SIGTERM
    handlers = {each: signal.signal(each, lambda got, _: held.append(got)) for each in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        if held:
            signal.raise_signal(held[0])


def reach(address: str) -> str:
    """Check that a cluster answers, and return its address. Ray itself would retry for minutes."""
    head = address if address == "auto" else _answering(address)
    if not any(each.info["name"] == "raylet" for each in psutil.process_iter(["name"])):
        raise TrickwiseError(
            "this machine is not a node of the cluster. Run Trickwise on one, or first join with "
            f"`ray start --address {head.replace('auto', 'HEAD:6379')} --num-cpus 0`"
        )
    return head


def _answering(address: str) -> str:
    host, colon, port = address.rpartition(":")
    host, port = (host.strip("[]"), port) if colon else (address, str(DEFAULT_PORT))
    if "/" in host or not (host and port.isdecimal() and 0 < int(port) < 65536):
        raise UsageError(f"{brief(address)} is not the HOST:PORT that `ray start --head` prints")
    try:
        with socket.create_connection((host, int(port)), CONNECT_SECONDS) as probe:
            # Ray speaks HTTP/2, whose server answers this greeting with a SETTINGS frame.
            probe.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0")
            if probe.recv(9)[3:4] != b"\4":
                raise OSError("something else is listening there")
            head = probe.getpeername()[0]
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise TrickwiseError(f"no Ray cluster answers at {address}: {cause}") from None
    return f"[{head}]:{port}" if ":" in head else f"{head}:{port}"


@contextmanager
def joined_ray(address: str) -> Iterator[None]:
    head = reach(address)
    with ExitStack() as stack:
        ray = stack.enter_context(on_loopback())
        stack.callback(ray.shutdown)
        try:
            with _uninterrupted():
                ray.init(address=head, log_to_driver=False, logging_level=logging.ERROR)
        except Exception as error:
            raise TrickwiseError(f"cannot join the Ray cluster at {address}: {error}") from None
        yield
