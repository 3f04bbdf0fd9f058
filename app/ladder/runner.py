"""Plays a ladder round by round, with the pools and the store of any tournament.

Two versions keep one pairing for all their matches, so the manifest changes only for a new pair.
"""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from msgspec import structs

from trickwise.core.errors import TrickwiseError
from trickwise.core.game import DEFAULT_GAME, game_named
from trickwise.core.log import log, only_new_warnings
from trickwise.core.text.words import counted
from trickwise.ladder.entry_check import process_settings
from trickwise.ladder.entry_files import remove_abandoned
from trickwise.ladder.index import RESULTS, Version
from trickwise.ladder.ladder import Ladder
from trickwise.ladder.match_totals import RoundStoring, add_round, bring_up_to_date
from trickwise.ladder.matchmaking import Match, choose_matches
from trickwise.ladder.roster import Roster
from trickwise.ladder.upload_checks import UploadChecks
from trickwise.robots.loading.entrant import Needs
from trickwise.tournament.config.checked_spec import CheckedSpec
from trickwise.tournament.config.deals import Deals
from trickwise.tournament.config.spec import Spec
from trickwise.tournament.engine.job import LoadFailure, Section, Shard
from trickwise.tournament.pools.growing import GrowingPool
from trickwise.tournament.pools.local import LocalPool, local_worker
from trickwise.tournament.pools.ray.connection import RayConnection
from trickwise.tournament.running.dispatch import play_missing
from trickwise.tournament.running.field import Field
from trickwise.tournament.store.manifest import Pairing
from trickwise.tournament.store.writer import Store

ROUND_SECONDS = 5.0
"""What a round is planned to take. It is cut short at three times that."""
MOST_MATCHES = 32
BOARD_SECONDS, ISOLATED_BOARD_SECONDS = 2e-5, 2e-3
"""What a robot's side of a board costs, besides its thinking."""
LAST_BOARD = 2**31 - 1


class _Field(Field):
    """On a ladder faults are only forfeits, so that no board is ever thrown away."""

    def __init__(self, checked: CheckedSpec, store: Store) -> None:
        super().__init__(checked, store)
        self.failures: dict[str, str] = {}
        """Why each robot that could not be set up in this round failed."""

    @property
    def absences(self) -> int:
        return len(self.failures)

    def is_on(self, shard: Shard) -> bool:
        return self.failures.keys().isdisjoint(self._store.manifest.pairings[shard.pairing].names)

    def is_isolated(self, shard: Shard) -> bool:
        return not all(each.is_built_in for each in self.entrants_of(shard))

    def has_earlier_boards(self, name: str) -> bool:
        return False  # A version's files are its copy's, and the roster watches any others.

    def note_outputs(self) -> None:
        pass

    def judge_first_boards(self, sections: Iterable[Section]) -> None:
        pass

    def set_aside_unloadable(self, failure: LoadFailure) -> None:
        self.failures[failure.robot] = str(failure)


