"""Tries a robot in ordinary and unusual positions, and finds a position for each thing wrong."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from trickwise.core.boards import PACKED
from trickwise.core.deal import Deal
from trickwise.core.game import Game
from trickwise.core.position import Position, position_of
from trickwise.core.rules import Rules
from trickwise.core.seats import Seat
from trickwise.core.table import Table
from trickwise.robots.entrant import Entrant
from trickwise.robots.occupant import roster
from trickwise.robots.reference import read_reference
from trickwise.robots.resolve import resolve
from trickwise.tournament.admission import admit
from trickwise.tournament.encoding import SEAT_COLUMNS, hands_in, opening_actions
from trickwise.tournament.shard import DEFAULT_MEMORY, Conditions, Job, Shard
from trickwise.tournament.supervisor import Supervisor

ALONE = tuple(tuple(int(seat != place) for seat in range(4)) for place in range(4))
SLOW_SHARE = 0.1
"""A move that takes this much of the limit could pass it on a busy machine."""
MAX_FAULTS = 10
"""In one trial. More would only repeat them."""
Row = dict[str, Any]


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
    company: str
    seatings: tuple[tuple[int, ...], ...] = ()
    has_freaks: bool = False


def trials_for(game: Game, rules: Mapping[str, object]) -> list[Trial]:
    """Rules that the user sets are the only ones tried."""
    usual, robots = game.rules.read(rules), roster(game)
    return [
        Trial("ordinary play", usual, robots.STEADY),
        Trial("wild partners and opponents", usual, robots.WILD, ALONE),
        Trial("freak deals", usual, robots.WILD, has_freaks=True),
        *(
            Trial("unusual rules", game.rules.read(unusual), robots.WILD, ALONE)
            for unusual in (() if rules else robots.UNUSUAL_RULES)
        ),
    ]


class Checkup:
    def __init__(self, entrant: Entrant, game: Game, seed: str, move_time: float) -> None:
        self.entrant, self.game = replace(entrant, name="robot"), game
        self.seed, self.move_time = seed, move_time
        self.problems: dict[tuple[str, str], Problem] = {}
        self.moves, self.seconds = 0, 0.0

    def run(self, trial: Trial, boards: int, tick: Callable[[], object]) -> None:
        company = resolve(read_reference(trial.company), self.game.name, Path())
        self._trial = trial
        self._entrants = [self.entrant, *admit([company], self.game.name, in_process=True)]
        self._given = (
            _freaks(self.game, trial.rules, self.seed, boards) if trial.has_freaks else b""
        )
        rows = self._first_pass(boards, tick)
        if any(row["fault_kind"] in ("timeout", "crash") for row in rows):
            return  # Meeting it twice more would be slow, and tell nothing new.
        boards = rows[-1]["board"]
        backwards = [Shard(0, board, board) for board in range(boards, 0, -1)]
        when = "in a batch or a fresh process" if self.entrant.batch_size else "in a fresh process"
        if self._agrees(rows, [Shard(0, 1, boards)], "unrepeatable", when):
            self._agrees(rows, backwards, "order", "with the boards in reverse order")

    def _first_pass(self, boards: int, tick: Callable[[], object]) -> list[Row]:
        rows: list[Row] = []
        singly = [
            replace(entrant, batch_size=1) for entrant in self._entrants
        ]  # To time each move.
        with closing(self._supervisor()) as supervisor:
            for board in range(1, boards + 1):
                played = list(self._play(supervisor, Shard(0, board, board), singly))
                rows += played
                self._note_faults(played)
                self._note_speed(supervisor, played)
                tick()
                kinds = [row["fault_kind"] for row in rows if row["fault_kind"]]
                if "timeout" in kinds or len(kinds) >= MAX_FAULTS:
                    break
        return rows

    def _supervisor(self) -> Supervisor:
        limits = self.move_time, DEFAULT_MEMORY * 10**6
        return Supervisor(Conditions(self.game.name, self._trial.rules, self.seed, *limits, False))

    def _play(self, supervisor: Supervisor, shard: Shard, entrants: list[Entrant]) -> Iterator[Row]:
        while shard.boards > 0:
            given = self._given[(shard.first - 1) * PACKED.size :]
            played = supervisor.play(Job(shard, entrants, {}, given, self._trial.seatings))
            yield from pa.ipc.open_file(played.arrow).read_all().to_pylist()
            shard = shard._replace(first=played.shard.last + 1)

    def _note_faults(self, rows: list[Row]) -> None:
        for row in rows:
            if row["fault_kind"]:
                self._note(row["fault_kind"], row["fault_detail"], self._position(rows, row))

    def _note_speed(self, supervisor: Supervisor, rows: list[Row]) -> None:
        moves, timed, seconds = supervisor.sheet.thinking[0]
        self.moves, self.seconds = (
            self.moves + moves,
            self.seconds + seconds * moves / max(timed, 1),
        )
        slowest, table, hand, before = supervisor.sheet.slowest
        if SLOW_SHARE * self.move_time < slowest <= self.move_time:
            row = next(row for row in rows if (row["table_no"], row["hand"]) == (table, hand))
            detail = f"A move took {slowest:.2g} s, and the limit is {self.move_time:g} s."
            self._note("slow", detail, self._position(rows, row, before))

    def _agrees(self, rows: list[Row], shards: Sequence[Shard], kind: str, when: str) -> bool:
        with closing(self._supervisor()) as supervisor:
            again = [
                row for shard in shards for row in self._play(supervisor, shard, self._entrants)
            ]
        again.sort(key=itemgetter("board"))
        for first, second in zip(rows, again, strict=False):
            one, other = self._actions(first), self._actions(second)
            if one != other:
                pairs = zip([*one, "to fail"], [*other, "to fail"], strict=False)
                at, (was, now) = next((at, p) for at, p in enumerate(pairs) if p[0] != p[1])
                detail = (
                    f"It chose {was} here, but {now} {when}.\n"
                    "Draw on view.rng alone, and keep no state outside the instance."
                )
                self._note(kind, detail, self._position(rows, first, at))
                return False
        return True

    def _note(self, kind: str, detail: str, position: Position) -> None:
        # One example for each line that raises, and for each other kind.
        places = [line for line in detail.splitlines() if line.startswith("  File ")]
        key = kind, places[-1] if places else detail.partition("(")[0] * (kind == "illegal")
        if key in self.problems:
            self.problems[key].times += 1
        else:
            self.problems[key] = Problem(kind, self._trial.name, detail, position)

    def _actions(self, row: Row) -> list[str]:
        cards = [self.game.card._members[code] for code in row["play"] if code < 64]
        return [*opening_actions(self.game, row["auction"]), *cards]

    def _position(self, rows: list[Row], last: Row, actions: int | None = None) -> Position:
        table = Table(self.game.rulebook(self._trial.rules), self.seed)
        place = itemgetter("board", "table_no")
        hands = next(hands for key, hands in groupby(rows, place) if key == place(last))
        for row in hands:
            table.start(self._deal(row), self.game.conditions_code(row), row["hand"], row["board"])
            for action in self._actions(row)[: actions if row is last else None]:
                table.apply(action)
            if row is last:
                break
        references = {each.name: each.reference for each in self._entrants}
        robots = tuple(references[last[column]] for column in SEAT_COLUMNS)
        return position_of(self.game, table, seed=self.seed, robots=robots)

    def _deal(self, row: Row) -> Deal[Any]:
        masks = hands_in(row["holders"], self.game.rulebook(self._trial.rules).pack)
        return Deal([self.game.hand(())._with_mask(mask) for mask in masks], Seat(row["dealer"]))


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
