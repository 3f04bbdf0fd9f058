"""The robots of a running tournament: who is set aside, who is kept apart, and what each reads."""

import logging
from collections.abc import Sequence

from msgspec import structs

from trickwise.core.errors import TrickwiseError
from trickwise.core.text import visible
from trickwise.tournament import probation
from trickwise.tournament.entry import Entry, can_do_without
from trickwise.tournament.identity import with_readings
from trickwise.tournament.manifest import Pairing, RobotRecord
from trickwise.tournament.shard import CHANGING, Job, LoadFailure, Played, Reading, Shard
from trickwise.tournament.store import Store

log = logging.getLogger("trickwise")


class Field:
    def __init__(self, entry: Entry, store: Store, bound: set[str]) -> None:
        """`bound` are the robots that had stored boards when the run began."""
        self.entry, self._store, self._bound = entry, store, bound
        self._entrants = {entrant.name: entrant for entrant in entry.entrants}
        self._first_boards: dict[str, list[Shard]] = {}
        self._judged_in = 0
        """How many pairings there were when `_first_boards` were chosen."""
        self._has_separated = False
        for name, reason in store.manifest.set_aside.items():
            _say_set_aside(name, reason)

    def is_on(self, shard: Shard) -> bool:
        return self._store.manifest.is_on(self._store.manifest.pairings[shard.pairing])

    def batch_size(self, pairing: Pairing) -> int:
        present = [self._entrants[name] for name in pairing.names if name in self._entrants]
        return Job(Shard(0, 1, 0), present, {}).batch_size

    def job_for(self, shard: Shard) -> Job:
        pairing, dealing = self._store.manifest.pairings[shard.pairing], self.entry.dealing
        entrants = [self._entrants[name] for name in pairing.names]
        return Job(shard, entrants, dealing.aides, dealing.given_for(shard), (), pairing.is_apart)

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
            aides = dict(zip(self.entry.dealing.aides, played.readings[2:], strict=True))
            revised = structs.replace(
                revised,
                robots=[self._having_read(each, robots) for each in manifest.robots],
                aides=[self._having_read(each, aides) for each in manifest.aides],
            )
        if revised is not manifest and revised != manifest:
            self._store.revise(revised)

    def judge_first_boards(self, shard: Shard) -> None:
        """Set aside any robot that this newly stored shard shows to be broken."""
        pairing = self._store.manifest.pairings[shard.pairing]
        if shard.first < pairing.first + probation.BOARDS:
            if self._judged_in != len(self._store.manifest.pairings):  # A stage has begun.
                self._choose_first_boards()
            for name in pairing.names:
                if any(each.pairing == shard.pairing for each in self._first_boards.get(name, ())):
                    self._judge(name)

    def set_aside_unloadable(self, failure: LoadFailure) -> None:
        if failure.robot not in self._store.manifest.set_aside:
            if not self._can_do_without(failure.robot):
                raise failure.error from None
            self._set_aside(failure.robot, str(failure))

    def _choose_first_boards(self) -> None:
        manifest = self._store.manifest
        self._first_boards = probation.first_boards(manifest)
        self._judged_in = len(manifest.pairings)

    def _judge(self, name: str) -> None:
        store, boards = self._store, self._first_boards.get(name, [])
        if name in self._bound or not (fault := probation.failure_of(store, name, boards)):
            return
        failure = f"{name} failed on all of its first {probation.BOARDS} boards"
        if not self._can_do_without(name):
            raise TrickwiseError(f"{failure}, so the run has stopped. {fault}")
        store.discard(at for at in store.files if name in store.manifest.pairings[at].names)
        self._set_aside(name, f"{failure}. {fault}")

    def _can_do_without(self, name: str) -> bool:
        spec, entrants, _ = self.entry
        return can_do_without(spec, entrants, {name, *self._store.manifest.set_aside})

    def _set_aside(self, name: str, reason: str) -> None:
        manifest = self._store.manifest
        self._store.revise(structs.replace(manifest, set_aside=manifest.set_aside | {name: reason}))
        _say_set_aside(name, reason)
        self._choose_first_boards()
        for other in list(self._first_boards):  # Its opponents are now judged on other boards.
            self._judge(other)

    def _having_read(self, was: RobotRecord, read: dict[str, Sequence[Reading]]) -> RobotRecord:
        if was.name not in read:
            return was
        now = with_readings(was, read[was.name])
        for old, new in zip(was.fingerprints, now.fingerprints, strict=True):
            for file, digest in (new.loaded or {}).items() - (old.loaded or {}).items():
                if digest == CHANGING:
                    log.warning("%s has changed while %s plays, which reads it.", file, was.name)
                elif was.name in self._bound and old.loaded is not None:
                    log.warning("%s reads %s, unlike on its earlier boards.", was.name, file)
        return now


def _say_set_aside(name: str, reason: str) -> None:
    log.warning("%s is set aside: %s", name, visible(reason, keep="\n"))
