"""Plays in this very process, for debuggers. A crash or a hang takes the process with it."""

from trickwise.robots.loader.importer import imported_places
from trickwise.robots.runtime.pauses import running_time
from trickwise.tournament.engine.job import Job
from trickwise.tournament.process.here import running_here, unruly
from trickwise.tournament.process.host import DISTURBED, Doubt, Host
from trickwise.tournament.workers.sharing import SharingWorker


class InProcess(SharingWorker):
    runs_robots_here = True

    def chargeable(self, job: Job) -> list[bool]:
        """As the base class, allowing for users' robots that earlier runs left in this process."""
        chargeable = super().chargeable(job)
        # That slight doubt is not worth starting an outside program a second time.
        if any(part.starts_program for each in job.entrants for part in each.parts):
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
            can_share = self._host.seat_pairing(self.settings, job, self.chargeable(job))
        return can_share and not self._has_unruly_robot()

    def play_together(self, job: Job, deadline: float) -> Doubt | None:
        with running_here(self._bundles, self.output):
            doubt = self._host.play(job.shard.last, deadline - running_time())
        return DISTURBED if self._has_unruly_robot() else doubt

    def discard_process(self) -> bool:
        return False

    def _has_unruly_robot(self) -> bool:
        return any(bundle.place in unruly for bundle in self._bundles)
