"""Detects a debugger, so that time spent in one is not counted as a robot's timeout."""

import math
import sys
from functools import cache

from trickwise.robots.runtime.audit_hooks import listen
from trickwise.robots.runtime.pauses import running_time

_last_stop = -math.inf


def is_attached() -> bool:
    """Whether pdb, or an editor's debugger, is following this process now."""
    bdb, pydevd = sys.modules.get("bdb"), sys.modules.get("pydevd")
    monitoring = getattr(sys, "monitoring", None)
    return bool(
        (bdb and isinstance(getattr(sys.gettrace(), "__self__", None), bdb.Bdb))
        or (pydevd and pydevd.get_global_debugger())
        or (monitoring and monitoring.get_tool(monitoring.DEBUGGER_ID))
    )


def was_used_within(seconds: float) -> bool:
    return is_attached() or running_time() - _last_stop <= seconds


@cache
def watch_for_stops() -> None:
    """Note each stop in a debugger as it happens, since pdb detaches on `continue`."""
    for event in ("builtins.breakpoint", "sys.settrace"):
        listen(event, _note_stop)


def _note_stop(*_: object) -> None:
    global _last_stop
    _last_stop = running_time()
