"""All that Trickwise knows of Ray beyond its public interface.

Left to itself, Ray finds its address by way of a public DNS server, listens on every interface,
and starts a process that asks cloud metadata services. Only private names turn that off. So if a
release lacks one of them, or would start a process that is not known here, Ray is not started.
"""

import logging
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn

import psutil

from trickwise.core.errors import TrickwiseError

TESTED_RELEASES = "ray>=2.54,<2.62"
QUIET_RAY = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",  # As in later releases. Earlier ones warn without.
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # It answers SIGTERM with a dump of the stack.
}
CLUSTER_VARIABLES = ("RAY_ADDRESS", "RAY_JOB_CONFIG_JSON_ENV_VAR")
"""How a submitted job is told of its cluster."""
ON_THE_HEAD = {"node:__internal_head__": 0.001}
_KNOWN_PROGRAMS = ("gcs_server", "raylet")
# One machine with one driver has no use for these reports, which cost a few percent of a core.
_LOCAL_SETTINGS = {
    "enable_metrics_collection": False,
    "task_events_report_interval_ms": 0,
    "raylet_report_resources_period_milliseconds": 1000,
    "memory_monitor_refresh_ms": 1000,
}


def refuse(change: str) -> NoReturn:
    raise TrickwiseError(
        f"Trickwise cannot keep Ray {version('ray')} off the network: {change}. "
        f"Install a tested release with `pip install '{TESTED_RELEASES}'`, or use --workers 0."
    ) from None


def _private(name: str) -> Any:
    try:
        return resolve_name(name)
    except (ImportError, AttributeError):
        refuse(f"it has no {name}")


def _nothing(*_: object, **__: object) -> None:
    pass


def _start_known(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    if Path(command[0]).name not in _KNOWN_PROGRAMS:
        refuse(f"it would start `{' '.join(command[:3])}`")
    # A signal to our whole process group must not take Ray down before we are ready.
    return subprocess.Popen(command, process_group=0, **options)


def _ask_no_route(*_: object, **__: object) -> NoReturn:
    refuse("it would look for this machine's outside address")


_REPLACEMENTS = {
    "ray._private.ray_constants.ENABLE_RAY_CLUSTER": False,
    "ray._private.services.node_ip_address_from_perspective": _ask_no_route,
    "ray._private.services.ConsolePopen": _start_known,
    "ray._private.node.Node.start_api_server": _nothing,  # It asks the metadata services.
    "ray._private.node.Node.start_monitor": _nothing,
    "ray._private.node.Node.start_log_monitor": _nothing,
    # On macOS this one takes the driver out of the terminal's process group, away from Ctrl-C.
    "ray._private.node.Node.start_reaper_process": _nothing,
    "ray._private.utils.set_sigterm_handler": _nothing,
    # With the extra `ray[default]`, a node's agent would also serve HTTP and gather metrics.
    "ray._private.utils.get_dashboard_dependency_error": ImportError,
}


@contextmanager
def on_loopback() -> Iterator[Any]:
    """Give the module `ray`, set so that whatever is started within contacts no outside address."""
    from unittest.mock import patch  # Deferred: it imports asyncio, which is slow.

    with patch.dict(os.environ, QUIET_RAY), ExitStack() as stack:
        import ray

        logging.getLogger("ray").setLevel(logging.ERROR)
        for name, replacement in _REPLACEMENTS.items():
            _private(name)
            stack.enter_context(patch(name, replacement))
        yield ray


def container_limits() -> tuple[int, int]:
    """The CPUs and bytes of memory that Ray finds here, which heed a container's cgroups."""
    with on_loopback():
        cpus = _private("ray._private.utils.get_num_cpus")()
        return int(cpus), int(_private("ray._common.utils.get_system_memory")())


def local_options(folder: str, memory: int) -> dict[str, Any]:
    """The private arguments of `ray.init` for a Ray that keeps its files in `folder`."""
    return {"_memory": memory, "_temp_dir": folder, "_system_config": _LOCAL_SETTINGS}


def cluster_of(process: psutil.Process) -> str | None:
    """The address of the cluster of which this process is a node, if it is one."""
    words = process.cmdline() if process.name() == "raylet" else []
    return next((word.partition("=")[2] for word in words if "--gcs-address=" in word[:14]), None)


def is_submitted_job() -> bool:
    return all(name in os.environ for name in CLUSTER_VARIABLES)


def is_removed_after_job(path: Path) -> bool:
    """Whether the path is in Ray's copy of a submitted job's working folder."""
    return "/runtime_resources/working_dir_files/" in str(path.resolve())
