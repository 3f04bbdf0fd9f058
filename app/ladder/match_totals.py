"""Stores a round's boards as they come, and keeps each pair's totals in the index."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trickwise.core.seats import Seat
from trickwise.core.text.words import visible
from trickwise.ladder.index import FORMAT, SCHEMA_2, Index, Version
from trickwise.tournament.engine.job import Played, Shard
from trickwise.tournament.running.storing import OrderedStoring
from trickwise.tournament.store.arrow import SEAT_COLUMNS
from trickwise.tournament.store.writer import Store

WORST_BOARDS = 10
MAX_LOG = 20_000


class RoundStoring(OrderedStoring):
    """Stores each match's boards in order, so that the round can stop at any moment."""

    def __init__(self, store: Store, matches: Sequence[Shard], seconds: float) -> None:
        super().__init__(store)
        self._matches = list(matches)
        self._due = {shard.pairing: shard.first for shard in matches}
        self._deadline = time.monotonic() + seconds
        self.stored: list[Shard] = []
        """The boards of this round that are in the store."""
        self.logs: dict[str, str] = {}
        self.thinking: dict[str, float] = {}
        """By robot, what it has printed, and the seconds that it has thought."""

    @property
    def missing(self) -> list[Shard]:
        return self._matches

    def take(self, arrivals: Sequence[Played]) -> None:
        for played in arrivals:
            self._note(played)
        super().take([played._replace(log=b"") for played in arrivals])

    def _advance(self) -> None:
        ready = []
        for shard in sorted(self._early):
            if shard.first == self._due[shard.pairing]:
                ready.append(self._early.pop(shard))
                self._due[shard.pairing] = shard.last + 1
        self.store.add(ready)
        self.stored += [each.sections[0].shard for each in ready]
        has_begun = any(self._due[each.pairing] > each.first for each in self._matches)
        self.is_over = has_begun and time.monotonic() > self._deadline

    def _note(self, played: Played) -> None:
        names = {name for section in played.sections for name in section.names}
        for line in played.log.decode(errors="replace").split("\n"):
            name, _, text = line.partition(": ")
            if name in names:
                self.logs[name] = (self.logs.get(name, "") + visible(text) + "\n")[-MAX_LOG:]
        for section in played.sections:
            for name, seconds in zip(section.names, section.seconds, strict=True):
                self.thinking[name] = self.thinking.get(name, 0) + seconds


def add_round(index: Index, storing: RoundStoring, versions: Mapping[str, Version]) -> None:
    """Add what a round has stored to the index. `versions` has its robots, by name."""
    store, played, seconds = storing.store, Counter[str](), dict(storing.thinking)
    with index.transaction() as database:
        for shard in storing.stored:
            names = store.manifest.pairings[shard.pairing].names
            timeouts = _tally(database, [versions[name] for name in names], store.rows_of(shard))
            for name, count in zip(names, timeouts, strict=True):
                played[name] += shard.boards
                seconds[name] = seconds.get(name, 0) + count * store.manifest.move_time
        for name, boards in played.items():
            query = "UPDATE versions SET board_seconds = ? WHERE id = ?"
            database.execute(query, (seconds[name] / boards, versions[name].id))
        for name, text in storing.logs.items():
            database.execute(
                f"""INSERT INTO notes VALUES (?, 'log', ?)
                ON CONFLICT DO UPDATE SET text = substr(text || excluded.text, -{MAX_LOG})""",
                (versions[name].id, text),
            )


