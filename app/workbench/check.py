"""Tries a robot in ordinary and unusual positions, and finds a position for each thing wrong."""

import random
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import pyarrow as pa

from trickwise.core.boards import PACKED
from trickwise.core.game import Game
from trickwise.core.positions.position import Position
from trickwise.core.rules import Rules
from trickwise.robots.loading.entrant import Entrant
from trickwise.tournament.engine.job import DEFAULT_MEMORY, Job, PlaySettings, Shard
from trickwise.tournament.store.stored_tables import StoredTable, tables_from
from trickwise.tournament.workers.inspector import admitted
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.replaying import FAILURE, Case, FreshProcess, Habit, position_in
from trickwise.tournament.workers.supervisor import Supervisor

SLOW_SHARE = 0.1
"""A move that takes this share of the time limit could pass it on a busy machine."""
AUDITED_SEATS = 2
MAX_FAULTS = 10
"""The faults after which a trial stops, since more would only repeat them."""


@dataclass
class Problem:
    kind: str
    trial: str
    detail: str
    position: Position
    times: int = 1


class Trial(NamedTuple):
    name: str
    rules: Rules
    others: str
    seatings: tuple[tuple[int, ...], ...] = ()
    has_freaks: bool = False


def trials_for(game: Game, rules: Mapping[str, object]) -> list[Trial]:
    """The trials to run. If the user sets any rules, no others are tried."""
    usual, robots = game.rules.read(rules), game.robots
    seats = game.seats(usual)
    alone = tuple(tuple(int(seat != place) for seat in seats) for place in seats)
    return [
        Trial("ordinary play", usual, robots.steady),
        Trial("wild partners and opponents", usual, robots.wild, alone),
        *(() if game.in_python else [Trial("freak deals", usual, robots.wild, has_freaks=True)]),
        *(
            Trial("unusual rules", game.rules.read(unusual), robots.wild, alone)
            for unusual in (() if rules else robots.unusual_rules)
        ),
    ]


