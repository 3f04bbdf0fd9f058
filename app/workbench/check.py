"""Tries a robot in ordinary and unusual positions, and finds a position for each thing wrong."""

import random
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

import pyarrow as pa

from trickwise.analysis.database.stored_tables import StoredTable, tables_from
from trickwise.core.boards import PACKED
from trickwise.core.game import Game
from trickwise.core.positions.position import Position, position_of
from trickwise.core.rules import Rules
from trickwise.robots.loading.entrant import Entrant
from trickwise.tournament.engine.job import DEFAULT_MEMORY, Job, PlaySettings, Shard
from trickwise.tournament.workers.inspector import admitted
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.supervisor import Supervisor

ALONE = tuple(tuple(int(seat != place) for seat in range(4)) for place in range(4))
SLOW_SHARE = 0.1
"""A move that takes this share of the time limit could pass it on a busy machine."""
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
    return [
        Trial("ordinary play", usual, robots.steady),
        Trial("wild partners and opponents", usual, robots.wild, ALONE),
        Trial("freak deals", usual, robots.wild, has_freaks=True),
        *(
            Trial("unusual rules", game.rules.read(unusual), robots.wild, ALONE)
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
            return  # The two replays below would only repeat that slow fault.
        boards = tables[-1].board
        backwards = [Shard(0, board, board) for board in range(boards, 0, -1)]
        when = "in a batch or a fresh process" if self.entrant.batch_size else "in a fresh process"
        if self._agrees(tables, [Shard(0, 1, boards)], "unrepeatable", when):
            self._agrees(tables, backwards, "order", "with the boards in reverse order")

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

    def _supervisor(self) -> Supervisor:
        name, rules, memory = self.game.name, self._trial.rules, DEFAULT_MEMORY * 10**6
        settings = PlaySettings(name, rules, self.seed, self.move_time, memory, isolate=False)
        return Supervisor(settings, ProcessSettings())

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

    def _agrees(self, tables: list[StoredTable], shards: list[Shard], kind: str, when: str) -> bool:
        with closing(self._supervisor()) as worker:
            again = [each for shard in shards for each in self._play(worker, shard, self._entrants)]
        for first, second in zip(tables, sorted(again, key=attrgetter("board")), strict=False):
            for hand, (one, other) in enumerate(zip(first.hands, second.hands, strict=False), 1):
                pairs = zip([*one.actions, "to fail"], [*other.actions, "to fail"], strict=False)
                for at, (was, now) in enumerate(pairs):
                    if was != now:
                        advice = "Draw on view.rng alone, and keep no state outside the instance."
                        detail = f"It chose {was} here, but {now} {when}.\n{advice}"
                        self._note(kind, detail, first, hand, at)
                        return False
        return True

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
        table = next(each for each in stored.replayed() if each.hand_no == hand)
        references = {each.name: each.reference for each in self._entrants}
        position = position_of(
            self.game,
            table,
            seed=self.seed,
            board=stored.board,
            robots=tuple(references[name] for name in stored.names),
            actions=tuple(stored.hands[hand - 1].actions[:actions]),
        )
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