def bring_up_to_date(index: Index, store: Store) -> None:
    """Upgrade the index, and count again each pair whose totals differ from its stored boards."""
    versions = {version.robot: version for version in index.versions()}
    stored: dict[tuple[int, int], list[Shard]] = {}
    for at, shards in store.shards.items():
        # An index from an earlier moment than the boards may not know their versions.
        if all(name in versions for name in store.manifest.pairings[at].names):
            one, other = sorted(versions[name].id for name in store.manifest.pairings[at].names)
            stored.setdefault((one, other), []).extend(shards)
    last = max((shard.last for each in store.shards.values() for shard in each), default=0)
    with index.transaction() as database:
        if database.execute("PRAGMA user_version").fetchone()[0] < FORMAT:
            for statement in SCHEMA_2.split(";"):
                database.execute(statement)
        dealt = max(last, store.manifest.boards)
        database.execute("UPDATE progress SET dealt = max(dealt, ?)", [dealt])
        rows = database.execute("SELECT one, other, boards FROM matches").fetchall()
        known = {(one, other): boards for one, other, boards in rows}
        for pair in known.keys() | stored.keys():
            if known.get(pair, 0) != sum(shard.boards for shard in stored.get(pair, ())):
                _recount(database, pair, store, versions, stored.get(pair, ()))


def _recount(
    database: sqlite3.Connection,
    pair: tuple[int, int],
    store: Store,
    versions: Mapping[str, Version],
    shards: Iterable[Shard],
) -> None:
    database.execute("DELETE FROM matches WHERE one = ? AND other = ?", pair)
    either = "version = ?1 AND opponent = ?2 OR version = ?2 AND opponent = ?1"
    database.execute(f"DELETE FROM losses WHERE {either}", pair)
    for shard in sorted(shards, key=lambda each: each.first):
        names = store.manifest.pairings[shard.pairing].names
        _tally(database, [versions[name] for name in names], store.rows_of(shard))


def _tally(database: sqlite3.Connection, sides: Sequence[Version], rows: pa.Table) -> list[int]:
    """Add some boards of one pairing to the index. Returns how often each side ran out of time."""
    faults = _faults_in(rows)
    own = [[f for f in faults if f[SEAT_COLUMNS[Seat(f["fault_seat"])]] == s.robot] for s in sides]
    firsts = rows.select(["board", "margin"]).drop_null()
    boards, margins = np.asarray(firsts["board"]), np.asarray(firsts["margin"], float)
    order = 1 if sides[0].id < sides[1].id else -1
    totals = len(margins), order * margins.sum(), (margins**2).sum(), int((margins != 0).sum())
    database.execute(
        """INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            boards = boards + excluded.boards, total = total + excluded.total,
            squares = squares + excluded.squares, untied = untied + excluded.untied,
            faults = faults + excluded.faults, other_faults = other_faults + excluded.other_faults
        """,
        (*sorted(side.id for side in sides), *totals, *map(len, own[::order])),
    )
    is_clean = ~np.isin(boards, [fault["board"] for fault in faults])
    for side, other, sign, failures in zip(sides, sides[::-1], (1, -1), own, strict=True):
        gains = sign * margins * is_clean
        worst = [at for at in np.argsort(gains, kind="stable")[:WORST_BOARDS] if gains[at] < 0]
        losses = [(side.id, int(boards[at]), gains[at], other.id) for at in worst]
        database.executemany("REPLACE INTO losses VALUES (?, ?, ?, ?)", losses)
        database.execute(
            f"""DELETE FROM losses WHERE version = ?1 AND board NOT IN (
                SELECT board FROM losses WHERE version = ?1 ORDER BY margin LIMIT {WORST_BOARDS}
            )""",
            [side.id],
        )
        if failures:
            latest = "Board {board}, {fault_kind}:\n{fault_detail}".format_map(failures[-1])
            text = visible(latest, keep="\n")
            database.execute("REPLACE INTO notes VALUES (?, 'fault', ?)", (side.id, text))
    return [sum(fault["fault_kind"] == "timeout" for fault in each) for each in own]


def _faults_in(table: pa.Table) -> list[dict[str, Any]]:
    columns = ["board", "fault_seat", "fault_kind", "fault_detail", *SEAT_COLUMNS]
    return list(table.select(columns).filter(pc.is_valid(table["fault_kind"])).to_pylist())
