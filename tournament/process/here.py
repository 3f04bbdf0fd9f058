"""Running robots' code in this very process, and undoing what it leaves behind."""

import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from trickwise.robots.loader.importer import added_to_path
from trickwise.robots.lookup.bundle import Bundle
from trickwise.tournament.process.output import OutputFile

unruly: set[str] = set()
"""The `place` of each bundle that was running when the folder changed or a timer was left."""


def current_folder() -> str | None:
    with suppress(OSError):  # A robot may have removed it.
        return os.getcwd()  # noqa: PTH109
    return None


@contextmanager
def running_here(bundles: Iterable[Bundle], output: OutputFile) -> Iterator[None]:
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
                unruly.update(bundle.place for bundle in bundles)
                os.chdir(folder or "/")
