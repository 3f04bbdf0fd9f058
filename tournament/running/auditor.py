"""Audits one robot: it samples stored tables, and works out why a fresh process differs."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np
import psutil
import pyarrow as pa

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.game import game_named
from trickwise.core.positions.record import write_record
from trickwise.core.seats import Seat
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.reads import Read
from trickwise.robots.loading.snapshot import Snapshot, current_digest
from trickwise.tournament.config.checked_spec import CheckedSpec, own_files_of
from trickwise.tournament.engine.job import Job, LoadFailure, Shard
from trickwise.tournament.store.manifest import ISOLATED, Manifest
from trickwise.tournament.store.stored_tables import StoredTable, tables_from
from trickwise.tournament.store.writer import Store
from trickwise.tournament.workers.copy_checks import check_copy, unsent_files, with_reads
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.replaying import (
    FAILURE,
    Case,
    Difference,
    FreshProcess,
    Habit,
    position_in,
    telling_seat,
)
from trickwise.tournament.workers.supervisor import supervised_worker

MOST_BOARDS = 500
"""The boards of one shard from which a sample is taken."""
FEWEST_MOVES, OVERTIME = 400, 6
"""To reach so many moves, a look may take so many times as long as it was given."""
FEWEST_CASES = 8
"""To reach so many seats, as on a busy machine, it may take a second."""
SLOW_SECONDS = 3
"""A robot that takes this long over fewer seats has had its first look all the same."""
WAITING_MOVES = 20
"""The most that an async robot is asked in a look, since its moves may be paid for."""
MOST_DIFFERENCES = 8
ROUNDING = 0.02
"""The share of a batch robot's moves that may differ, since its sums vary with a batch's size."""
BATCH_BOARDS = 32
UNREPEATABLE = {
    Habit.UNSTEADY: "it does not always make the same move in the same position",
    Habit.DRIFTS: "its moves depend on how many it has made, as with a random generator of its "
    "own in place of view.rng",
}


class Boards(NamedTuple):
    shard: Shard
    node: str
    """The node of a cluster that played them, with a copy of the robot."""
    is_old: bool = False


class Finding(NamedTuple):
    boards: Boards
    case: Case
    difference: Difference


class Unauditable(Exception):
    """It holds the reason, as the end of a sentence."""


class Auditor:
    def __init__(
        self,
        entrant: Entrant,
        checked: CheckedSpec,
        manifest: Manifest,
        store: Store,
        process_settings: ProcessSettings,
    ) -> None:
        self._entrant = self._sent = entrant
        self._checked, self._store, self._process_settings = checked, store, process_settings
        self._entrants = {each.name: each for each in checked.entrants if not each.load_error}
        self._settings, self._is_assigned = manifest.settings, manifest.has_assigner
        self._process = FreshProcess(self._settings, process_settings, entrant)
        self._loader: threading.Thread | None = None
        self._seen: dict[int, Seat] = {}
        """The one seat of each board that the process has been shown."""
        self._reads: list[Read] = []
        self._rounds_off, self._cases_seen = False, 0
        self.remembers = manifest.audits.get(entrant.name) == ISOLATED
        self.sampled: set[tuple[str, int]] = set()
        """The node and pairing of the boards that it has got to."""
        self.seconds = self._loading_seconds = 0.0
        """The time that its looks have taken."""

    @property
    def is_isolated(self) -> bool:
        return self._settings.isolate or self.remembers

    @property
    def is_loading(self) -> bool:
        return bool(self._loader and self._loader.is_alive())

    @property
    def has_seen_enough(self) -> bool:
        """Whether its first look is over. On a busy machine that may begin with a single board."""
        enough = 1 if self._entrant.concurrency else FEWEST_CASES
        return self._cases_seen >= enough or self.seconds > SLOW_SECONDS

    @property
    def worthwhile_seconds(self) -> float:
        """The least time for which another look is worth taking."""
        if self._entrant.concurrency:
            return math.inf
        pace = self.seconds / max(self._process.moves, 1)
        return max(0.1, 20 * pace) + (0 if self._process.child else 2 * self._loading_seconds)

    def warm_up(self) -> None:
        with suppress(TrickwiseError):
            self._process.warm_up()

    def load_meanwhile(self) -> None:
        """Load the robot while the run goes on. A worker has done so first, and has first claim."""
        if not self._loader:
            self._loader = threading.Thread(target=self._try_loading, daemon=True)
            self._loader.start()

    def with_what_it_reads(self) -> Entrant:
        self._try_loading()
        self._reads = self._process.reads()
        self._sent = with_reads(self._entrant, self._reads)
        return self._sent

    def look(self, boards: Sequence[Boards], seconds: float) -> Finding | None:
        """Replay a sample. Returns a finding if the robot must be isolated, and may refuse it."""
        if self._loader:
            self._loader.join()
        try:
            self._load()
            sample, findings, moves = self._replay(boards, seconds)
            self._reads = self._process.reads()
            spec, entrants, _ = self._checked
            own = own_files_of(spec, entrants) if self._settings.sandbox else None
            check_copy(self._entrant, self._reads, own)
            if self._process.breakdowns and not self._process.moves:
                raise Unauditable("it crashes or hangs in a fresh process")
            return self._judge(sample, findings, moves) if findings else None
        except LoadFailure:
            raise Unauditable("it does not load a second time, where the run was started") from None

    def close(self) -> None:
        if self.is_loading and (child := self._process.child):
            child.process.end()
        if self._loader:
            self._loader.join()
        self._process.close()
        self._seen.clear()

    def _load(self) -> None:
        if not self._process.child:
            if self._entrant.needs.memory > psutil.virtual_memory().available:
                raise Unauditable("it needs more memory than is free where the run was started")
            started = time.monotonic()
            self._process.start()
            self._loading_seconds = time.monotonic() - started

    def _try_loading(self) -> None:
        with suppress(TrickwiseError, Unauditable):  # The next look will meet it again.
            self._load()

    def _replay(
        self, boards: Sequence[Boards], seconds: float
    ) -> tuple[list[Case], list[Finding], int]:
        """The cases that there was time for, those that differed, and the number of moves."""
        process, started = self._process, time.monotonic()
        sample, findings, first = list[Case](), list[Finding](), process.moves
        longest = started + max(seconds, 1)
        spare = WAITING_MOVES if self._entrant.concurrency else math.inf
        usual = min(started + OVERTIME * seconds, longest)
        for source, case in self._cases(boards):
            deadline = longest if len(sample) < FEWEST_CASES else usual
            self.sampled.add((source.node, source.shard.pairing))
            before = process.moves
            difference = process.difference(case._replace(most_moves=spare), deadline)
            spare -= process.moves - before
            sample.append(case := case._replace(most_moves=process.moves - before))
            if difference and (source.node or source.is_old or not self.remembers):
                findings.append(Finding(source, case, difference))
            now, has_enough = time.monotonic(), process.moves - first >= FEWEST_MOVES
            if now > (started + seconds if has_enough else deadline):
                break
            if len(findings) >= MOST_DIFFERENCES or spare <= 0:
                break
        self.seconds += time.monotonic() - started
        self._cases_seen += len(sample)
        return sample, findings, process.moves - first

    def _cases(self, boards: Sequence[Boards]) -> Iterator[tuple[Boards, Case]]:
        """A seat from each board, from the shards in turn."""
        turns = zip_longest(*(self._cases_of(each) for each in boards[:16]))
        return filter(None, chain(*[chain.from_iterable(turns), *map(self._cases_of, boards[16:])]))

    def _cases_of(self, boards: Boards) -> Iterator[tuple[Boards, Case]]:
        """The boards with the largest swings come first, since the verdict rests on those."""
        shard, settings = boards.shard, self._settings
        names = self._store.manifest.pairings[shard.pairing].names
        if not self._entrants.keys() >= {*names}:
            return
        shard = shard._replace(last=min(shard.last, shard.first + MOST_BOARDS - 1))
        rows = self._store.rows_of(shard).combine_chunks()
        numbers = np.from_dlpack(rows["board"].chunk(0))
        starts = np.searchsorted(numbers, np.arange(shard.first, shard.last + 2))
        margins = np.from_dlpack(rows["margin"].drop_null().chunk(0))
        for at in np.argsort(-np.abs(margins), kind="stable").tolist():
            board = rows.slice(starts[at], starts[at + 1] - starts[at]).to_pylist()
            tables = tables_from(board, game_named(settings.game), settings.rules)
            stored, seat = telling_seat(tables, self._entrant.name)
            if (shown := self._seen.setdefault(stored.board, seat)) != seat:
                seat = shown
                stored = next(each for each in tables if each.names[seat] == self._entrant.name)
            cards = tuple(self._entrants[name].convention_card for name in stored.names)
            yield boards, Case(stored, seat, cards, self._is_assigned, bool(boards.node))

    def _judge(self, sample: list[Case], findings: list[Finding], moves: int) -> Finding | None:
        unsent = unsent_files(self._sent, self._reads)
        # A fault on a node may be that node's, unless a missing file explains it.
        findings = [each for each in findings if each.difference.was != FAILURE or unsent]
        foreign = [each for each in findings if each.boards.node or each.boards.is_old]
        is_rare = len(findings) <= ROUNDING * moves
        if not findings or (self._rounds_off and (is_rare or not foreign)):
            return None
        if any(_has_changed(each, self._reads) for each in self._sent.snapshots):
            raise Unauditable("its files changed while it played")
        habit = self._process.habit(sample, [each.case for each in findings])
        if habit in UNREPEATABLE:
            raise Unauditable(UNREPEATABLE[habit])
        if self._entrant.concurrency and not foreign:
            # So few repeats may agree by chance, and isolation would repeat all its calls.
            if self._move_in_company(findings[0], 1) != findings[0].difference.was:
                raise Unauditable(UNREPEATABLE[Habit.UNSTEADY])
            return findings[0]
        finding, is_batched = (foreign or findings)[0], (self._entrant.batch_size or 1) > 1
        if not foreign and not (is_batched and len(findings) <= max(3, ROUNDING * moves)):
            return finding
        if self._move_in_company(finding, 1) == finding.difference.was:
            return finding
        if is_batched and not (unsent and finding.boards.node):
            in_batch = foreign and not is_rare and self._move_in_company(finding, BATCH_BOARDS)
            if in_batch != finding.difference.now:
                self._rounds_off = True
                return None
        if habit is Habit.REMEMBERS and (self.is_isolated or not finding.boards.is_old):
            return finding
        raise self._refusal(finding, unsent, habit)

    def _move_in_company(self, finding: Finding, boards: int) -> str | None:
        """The disputed move when its board is played afresh, here, as the last of so many."""
        stored, (hand, before, *_) = finding.case.stored, finding.difference
        deals, pairing = self._checked.deals, finding.boards.shard.pairing
        first = max(self._store.manifest.pairings[pairing].first, stored.board - boards + 1)
        shard, entrants = (
            Shard(pairing, first, stored.board),
            [*map(self._entrants.get, stored.pairing)],
        )
        seated = [e if boards > 1 else replace(e, batch_size=1) for e in entrants if e]
        job = Job(shard, seated, deals.functions, deals.given_for(shard), seconds=60)
        with closing(supervised_worker(self._settings, self._process_settings)) as worker:
            played = worker.play(job._replace(is_isolated=self.is_isolated))
            rows = pa.ipc.open_file(played.arrow).read_all().to_pylist()
        for table in tables_from(rows, stored.game, stored.rules):
            if (table.board, table.number) == (stored.board, stored.number):
                return _move_at(table, stored, hand, before)
        return None

    def _refusal(self, finding: Finding, unsent: Sequence[str], habit: Habit) -> UsageError:
        boards, case, (hand, before, was, now, _) = finding
        name, stored = self._entrant.name, case.stored
        if habit is Habit.REMEMBERS:
            problem = f"{self._store.folder} cannot be carried on, so choose a new folder:\n  on "
            problem += f"board {stored.board} {name} chose {was}, and now chooses {now}.\nIts "
            problem += "moves depend on other seats or tables, and it did not play isolated there."
        elif boards.is_old:
            problem = f"{self._store.folder} holds another tournament, so choose a new folder:\n"
            problem += f"  the robot {name} has changed: on board {stored.board} it chose {was}, "
            problem += f"and now chooses {now}.\nThe likely cause is a change in a file that it "
            problem += "reads unseen, in a library or in an environment variable."
        else:
            problem = f"{name} plays otherwise on the node {boards.node} than here: on board "
            problem += f"{stored.board} it chose {was} there, and {now} here.\n"
            problem += (
                f"It reads {unsent[0]}, which did not travel with it: list that in its `files`."
                if unsent
                else "The likely cause is a file that did not travel with it, or a library or an "
                "environment variable that differs there."
            )
        robots = tuple(self._entrants[each].reference for each in stored.names)
        position = position_in(stored, hand, before, seed=self._settings.seed, robots=robots)
        if self._is_assigned:
            calls = sum(isinstance(action, stored.game.call) for action in position.actions)
            position = replace(position, assigned=calls)
        return UsageError(f"{problem}\n\n{write_record(position)}")


def _has_changed(snapshot: Snapshot, reads: Sequence[Read]) -> bool:
    """Whether a file that a robot has read is no longer as it was when the robot was entered."""
    names = {snapshot.name_of(read.path) for read in reads} & snapshot.digests.keys()
    return any(current_digest(snapshot.path_of(each)) != snapshot.digests[each] for each in names)


def _move_at(table: StoredTable, like: StoredTable, hand: int, before: int) -> str | None:
    """A table's move at a position of another table, or None if it did not get there."""
    actions = table.hands[hand - 1].actions if hand <= len(table.hands) else []
    if actions[:before] != like.hands[hand - 1].actions[:before]:
        return None
    return str(actions[before]) if before < len(actions) else FAILURE
