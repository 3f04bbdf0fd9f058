"""The audit: a fresh process must make the moves that are stored for a user's robot.

docs/audit.md says what follows if it does not.
"""

import time
from collections.abc import Callable, Collection, Sequence
from itertools import chain

from msgspec import structs

from trickwise.core.errors import UsageError
from trickwise.core.game import game_named
from trickwise.core.log import log
from trickwise.core.text.words import visible
from trickwise.robots.loading.entrant import Entrant
from trickwise.tournament.config.checked_spec import CheckedSpec
from trickwise.tournament.engine.job import Played, Shard
from trickwise.tournament.running.auditor import Auditor, Boards, Finding, Unauditable
from trickwise.tournament.running.field import Field
from trickwise.tournament.running.ties import has_own_player
from trickwise.tournament.store.manifest import ISOLATED, NOT_NEEDED, PASSED, Manifest
from trickwise.tournament.store.writer import Store
from trickwise.tournament.workers.process_settings import ProcessSettings

SHARE = 0.02
"""The part of a run's time that goes on the audit, after the first boards."""
FIRST_SECONDS, OLD_SECONDS = 0.04, 0.15
"""What a quick robot's first boards get, and its boards from an earlier run."""
FIRST_BOARDS, PATIENCE = 200, 1.0
"""The first look comes when so many boards are in, or after so many seconds."""
MOST_PROCESSES = 4


