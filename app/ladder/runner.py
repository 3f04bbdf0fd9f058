"""Plays a ladder round by round, with the pools and the store of any tournament."""

import math
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.game import DEFAULT_GAME
from trickwise.core.log import log, only_new_warnings
from trickwise.core.text.words import counted, visible
from trickwise.ladder.entry_check import failure_of, process_settings, stored_entrant
from trickwise.ladder.index import FAILED, GOOD, HOUSE, RESULTS, WAITING, Version
from trickwise.ladder.ladder import Ladder
from trickwise.ladder.match_totals import RoundStoring, close_matches
from trickwise.ladder.matchmaking import Match, choose_matches
from trickwise.ladder.standings import Standings
from trickwise.robots.loading.entrant import Entrant, Needs
from trickwise.robots.loading.snapshot import current_digest
from trickwise.tournament.config.checked_spec import CheckedSpec
from trickwise.tournament.config.deals import Deals
from trickwise.tournament.config.spec import Spec
from trickwise.tournament.engine.job import CHANGING, WRITTEN, LoadFailure, Section
from trickwise.tournament.pools.local import LocalPool, local_worker
from trickwise.tournament.pools.ray.connection import RayConnection
from trickwise.tournament.pools.ray.pool import RayPool
from trickwise.tournament.running.dispatch import play_missing
from trickwise.tournament.running.field import Field
from trickwise.tournament.store.fingerprints import record_of
from trickwise.tournament.store.manifest import Pairing, RobotRecord
from trickwise.tournament.store.writer import Store
from trickwise.tournament.workers.sandbox.bubblewrap import NoSandbox

ROUND_SECONDS = 5.0
"""What a round is planned to take. It is cut short at three times that."""
MOST_MATCHES = 32
CHECKS_AT_ONCE = 3
BOARD_SECONDS, SANDBOXED_BOARD_SECONDS = 2e-5, 2e-3
"""What a robot's side of a board costs, besides its thinking."""
LAST_BOARD = 2**31 - 1


class _Field(Field):
    """On a ladder faults are only forfeits, so that no board is ever thrown away."""

    def judge_first_boards(self, sections: Iterable[Section]) -> None:
        pass

    def set_aside_unloadable(self, failure: LoadFailure) -> None:
        manifest = self._store.manifest
        failed = manifest.set_aside | {failure.robot: str(failure)}
        self._store.revise(structs.replace(manifest, set_aside=failed))


