"""The robots of a running tournament: who is set aside, who is kept apart, and what each reads."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa
from msgspec import structs

from trickwise.core.errors import TrickwiseError
from trickwise.core.log import log
from trickwise.core.text.words import visible
from trickwise.robots.lookup.entrant import Needs
from trickwise.tournament.config.checked_spec import CheckedSpec, can_do_without
from trickwise.tournament.engine.job import CHANGING, Job, LoadFailure, Played, Reading, Shard
from trickwise.tournament.entrants import broken
from trickwise.tournament.entrants.identity import MAY_HAVE_CHANGED, with_readings
from trickwise.tournament.store.arrow import may_hold_faults
from trickwise.tournament.store.manifest import Pairing, RobotRecord
from trickwise.tournament.store.writer import Store


class Field:
    def __init__(self, checked: CheckedSpec, store: Store) -> None:
        self.checked, self._store = checked, store
        self._entrants = {entrant.name: entrant for entrant in checked.entrants}
        self._suspects: set[str] = set()
        """Robots that have been at a table with an early fault."""
        self._has_separated = False
        stored = [file.path for files in store.files.values() for file in files]
        self._last_stored = max((path.stat().st_mtime for path in stored), default=math.inf)
        for name, reason in store.manifest.set_aside.items():
            _say_set_aside(name, reason)

    def is_on(self, shard: Shard) -> bool:
        return self._store.manifest.is_on(self._store.manifest.pairings[shard.pairing])

    def batch_size(self, pairing: Pairing) -> int:
        present = [self._entrants[name] for name in pairing.names if name in self._entrants]
        return Job(Shard(0, 1, 0), present, {}).batch_size

    def needs_for(self, shard: Shard) -> Needs:
        names = self._store.manifest.pairings[shard.pairing].names
        return Job(shard, [self._entrants[name] for name in names], {}).needs

    def job_for(self, shard: Shard) -> Job:
        pairing, deals = self._store.manifest.pairings[shard.pairing], self.checked.deals
        entrants = [self._entrants[name] for name in pairing.names]
        return Job(shard, entrants, deals.functions, deals.given_for(shard), (), pairing.is_apart)

    def note(self, played: Played) -> None:
        """Put what a worker has learned about the robots in the manifest, ahead of their boards."""
        manifest = revised = self._store.manifest
        pairing = manifest.pairings[played.shard.pairing]
        if played.is_apart and not pairing.is_apart:
            pairings = list(manifest.pairings)
            pairings[played.shard.pairing] = structs.replace(pairing, is_apart=True)
            revised = structs.replace(revised, pairings=pairings)
            if not self._has_separated:
                self._has_separated = True
                log.warning(
                    "%s and %s may disturb each other in one process. Such robots get one each, "
                    "which is slower.",
                    *pairing.names,
                )
        if any(any(reading) for readings in played.readings for reading in readings):
            robots = dict(zip(pairing.names, played.readings, strict=False))
            functions = dict(zip(self.checked.deals.functions, played.readings[2:], strict=True))
            revised = structs.replace(
                revised,
                robots=[self._having_read(each, robots) for each in manifest.robots],
                deal_functions=[
                    self._having_read(each, functions) for each in manifest.deal_functions
                ],
            )
        if revised is not manifest and revised != manifest:
            self._store.revise(revised)

    def judge_first_boards(self, played: Played) -> None:
        """Set aside any robot that this newly stored shard shows to be broken."""
        pairing = self._store.manifest.pairings[played.shard.pairing]
        if played.shard.first < pairing.first + broken.BOARDS:
            if may_hold_faults(pa.ipc.open_file(played.arrow).schema):
                self._suspects.update(pairing.names)
            self._judge(name for name in pairing.names if name in self._suspects)

    def set_aside_unloadable(self, failure: LoadFailure) -> None:
        if failure.robot not in self._store.manifest.set_aside:
            if not self._can_do_without(failure.robot):
                raise failure.error from None
            self._set_aside(failure.robot, str(failure))

    def _judge(self, names: Iterable[str]) -> None:
        store = self._store
        for name in names:
            if found := broken.failure_of(store, name, store.files):
                failure, fault = found
                if not self._can_do_without(name):
                    raise TrickwiseError(f"{failure}, so the run has stopped. {fault}")
                store.discard(at for at in store.files if name in store.manifest.pairings[at].names)
                self._set_aside(name, f"{failure}. {fault}")

    def _can_do_without(self, name: str) -> bool:
        spec, entrants, _ = self.checked
        return can_do_without(spec, entrants, {name, *self._store.manifest.set_aside})

    def _set_aside(self, name: str, reason: str) -> None:
        manifest = self._store.manifest
        self._store.revise(structs.replace(manifest, set_aside=manifest.set_aside | {name: reason}))
        _say_set_aside(name, reason)
        self._judge(sorted(self._suspects))  # Its own faults may have hidden another's.

    def _having_read(self, was: RobotRecord, read: dict[str, Sequence[Reading]]) -> RobotRecord:
        if was.name not in read:
            return was
        now = with_readings(was, read[was.name])
        entrant = self._entrants.get(was.name) or self.checked.deals.functions[was.name]
        for part, old, new in zip(entrant.parts, was.fingerprints, now.fingerprints, strict=False):
            for file, digest in (new.loaded or {}).items() - (old.loaded or {}).items():
                path = Path(part.bundle.root if part.bundle else "", file)
                if digest == CHANGING:
                    log.warning("%s has changed while %s plays, which reads it.", file, was.name)
                elif path.is_file() and path.stat().st_ctime > self._last_stored:
                    doubt = f"it reads {file}, which is newer than the stored boards"
                    log.warning(MAY_HAVE_CHANGED, was.name, doubt)
        return now


def _say_set_aside(name: str, reason: str) -> None:
    log.warning("%s is set aside: %s", name, visible(reason, keep="\n"))
