"""Undoes what robots' code leaves behind when it runs in the caller's own process."""

import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from trickwise.robots.loading.bundle import Bundle
from trickwise.robots.loading.importer import added_to_path
from trickwise.tournament.workers.output import OutputFile

needs_own_process: set[str] = set()
"""The `place` of each bundle whose code changed the working folder or left a timer."""


def current_folder() -> str | None:
    with suppress(OSError):  # A robot may have removed it.
        return os.getcwd()  # noqa: PTH109
    return None


@contextmanager
def undoing_side_effects(bundles: Iterable[Bundle], output: OutputFile) -> Iterator[None]:
    """Run robots' code, and then undo what would upset the caller's."""
    with output.own_output():
        folder, timer = current_folder(), signal.getitimer(signal.ITIMER_REAL)
        path = set(sys.path)
        try:
            yield
        finally:
            added_to_path.update(set(sys.path) - path)
            has_new_timer = any(signal.getitimer(signal.ITIMER_REAL)) and not any(timer)
            if has_new_timer:
                signal.setitimer(signal.ITIMER_REAL, 0)
            if has_new_timer or current_folder() != folder:
                needs_own_process.update(bundle.place for bundle in bundles)
                os.chdir(folder or "/")
