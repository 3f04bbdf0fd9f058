"""The move clock, for robots that wait on another program and so must watch it themselves."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from trickwise.robots.runtime.pauses import running_time


class Notice(NamedTuple):
    """A child's message to the parent that times it: the move clock has stopped, or started."""

    is_stopped: bool
    extra: float = 0
    """Further seconds to wait for this move, whose limit the child will enforce itself."""


move_time = 600.0
"""The seconds allowed for a move."""
notify: Callable[[Notice], object] | None = None
"""Set where a parent process keeps the time."""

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
    if notify:
        notify(Notice(True))
    try:
        yield
    finally:
        _is_stopped = False
        _stops.append((start, running_time()))
        if notify:
            notify(Notice(False))


def allow(seconds: float) -> None:
    """Have a parent wait this much longer for the move, so that we can say why it is late."""
    if notify:
        notify(Notice(_is_stopped, seconds))


def stopped_within(seconds: float) -> float:
    """For how much of the last `seconds` the clock stood still."""
    since = running_time() - seconds
    return sum(end - max(start, since) for start, end in _stops if end > since)
