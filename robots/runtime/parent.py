"""The parent that watches this process, if this one was started only to run robots."""

from collections.abc import Callable
from typing import NamedTuple


class Parent(NamedTuple):
    send: Callable[[str, object], None]
    """Sends the parent a message of some kind."""
    read_log: int
    """The descriptor of the file that lists what robots read, or -1."""
    python: str | None
    """The interpreter that a robot named, if this process runs on that."""


_parent: Parent | None = None


def attach_to(parent: Parent) -> None:
    global _parent
    _parent = parent


def parent_process() -> Parent | None:
    return _parent
