"""The robots of a running tournament: who is set aside, who is kept apart, and what each reads."""

from collections.abc import Iterable
from pathlib import Path

from msgspec import structs

from trickwise.core.errors import TrickwiseError
from trickwise.core.log import log
from trickwise.core.text.words import visible
from trickwise.robots.loading.entrant import Entrant
from trickwise.tournament.config.checked_spec import CheckedSpec, can_do_without
from trickwise.tournament.engine.job import (
    CHANGING,
    WRITTEN,
    Job,
    LoadFailure,
    Played,
    Readings,
    Section,
    Shard,
)
from trickwise.tournament.running import broken_robots, ties
from trickwise.tournament.store.fingerprints import MAY_HAVE_CHANGED, with_outputs, with_readings
from trickwise.tournament.store.manifest import ISOLATED, PASSED, RobotRecord
from trickwise.tournament.store.writer import Store


class Field:
    def __init__(self, checked: CheckedSpec, store: Store) -> None:
        self.checked, self._store = checked, store
        self._entrants = {entrant.name: entrant for entrant in checked.entrants}
        self._suspects: set[str] = set()
        """Robots that have been at a table with an early fault."""
        self._has_separated = False
        self._earlier = list(store.shards)
        """The pairings that had boards when this run began."""
        for name, reason in store.manifest.set_aside.items():
            _say_set_aside(name, reason)

    @property
    def absences(self) -> int:
        return len(self._store.manifest.set_aside)

    def is_on(self, shard: Shard) -> bool:
        return self._store.manifest.is_on(self._store.manifest.pairings[shard.pairing])

    def job_for(self, shard: Shard, seconds: float) -> Job:
        pairing, deals = self._store.manifest.pairings[shard.pairing], self.checked.deals
        entrants, given = self.entrants_of(shard), deals.given_for(shard)
        job = Job(shard, entrants, deals.functions, given, (), pairing.is_apart, seconds)
        if self.checked.spec.skip_ties and not self.obstacle_to_skipping(shard.pairing):
            audited = ties.AUDITED_BOARDS * ties.has_own_player(job.entrants[0])
            job = job._replace(skips_from=pairing.first + audited)
        return job._replace(solved=deals.solved_among(given), is_isolated=self.is_isolated(shard))

    def pairings_on(self) -> list[int]:
        manifest = self._store.manifest
        return [at for at, each in enumerate(manifest.pairings) if manifest.is_on(each)]

    def note_skipping(self) -> None:
        manifest = self._store.manifest
        able = (at for at in self.pairings_on() if not self.obstacle_to_skipping(at))
        names = {*manifest.skipping, *(n for at in able for n in manifest.pairings[at].names)}
        if names - {*manifest.skipping}:
            self._store.revise(structs.replace(manifest, skipping=sorted(names)))

    def can_skip_ties(self) -> bool:
        return not all(map(self.obstacle_to_skipping, self.pairings_on()))

    def obstacle_to_skipping(self, pairing: int) -> str | None:
        manifest = self._store.manifest
        names, is_audited = manifest.pairings[pairing].names, self.checked.spec.audit is not False
        # The audit takes its boards back if it goes on to doubt a robot.
        trusted = [n for n in names if is_audited and manifest.audits.get(n, PASSED) == PASSED]
        return ties.obstacle([self._entrants[name] for name in names], manifest.settings, trusted)

    def is_isolated(self, shard: Shard) -> bool:
        manifest = self._store.manifest
        audits = map(manifest.audits.get, manifest.pairings[shard.pairing].names)
        return manifest.isolate or ISOLATED in audits

    def has_earlier_boards(self, name: str) -> bool:
        return any(name in self._store.manifest.pairings[at].names for at in self._earlier)

    def entrants_of(self, shard: Shard) -> list[Entrant]:
        return [self._entrants[name] for name in self._store.manifest.pairings[shard.pairing].names]

    def note(self, played: Played) -> None:
        """Put what a worker has learned about the robots in the manifest, ahead of their boards."""
        manifest = revised = self._store.manifest
        if apart := [at for at in played.apart if not manifest.pairings[at].is_apart]:
            pairings = list(manifest.pairings)
            for at in apart:
                pairings[at] = structs.replace(pairings[at], is_apart=True)
            revised = structs.replace(revised, pairings=pairings)
            if not self._has_separated:
                self._has_separated = True
                log.warning(
                    "%s and %s may disturb each other in one process. Such robots get one each, "
                    "which is slower.",
                    *pairings[apart[0]].names,
                )
        if played.readings or played.function_readings:
            revised = structs.replace(
                revised,
                robots=[self._with_readings(each, played.readings) for each in manifest.robots],
                deal_functions=[
                    self._with_readings(each, played.function_readings)
                    for each in manifest.deal_functions
                ],
            )
        if revised is not manifest and revised != manifest:
            self._store.revise(revised)

    def note_outputs(self) -> None:
        """Take out of the robots' fingerprints the files that they seem to write."""
        manifest = self._store.manifest
        robots = [
            with_outputs(each, self._entrants[each.name]) if each.name in self._entrants else each
            for each in manifest.robots
        ]
        if robots != manifest.robots:
            self._store.revise(structs.replace(manifest, robots=robots))

    def judge_first_boards(self, sections: Iterable[Section]) -> None:
        """Set aside any robot that these newly stored shards show to be broken."""
        pairings = self._store.manifest.pairings
        early = [
            each
            for each in sections
            if each.shard.first < pairings[each.shard.pairing].first + broken_robots.BOARDS
        ]
        self._suspects.update(name for each in early if each.faults for name in each.names)
        self._judge(sorted(self._suspects & {name for each in early for name in each.names}))

    def refuse(self, name: str, error: TrickwiseError) -> None:
        """Stop the run or, if the robot is a stranger's and can be spared, set it aside."""
        if not (self._store.manifest.sandbox and self._can_do_without(name)):
            raise error
        self._set_aside(name, str(error))

    def set_aside_unloadable(self, failure: LoadFailure) -> None:
        if failure.robot not in self._store.manifest.set_aside:
            if not self._can_do_without(failure.robot):
                raise failure.error from None
            self._set_aside(failure.robot, str(failure))

    def _judge(self, names: Iterable[str]) -> None:
        store = self._store
        for name in names:
            if found := broken_robots.failure_of(store, name, store.shards):
                failure, fault = found
                if not self._can_do_without(name):
                    raise TrickwiseError(f"{failure}, so the run has stopped. {fault}")
                store.discard(
                    at for at in store.shards if name in store.manifest.pairings[at].names
                )
                self._set_aside(name, f"{failure}. {fault}")

    def _can_do_without(self, name: str) -> bool:
        spec, entrants, _ = self.checked
        return can_do_without(spec, entrants, {name, *self._store.manifest.set_aside})

    def _set_aside(self, name: str, reason: str) -> None:
        manifest = self._store.manifest
        self._store.revise(structs.replace(manifest, set_aside=manifest.set_aside | {name: reason}))
        _say_set_aside(name, reason)
        self._judge(sorted(self._suspects))  # This robot's faults may have hidden another's.

    def _with_readings(self, was: RobotRecord, read: Readings) -> RobotRecord:
        if was.name not in read:
            return was
        now = with_readings(was, read[was.name])
        entrant = self._entrants.get(was.name) or self.checked.deals.functions[was.name]
        for part, old, new in zip(entrant.parts, was.fingerprints, now.fingerprints, strict=False):
            for file, digest in new.loaded.items() - old.loaded.items():
                path = Path(part.code.root if part.code else "", file)
                if digest == CHANGING:
                    log.warning("%s has changed while %s plays, which reads it.", file, was.name)
                elif (
                    digest != WRITTEN and self.has_earlier_boards(was.name) and self._is_newer(path)
                ):
                    doubt = f"it reads {file}, which is newer than the stored boards"
                    log.warning(MAY_HAVE_CHANGED, was.name, doubt)
        return now

    def _is_newer(self, path: Path) -> bool:
        return path.is_file() and path.stat().st_ctime > self._store.last_stored


def _say_set_aside(name: str, reason: str) -> None:
    log.warning("%s is set aside: %s", name, visible(reason, keep="\n"))