class RobotCheck:
    def __init__(self, entrant: Entrant, game: Game, seed: str, move_time: float) -> None:
        self.entrant, self.game = replace(entrant, name="robot"), game
        self.seed, self.move_time = seed, move_time
        self.problems: dict[tuple[str, str], Problem] = {}
        self.moves, self.seconds = 0, 0.0

    def run(self, trial: Trial, boards: int, tick: Callable[[], object]) -> None:
        self._trial = trial
        self._entrants = [self.entrant, admitted(trial.others, self.game.name, in_process=True)]
        self._given = b""
        if trial.has_freaks:
            self._given = _freaks(self.game, trial.rules, self.seed, boards)
        tables = self._first_pass(boards, tick)
        if any(each.fault and each.fault.kind in ("timeout", "crash") for each in tables):
            return  # The replays below would only repeat that slow fault.
        if self._passes_audit(tables) and (self.entrant.batch_size or 1) > 1:
            self._compare_with_batch(tables)

    def _first_pass(self, boards: int, tick: Callable[[], object]) -> list[StoredTable]:
        tables: list[StoredTable] = []
        singly = [replace(each, batch_size=1) for each in self._entrants]  # To time each move.
        with closing(self._supervisor()) as supervisor:
            for board in range(1, boards + 1):
                played = self._play(supervisor, Shard(0, board, board), singly)
                tables += played
                for table in played:
                    if table.fault:
                        self._note(table.fault.kind, table.fault.detail, table, len(table.hands))
                self._note_speed(supervisor, played)
                tick()
                kinds = [table.fault.kind for table in tables if table.fault]
                if "timeout" in kinds or len(kinds) >= MAX_FAULTS:
                    break
        return tables

    @property
    def _settings(self) -> PlaySettings:
        name, rules, memory = self.game.name, self._trial.rules, DEFAULT_MEMORY * 10**6
        return PlaySettings(name, rules, self.seed, self.move_time, memory, isolate=False)

    def _supervisor(self) -> Supervisor:
        return Supervisor(self._settings, ProcessSettings())

    def _play(self, worker: Supervisor, shard: Shard, entrants: list[Entrant]) -> list[StoredTable]:
        rows = []
        while shard.boards > 0:
            given = self._given[(shard.first - 1) * PACKED.size :]
            played = worker.play(Job(shard, entrants, {}, given, self._trial.seatings))
            rows += pa.ipc.open_file(played.arrow).read_all().to_pylist()
            shard = shard._replace(first=played.sections[0].shard.last + 1)
        return tables_from(rows, self.game, self._trial.rules)

    def _note_speed(self, supervisor: Supervisor, board: list[StoredTable]) -> None:
        moves, timed, seconds = supervisor.sheet.thinking[0]
        self.moves += moves
        self.seconds += seconds * moves / max(timed, 1)
        slowest, table, hand, before = supervisor.sheet.slowest
        if SLOW_SHARE * self.move_time < slowest <= self.move_time:
            detail = f"A move took {slowest:.2g} s, and the limit is {self.move_time:g} s."
            self._note("slow", detail, board[table - 1], hand, before)

    def _passes_audit(self, tables: list[StoredTable]) -> bool:
        """Have fresh processes repeat the robot's last seats on each board, as in a match."""
        cards = {each.name: each.convention_card for each in self._entrants}
        boards = [
            [
                Case(table, seat, tuple(map(cards.get, table.names)))
                for table in board
                for seat in self.game.seats(table.rules)
                if table.names[seat] == self.entrant.name
            ][-AUDITED_SEATS:]
            for _, board in groupby(tables, attrgetter("board"))
        ]
        for sample in zip(*boards, strict=False):
            with closing(FreshProcess(self._settings, ProcessSettings(), self.entrant)) as process:
                found = [(case, each) for case in sample if (each := process.difference(case))]
                if not found:
                    continue
                habit = process.habit(sample, [case for case, _ in found])
            case, (hand, before, was, now, _) = found[0]
            kind, advice = "unrepeatable", "Draw on view.rng alone, and do not think by the clock."
            if habit is not Habit.UNSTEADY:
                kind, advice = "order", "Keep nothing from one seat or table for another."
            detail = f"It chose {was} here, but {now} in a process that saw only this seat."
            self._note(kind, f"{detail}\n{advice}", case.stored, hand, before)
            return False
        return True

    def _compare_with_batch(self, tables: list[StoredTable]) -> None:
        with closing(self._supervisor()) as worker:
            again = self._play(worker, Shard(0, 1, tables[-1].board), self._entrants)
        for first, second in zip(tables, again, strict=False):
            for hand, (one, other) in enumerate(zip(first.hands, second.hands, strict=False), 1):
                pairs = zip([*one.actions, FAILURE], [*other.actions, FAILURE], strict=False)
                for at, (was, now) in enumerate(pairs):
                    if was != now:
                        advice = "Let no row of a batch depend on another."
                        detail = f"It chose {was} here, but {now} in a batch.\n{advice}"
                        self._note("unrepeatable", detail, first, hand, at)
                        return

    def _note(
        self, kind: str, detail: str, stored: StoredTable, hand: int, actions: int | None = None
    ) -> None:
        """Record a problem that arose after so many `actions` of a hand: by default, all."""
        # One example for each line that raises, and for each other kind.
        places = [line for line in detail.splitlines() if line.startswith("  File ")]
        method = detail.partition("(")[0] if kind == "illegal" else ""
        key = kind, places[-1] if places else method
        if key in self.problems:
            self.problems[key].times += 1
            return
        references = {each.name: each.reference for each in self._entrants}
        robots = tuple(references[name] for name in stored.names)
        position = position_in(stored, hand, actions, seed=self.seed, robots=robots)
        self.problems[key] = Problem(kind, self._trial.name, detail, position)


def _freaks(game: Game, rules: Rules, seed: str, count: int) -> bytes:
    """A pack in order of suit or of rank, barely shuffled: long suits, voids, all the honours."""
    rng, pack = random.Random(seed), game.rulebook(rules).pack
    given = []
    for number in range(count):
        cards = [code for code in range(64) if pack >> code & 1]
        if number % 2:
            cards.sort(key=lambda code: code % 16)
        for _ in range(number // 2 % 16):
            one, other = rng.sample(range(len(cards)), 2)
            cards[one], cards[other] = cards[other], cards[one]
        size = len(cards) // 4
        hands = [sum(1 << code for code in cards[at * size :][:size]) for at in range(4)]
        given.append(PACKED.pack(*rng.sample(hands, 4), rng.randrange(4), -1))
    return b"".join(given)
