"""Plays in this very process, for debuggers. A crash or a hang takes the process with it."""

import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from trickwise.robots.bundle import Bundle
from trickwise.robots.importer import added_to_path, imported_places
from trickwise.robots.pauses import running_time
from trickwise.tournament.capture import Capture
from trickwise.tournament.host import DISTURBED, Doubt, Host, working_folder
from trickwise.tournament.shard import Job
from trickwise.tournament.sharing import SharingWorker

_unruly: set[str] = set()
"""The `place` of each bundle that was running when the folder changed or a timer was left."""


@contextmanager
def running_here(bundles: Iterable[Bundle], output: Capture) -> Iterator[None]:
    """Run robots' code, and then undo what would upset the caller's."""
    with output.own_output():
        folder, timer = working_folder(), signal.getitimer(signal.ITIMER_REAL)
        path = set(sys.path)
        try:
            yield
        finally:
            added_to_path.update(set(sys.path) - path)
            has_new_timer = any(signal.getitimer(signal.ITIMER_REAL)) and not any(timer)
            if has_new_timer:
                signal.setitimer(signal.ITIMER_REAL, 0)
            if has_new_timer or working_folder() != folder:
                _unruly.update(bundle.place for bundle in bundles)
                os.chdir(folder or "/")


class InProcess(SharingWorker):
    runs_robots_here = True

    def chargeable(self, job: Job) -> list[bool]:
        """This process may also hold users' robots from earlier runs."""
        chargeable = super().chargeable(job)
        # That slight doubt is not worth starting an outside program a second time.
        if any("command" in part.parameters for each in job.entrants for part in each.parts):
            return chargeable
        return [
            is_alone and not (each.bundles and imported_places() - {b.place for b in each.bundles})
            for each, is_alone in zip(job.entrants, chargeable, strict=True)
        ]

    def seat_together(self, job: Job) -> bool:
        self._bundles = [bundle for entrant in job.everyone for bundle in entrant.bundles]
        if self._has_unruly_robot():
            return False
        self._host = Host(self.sheet)
        with running_here(self._bundles, self.output):
            can_share = self._host.seat_pairing(self.conditions, job, self.chargeable(job))
        return can_share and not self._has_unruly_robot()

    def play_together(self, job: Job, deadline: float) -> Doubt | None:
        with running_here(self._bundles, self.output):
            doubt = self._host.play(job.shard.last, deadline - running_time())
        return DISTURBED if self._has_unruly_robot() else doubt

    def discard_process(self) -> bool:
        return False

    def _has_unruly_robot(self) -> bool:
        return any(bundle.place in _unruly for bundle in self._bundles)