class Runner:
    def __init__(self, ladder: Ladder, store: Store, ray: RayConnection | None) -> None:
        self._ladder, self._index, self._store, self._ray = ladder, ladder.index, store, ray
        self._entrants: dict[int, Entrant] = {}
        self._checks: dict[Version, Future[None]] = {}
        self.checkers = ThreadPoolExecutor(CHECKS_AT_ONCE)

    def run(self, boards: int | None = None, *, until_settled: bool = False) -> None:
        """Play `boards` more boards, or indefinitely, resting whenever the order is settled."""
        goal, is_resting = self._store.boards + (boards or math.inf), False
        rested_on = None
        while self._store.boards < goal:
            self._start_checks()
            if (current := self._index.current()) != rested_on:
                if self._play_round(min(goal - self._store.boards, LAST_BOARD), bool(boards)):
                    rested_on, is_resting = None, False
                    continue
                rested_on = current
            may_stop = (boards or until_settled) and not self._checks
            if may_stop and self._index.current() == rested_on:
                has_rivals = len(current) > 1
                log.info("The order is settled." if has_rivals else "There is nobody to play.")
                return
            if not (is_resting or self._checks):
                log.info("The order is settled. Resting until there is a new entry.")
                is_resting = True
            time.sleep(0.5)

    def _start_checks(self) -> None:
        for version, check in list(self._checks.items()):
            if check.done():
                self._checks.pop(version).result()
        busy = {version.entrant for version in self._checks}
        for version in self._index.versions("state = ?", WAITING):
            if version.entrant not in busy:  # One check at a time for each entrant.
                busy.add(version.entrant)
                self._checks[version] = self.checkers.submit(self._check, version)

    def _check(self, version: Version) -> None:
        terms, files = self._ladder.terms, self._index.files_of(version)
        failure = failure_of(terms, files, version.reference, is_sandboxed=True)
        self._index.set_state(version, FAILED if failure else GOOD, failure or "")

    def _play_round(self, most_boards: float, must_play: bool) -> bool:
        """Returns whether there was anything to do."""
        standings = Standings(self._index)
        if not (matches := self._chosen(standings, int(most_boards), must_play)):
            return False
        versions = [standings.versions[at] for at in sorted({at for m in matches for at in m[:2]})]
        if not all(map(self._is_ready, versions)):
            return True
        before, first = self._store.boards, len(self._store.manifest.pairings)
        known = standings.versions
        self._begin(versions, [(known[m.one], known[m.other], m.boards) for m in matches])
        storing = RoundStoring(self._store, first, 3 * ROUND_SECONDS)
        try:
            with only_new_warnings():
                self._play(versions, storing)
        finally:
            close_matches(self._store, self._index, storing)
        for version in versions:
            if failure := self._store.manifest.set_aside.get(version.robot):
                self._suspend(version, failure)
        played = counted(self._store.boards - before, "board")
        log.info("Played %s in %d match%s.", played, len(matches), "es" if len(matches) > 1 else "")
        return True

    def _chosen(self, standings: Standings, boards: int, must_play: bool) -> list[Match]:
        active = [version.id - 1 for version in standings.current.values()]
        workers = self._ray.workers([Needs()]) if self._ray else 1
        count = min(max(len(active) // 2, 1), MOST_MATCHES)
        seconds = np.array([_board_seconds(version) for version in standings.versions])
        house, budget = standings.current[HOUSE].id - 1, ROUND_SECONDS * workers / count
        pairs = standings.pairs
        chosen = []
        for match in choose_matches(pairs, active, house, seconds, count, budget, eager=must_play):
            if (size := min(match.boards, boards)) > 0:
                chosen.append(match._replace(boards=size))
                boards -= size
        # The quickest go first, so that a slow one holds up no other.
        return sorted(chosen, key=lambda match: seconds[match.one] + seconds[match.other])

    def _is_ready(self, version: Version) -> bool:
        """Load a version if this run has not. One that fails is suspended."""
        records = [each for each in self._store.manifest.robots if each.name == version.robot]
        for path in (path for each in records for path in _changed_elsewhere(each)):
            log.warning("%s has changed, so %s goes on as a new version.", path, version.robot)
            self._ladder.renew(version)
            return False
        if version.id in self._entrants:
            return True
        terms, files = self._ladder.terms, self._index.files_of(version)
        try:
            entrant = stored_entrant(
                terms, files, version.reference, is_sandboxed=version.is_sandboxed
            )
            entrant = replace(entrant, name=version.robot)
        except NoSandbox:
            raise
        except UsageError as error:
            self._suspend(version, str(error))
            return False
        now = _built_ins_of(record_of(entrant, files))
        for was in records:
            if _built_ins_of(was) != now:
                log.warning("An upgrade has changed %s, which goes on as a new version.", was.name)
                self._ladder.renew(version)
                return False
        self._entrants[version.id] = entrant
        return True

    def _suspend(self, version: Version, cause: str) -> None:
        if version.entrant == HOUSE:
            raise TrickwiseError(f"the house robot has failed: {cause}")
        log.warning("%s no longer loads, and is taken off the ladder.", visible(version.robot))
        self._index.set_state(version, FAILED, visible(cause, keep="\n"))
        self._entrants.pop(version.id, None)

    def _begin(self, versions: list[Version], matches: list[tuple[Version, Version, int]]) -> None:
        """Put a round's matches in the manifest. `boards` is the last number that was ever used."""
        manifest = self._store.manifest
        records = {record.name: record for record in manifest.robots}
        for version in (each for each in versions if each.robot not in records):
            folder = self._index.files_of(version)
            records[version.robot] = record_of(self._entrants[version.id], folder)
        pairings, last = list(manifest.pairings), manifest.boards
        for one, other, boards in matches:
            pairings.append(Pairing(one.robot, other.robot, last + 1, last + boards, "ladder"))
            last += boards
        if last > LAST_BOARD:
            raise TrickwiseError(f"a ladder has {LAST_BOARD:,} boards, and this one has dealt them")
        is_sandboxed = manifest.sandbox or any(version.is_sandboxed for version in versions)
        changes = {"robots": [*records.values()], "pairings": pairings, "boards": last}
        self._store.revise(structs.replace(manifest, sandbox=is_sandboxed, set_aside={}, **changes))

    def _play(self, versions: list[Version], storing: RoundStoring) -> None:
        entrants = [self._entrants[version.id] for version in versions]
        sandbox = any(version.is_sandboxed for version in versions)
        # Without Ray's supervision, only isolation contains a hang.
        isolate = sandbox or not (self._ray or all(each.is_built_in for each in entrants))
        settings = self._store.manifest.settings
        settings = replace(settings, sandbox=sandbox, isolate=isolate)
        processes = process_settings()
        spec = Spec(robots=[each.name for each in entrants], game=settings.game)
        field = _Field(CheckedSpec(spec, entrants, Deals(b"", {})), self._store)
        pool = (
            RayPool(self._ray, settings, processes)
            if self._ray
            else LocalPool(local_worker(settings, processes))
        )
        with closing(pool):
            play_missing(storing, pool, field, progress=False)


def _board_seconds(version: Version) -> float:
    overhead = SANDBOXED_BOARD_SECONDS if version.is_sandboxed else BOARD_SECONDS
    return version.board_seconds + overhead


@contextmanager
def running(ladder: Ladder, workers: int | None, address: str | None) -> Iterator[Runner]:
    """The ladder's one runner. What an earlier one left unfinished is closed first."""
    # This only validates the two options.
    Spec(robots=["", ""], game=DEFAULT_GAME, workers=workers, address=address)
    with Store(ladder.folder / RESULTS) as store, ExitStack() as stack:
        store.earlier_manifest()
        store.begin(store.manifest)
        close_matches(store, ladder.index)
        ray = None
        if workers != 0:
            ray = stack.enter_context(closing(RayConnection(address, workers, Needs())))
        log.info("Playing %s.", ray.place if ray else "in this process, with 1 CPU")
        runner = Runner(ladder, store, ray)
        stack.callback(runner.checkers.shutdown, wait=False, cancel_futures=True)
        yield runner


def _built_ins_of(record: RobotRecord) -> object:
    """What an upgrade of Trickwise can change in a stored robot."""
    return [each.revision for each in record.fingerprints], record.supplied


def _changed_elsewhere(record: RobotRecord) -> Iterator[str]:
    """The files that a version reads by a full path, outside its copy, and that have changed."""
    for part in record.fingerprints:
        for path, digest in (part.files | part.loaded).items():
            # A path that it was only seen to read may exist only on a cluster's nodes.
            is_known = path.startswith("/") and (path in part.files or Path(path).is_file())
            if is_known and digest not in (CHANGING, WRITTEN, current_digest(path)):
                yield path
