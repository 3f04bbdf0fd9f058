"""Plays in the caller's own process, for debuggers. A crash or a hang takes the process with it."""

from trickwise.robots.loading.importer import imported_places
from trickwise.robots.runtime.pauses import running_time
from trickwise.tournament.engine.job import Job
from trickwise.tournament.workers.loaded_robots import DISTURBED, Doubt, LoadedRobots
from trickwise.tournament.workers.shared_process import SharingWorker
from trickwise.tournament.workers.side_effects import needs_own_process, undoing_side_effects


class InProcess(SharingWorker):
    runs_robots_here = True

    def chargeable(self, job: Job) -> list[bool]:
        """As the base class, allowing for users' robots that earlier runs left in this process."""
        chargeable = super().chargeable(job)
        # Confirming a fault would start an outside program twice, which costs too much.
        if any(part.starts_program for each in job.entrants for part in each.parts):
            return chargeable
        return [
            is_alone and not (each.code and imported_places() - {b.place for b in each.code})
            for each, is_alone in zip(job.entrants, chargeable, strict=True)
        ]

    def seat_together(self, job: Job) -> bool:
        self._snapshots = [snapshot for entrant in job.everyone for snapshot in entrant.code]
        if self._has_side_effects():
            return False
        self._robots = LoadedRobots(self.sheet)
        with undoing_side_effects(self._snapshots, self.output):
            can_share = self._robots.seat_pairing(self.settings, job, self.chargeable(job))
        return can_share and not self._has_side_effects()

    def play_together(self, job: Job, deadline: float) -> Doubt | None:
        with undoing_side_effects(self._snapshots, self.output):
            doubt = self._robots.play(job.shard.last, deadline - running_time(), self.is_seeded)
        return DISTURBED if self._has_side_effects() else doubt

    def discard_process(self) -> bool:
        return False

    def _has_side_effects(self) -> bool:
        return any(snapshot.place in needs_own_process for snapshot in self._snapshots)