class Runner:
    def __init__(self, ladder: Ladder, store: Store, ray: RayConnection | None) -> None:
        self._ladder, self._index, self._store, self._ray = ladder, ladder.index, store, ray
        self._roster, self._checks = Roster(ladder, store), UploadChecks(ladder)
        self._seconds_played = 0.0
        pairings = enumerate(store.manifest.pairings)
        self._pairings = {frozenset(each.names): at for at, each in pairings}

    def run(self, boards: int | None = None, *, until_settled: bool = False) -> None:
        """Play `boards` more boards, or indefinitely, resting whenever the order is settled."""
        goal, is_resting = self._store.boards + (boards or math.inf), False
        rested_on = None
        while self._store.boards < goal:
            self._checks.start_due()
            self._roster.try_again()
            if (current := self._index.current()) != rested_on:
                if self._play_round(min(goal - self._store.boards, LAST_BOARD), bool(boards)):
                    rested_on, is_resting = None, False
                    continue
                rested_on = current
            may_stop = (boards or until_settled) and not self._checks.is_busy
            if may_stop and self._index.current() == rested_on:
                has_rivals = len(current) > 1
                log.info("The order is settled." if has_rivals else "There is nobody to play.")
                return
            if not (is_resting or self._checks.is_busy):
                log.info("The order is settled. Resting until there is a new entry.")
                is_resting = True
            time.sleep(0.5)

    def close(self) -> None:
        self._roster.close()

    def _play_round(self, most_boards: float, must_play: bool) -> bool:
        """Returns whether there was anything to do."""
        if not (matches := self._chosen(int(most_boards), must_play)):
            return False
        versions = {each.robot: each for match in matches for each in match[:2]}
        if not all(map(self._roster.is_ready, versions.values())):
            return True
        before, started = self._store.boards, time.monotonic()
        storing = RoundStoring(self._store, self._dealt(matches), 3 * ROUND_SECONDS)
        entrants = [self._roster.entrant_of(version) for version in versions.values()]
        spec = Spec(robots=[*versions], game=self._ladder.terms.game)
        field = _Field(CheckedSpec(spec, entrants, Deals(b"", {})), self._store)
        sandbox = any(version.is_sandboxed for version in versions.values())
        settings = replace(self._ladder.terms.settings, sandbox=sandbox), process_settings()
        pool = (
            GrowingPool(self._ray, *settings) if self._ray else LocalPool(local_worker(*settings))
        )
        try:
            with only_new_warnings(), closing(pool):
                play_missing(storing, pool, field, progress=False)
        finally:
            add_round(self._index, storing, versions)
        for name, failure in field.failures.items():
            self._roster.take_off(versions[name], failure)
        self._seconds_played += time.monotonic() - started
        played = counted(self._store.boards - before, "board")
        log.info("Played %s in %d match%s.", played, len(matches), "es" if len(matches) > 1 else "")
        return True

    def _chosen(self, boards: int, must_play: bool) -> list[Match]:
        # Expect the play to go on as long again.
        is_wide = self._ray and self._ray.consider(self._seconds_played)
        budget = ROUND_SECONDS * (self._ray.workers([Needs()]) if self._ray and is_wide else 1)
        standings, retired = self._ladder.standings(), self._roster.retired
        matches = choose_matches(
            standings, self._board_seconds, MOST_MATCHES, budget, retired=retired, eager=must_play
        )
        chosen: list[tuple[int, Match]] = []
        for at, match in sorted(enumerate(matches), key=lambda each: each[1].boards):
            size = min(match.boards, math.ceil(boards / (len(matches) - len(chosen))))
            chosen.append((at, match._replace(boards=size)))
            boards -= size
        return [match for _, match in sorted(chosen) if match.boards]

    def _board_seconds(self, version: Version) -> float:
        is_built_in = self._roster.is_built_in(version)
        return version.board_seconds + (BOARD_SECONDS if is_built_in else ISOLATED_BOARD_SECONDS)

    def _dealt(self, matches: Sequence[Match]) -> list[Shard]:
        """The matches' boards, whose numbers have never been used. New pairs get a pairing."""
        manifest, new, shards = self._store.manifest, list[Pairing](), []
        last = self._index.take_boards(sum(match.boards for match in matches))
        for one, other, boards in matches:
            if (names := frozenset((one.robot, other.robot))) not in self._pairings:
                self._pairings[names] = len(manifest.pairings) + len(new)
                new.append(Pairing(one.robot, other.robot, 1, LAST_BOARD, "ladder"))
            shards.append(Shard(self._pairings[names], last + 1, last + boards))
            last += boards
        if last > LAST_BOARD:
            raise TrickwiseError(f"a ladder has {LAST_BOARD:,} boards, and this one has dealt them")
        if new:
            versions = {each.robot: each for match in matches for each in match[:2]}
            known = {record.name for record in manifest.robots}
            added = [self._roster.record_of(v) for name, v in versions.items() if name not in known]
            revised = structs.replace(
                manifest,
                robots=manifest.robots + added,
                pairings=manifest.pairings + new,
                sandbox=manifest.sandbox or any(each.is_sandboxed for each in versions.values()),
            )
            self._store.revise(revised)
        return shards


@contextmanager
def running(ladder: Ladder, workers: int | None, address: str | None) -> Iterator[Runner]:
    """The ladder's one runner. What an earlier one left unfinished is put right first."""
    # This only validates the two options.
    Spec(robots=["", ""], game=DEFAULT_GAME, workers=workers, address=address)
    game_named(ladder.terms.game).load_rules()
    with Store(ladder.folder / RESULTS) as store, ExitStack() as stack:
        store.earlier_manifest()
        store.begin(structs.replace(store.manifest, set_aside={}))
        bring_up_to_date(ladder.index, store)
        remove_abandoned(ladder.folder)
        ray = None
        if workers != 0:
            ray = stack.enter_context(closing(RayConnection(address, workers, Needs())))
        log.info("Playing %s.", ray.place if ray else "in this process, with 1 CPU")
        yield stack.enter_context(closing(Runner(ladder, store, ray)))
