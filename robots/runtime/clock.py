"""The move clock, for robots that wait on another program and so must watch it themselves."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from trickwise.robots.runtime.parent import parent_process
from trickwise.robots.runtime.pauses import running_time

UNTIMED = 600.0
"""The seconds that a move may take where no limit has been set."""


class WatchesClock:
    """A robot that needs to know the move limit. Whoever seats it sets `_move_time`."""

    _move_time = UNTIMED


class Notice(NamedTuple):
    """A child's message to the parent that times it: the move clock has stopped, or started."""

    is_stopped: bool
    extra: float = 0
    """Further seconds to wait for this move, whose limit the child will enforce itself."""


_stops: deque[tuple[float, float]] = deque(maxlen=1000)
_is_stopped = False


@contextmanager
def stopped() -> Iterator[None]:
    """Stop the move clock, for work such as a program's start-up."""
    global _is_stopped
    if _is_stopped:
        yield
        return
    _is_stopped, start = True, running_time()
    _tell_parent()
    try:
        yield
    finally:
        _is_stopped = False
        _stops.append((start, running_time()))
        _tell_parent()


def allow(seconds: float) -> None:
    """Have a parent wait this much longer for the move, so the child can diagnose the delay."""
    _tell_parent(seconds)


def stopped_within(seconds: float) -> float:
    """How long the move clock was stopped during the last `seconds`."""
    since = running_time() - seconds
    return sum(end - max(start, since) for start, end in _stops if end > since)


def _tell_parent(extra_seconds: float = 0) -> None:
    if parent := parent_process():
        parent.send("notice", Notice(_is_stopped, extra_seconds))