class Audit:
    def __init__(
        self, checked: CheckedSpec, process_settings: ProcessSettings, meanwhile: Callable[[], None]
    ) -> None:
        self._meanwhile = meanwhile
        self._checked, self._process_settings = checked, process_settings
        self._is_on = checked.spec.audit is not False
        self._auditors: dict[str, Auditor] = {}
        self._pending: dict[str, list[Boards]] = {}
        self._known: set[tuple[str, str, int]] = set()
        """The robot, node and pairing of all first boards that have had their look."""
        self._found: dict[str, str] = {}
        self._store: Store | None = None
        self._began = 0.0

    def check_old_boards(
        self, store: Store, entrants: Sequence[Entrant], bound: Collection[str]
    ) -> None:
        """Refuse to add to a folder whose boards the robots would not play alike today."""
        if store is self._store:
            return
        self._open(store, entrants, store.manifest)
        for name in [name for name in self._auditors if name in bound]:
            matches = [at for at in store.shards if name in store.manifest.pairings[at].names]
            ends = {end(store.shards[at]) for at in matches for end in (min, max)}
            boards = [Boards(shard, "", is_old=True) for shard in sorted(ends)]
            try:
                self._look(name, boards, OLD_SECONDS)
            except UsageError:
                self._store = None
                raise

    def begin(self, store: Store, entrants: Sequence[Entrant], manifest: Manifest) -> None:
        """Begin the store with a manifest, to which what is known of the robots is added."""
        if store is not self._store:
            self._open(store, entrants, manifest)
        audits, guests = dict(manifest.audits), game_named(manifest.game).robots.guests
        for each in entrants:
            is_outside = any(p.module in guests or p.starts_program for p in each.parts)
            if not self._is_on:
                if audits.get(each.name) != ISOLATED:
                    audits.pop(each.name, None)
            elif not _is_auditable(each):
                audits[each.name] = "it plays over a network" if is_outside else NOT_NEEDED
        store.begin(structs.replace(manifest, audits=audits))
        self._earlier = [*chain.from_iterable(store.shards.values())]
        self._planned = store.manifest.pairings
        self._act()
        if len(self._auditors) <= MOST_PROCESSES and store.missing:
            for auditor in self._auditors.values():
                auditor.warm_up()

    def with_what_it_reads(self, entrant: Entrant) -> Entrant:
        """The entrant with every file that it reads here in loading, ready to be copied."""
        if not (auditor := self._auditors.get(entrant.name)) or self._checked.spec.sandbox:
            return entrant
        entrant = auditor.with_what_it_reads()
        if len(self._auditors) > MOST_PROCESSES:
            auditor.close()
        return entrant

    def expect(self, played: Played) -> None:
        """Take note of boards that are about to be stored."""
        self._began = self._began or time.monotonic()
        # A robot in this process could close or take over the files that another thread opens.
        may_use_threads = self._checked.spec.workers != 0
        for section in played.sections:
            for name in self._auditors.keys() & section.names:
                self._pending.setdefault(name, []).append(Boards(section.shard, played.node))
                if may_use_threads and len(self._auditors) <= MOST_PROCESSES:
                    self._auditors[name].load_meanwhile()

    def check_new_boards(self, field: Field, *, is_last: bool) -> bool:
        """Look at whatever is due. Returns False if boards have been taken out of the store."""
        assert self._store
        elapsed, is_few = time.monotonic() - self._began, len(self._auditors) <= MOST_PROCESSES
        if is_last:
            self._meanwhile()
        for name, pending in list(self._pending.items()):
            auditor = self._auditors[name]
            keys = {each: (name, each.node, each.shard.pairing * is_few) for each in pending}
            new = [each for each in pending if keys[each] not in self._known]
            is_enough = elapsed > PATIENCE or sum(e.shard.boards for e in new) >= FIRST_BOARDS
            credit = SHARE * elapsed / len(self._auditors) - auditor.seconds
            if auditor.is_loading and not is_last:
                continue
            if new and (is_last or is_enough):
                due, seconds = new, max(FIRST_SECONDS, credit)
            elif credit > auditor.worthwhile_seconds:
                due, seconds = pending[::-1], credit
            else:
                continue
            stored = [
                each._replace(shard=shard)
                for each in due
                for shard in each.shard.shared_with(self._store.shards.get(each.shard.pairing, ()))
            ]
            if stored:
                del self._pending[name]
                try:
                    self._look(name, stored, seconds)
                    sampled = auditor.sampled if auditor.has_seen_enough else ()
                    self._known.update((name, node, at * is_few) for node, at in sampled)
                except UsageError as error:
                    self._take_back(name, but=self._earlier)
                    self._auditors.pop(name).close()
                    field.refuse(name, error)
                    self._act()
                    return False
        return self._act()

    def close(self) -> None:
        for auditor in self._auditors.values():
            auditor.close()

    def _open(self, store: Store, entrants: Sequence[Entrant], manifest: Manifest) -> None:
        self.close()
        checked = self._checked._replace(entrants=entrants)
        self._store, self._found = store, {}
        self._with_own_player = {each.name for each in entrants if has_own_player(each)}
        self._auditors = {
            each.name: Auditor(each, checked, manifest, store, self._process_settings)
            for each in entrants
            if self._is_on and _is_auditable(each)
            if manifest.audits.get(each.name, PASSED) in (PASSED, ISOLATED)
        }

    def _look(self, name: str, boards: Sequence[Boards], seconds: float) -> None:
        auditor = self._auditors[name]
        try:
            finding = auditor.look(boards, seconds)
        except Unauditable as cause:
            self._found[name] = str(cause)
            self._auditors.pop(name).close()
            return
        finally:
            if len(self._auditors) > MOST_PROCESSES:
                auditor.close()
        if finding and not auditor.is_isolated:
            _say_isolated(name, finding)
        self._found[name] = ISOLATED if finding else self._found.get(name, PASSED)

    def _act(self) -> bool:
        """Store what has been found. Returns False if some robot's boards must be played again."""
        assert self._store
        store, found, self._found = self._store, self._found, {}
        remembering = [name for name, outcome in found.items() if outcome == ISOLATED]
        isolated = [name for name in remembering if not self._auditors[name].is_isolated]
        for name in isolated:
            self._take_back(name)
        for name in remembering:
            self._auditors[name].remembers = True
        audits = dict(store.manifest.audits)
        doubted = [
            name
            for name, outcome in found.items()
            if name in self._with_own_player and name in store.manifest.skipping
            if outcome != PASSED == audits.get(name, PASSED)
        ]
        for name in doubted:  # Its ties were not certain after all.
            self._take_back(name)
        audits |= {name: each for name, each in found.items() if audits.get(name) != ISOLATED}
        if audits != store.manifest.audits:
            store.revise(structs.replace(store.manifest, audits=audits))
        return not (isolated or doubted)

    def _take_back(self, name: str, but: Sequence[Shard] = ()) -> None:
        assert self._store
        store = self._store
        self._pending.pop(name, None)
        store.discard([at for at in store.shards if name in store.manifest.pairings[at].names], but)
        self._earlier = [each for each in self._earlier if each.pairing in store.shards]
        if store.manifest.sprt:  # Those boards may have stopped the test.
            store.revise(structs.replace(store.manifest, pairings=self._planned))


def _is_auditable(entrant: Entrant) -> bool:
    is_networked = any(
        part.starts_program and not (part.command or part.code) for part in entrant.parts
    )
    return bool(entrant.code or entrant.has_program) and not (is_networked or entrant.load_error)


def _say_isolated(name: str, finding: Finding) -> None:
    log.warning(
        "%s plays otherwise when it is shown one seat alone. On board %d it chose %s in company, "
        "and %s alone. It may remember other seats' cards, or depend on what else runs in its "
        "process. So it plays isolated, from the first board, which is slower.",
        visible(name),
        finding.case.stored.board,
        finding.difference.was,
        finding.difference.now,
    )
