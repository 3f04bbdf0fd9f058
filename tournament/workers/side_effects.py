"""Undoes what robots' code leaves behind when it runs in the caller's own process."""

import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from trickwise.robots.loading.importer import added_to_path
from trickwise.robots.loading.snapshot import Snapshot
from trickwise.robots.runtime import global_random
from trickwise.robots.runtime.surroundings import current_folder
from trickwise.tournament.workers.output import OutputFile

needs_own_process: set[str] = set()
"""The `place` of each snapshot whose code changed the working folder or left a timer."""


@contextmanager
def undoing_side_effects(snapshots: Iterable[Snapshot], output: OutputFile) -> Iterator[None]:
    """Run robots' code, and then undo what would upset the caller's."""
    with output.own_output(), global_random.preserved():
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
                needs_own_process.update(snapshot.place for snapshot in snapshots)
                os.chdir(folder or "/")
