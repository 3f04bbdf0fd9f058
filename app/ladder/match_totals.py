"""Stores a round's boards as they come, and puts each match's totals in the index."""

import sqlite3
import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from trickwise.core.seats import Seat
from trickwise.core.text.words import visible
from trickwise.ladder.index import Index, Version
from trickwise.tournament.engine.job import Played, Shard
from trickwise.tournament.running.storing import OrderedStoring
from trickwise.tournament.store.arrow import SEAT_COLUMNS
from trickwise.tournament.store.writer import Store

WORST_BOARDS = 10
MAX_LOG = 20_000


class RoundStoring(OrderedStoring):
    """Stores each match's boards in order, so that the round can stop at any moment."""

    def __init__(self, store: Store, first_pairing: int, seconds: float) -> None:
        super().__init__(store)
        new = list(enumerate(store.manifest.pairings))[first_pairing:]
        self._shards = [Shard(at, each.first, each.last) for at, each in new]
        self._due = {shard.pairing: shard.first for shard in self._shards}
        self._deadline = time.monotonic() + seconds
        self.logs: dict[str, str] = {}
        self.thinking: dict[str, float] = {}
        """By robot, what it has printed, and the seconds that it has thought."""

    @property
    def missing(self) -> list[Shard]:
        return self._shards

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
        has_begun = any(self._due[each.pairing] > each.first for each in self._shards)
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


def close_matches(store: Store, index: Index, storing: RoundStoring | None = None) -> None:
    """End each match at its last stored board, and recount any whose indexed totals are stale."""
    pairings = list(store.manifest.pairings)
    for at, pairing in enumerate(pairings):
        last = max((shard.last for shard in store.shards.get(at, ())), default=pairing.first - 1)
        pairings[at] = structs.replace(pairing, last=last) if last < pairing.last else pairing
    if pairings != store.manifest.pairings:
        store.revise(structs.replace(store.manifest, pairings=pairings))
    known = dict(index.rows("SELECT pairing, boards FROM matches"))
    versions = {version.robot: version for version in index.versions()}
    played: dict[str, int] = {}
    waited: dict[str, float] = {}
    with index.transaction() as database:
        for at, pairing in enumerate(pairings):
            shards = sorted(store.shards.get(at, ()))
            if (boards := sum(shard.boards for shard in shards)) != known.get(at, 0):
                tables = [store.rows_of(shard) for shard in shards]
                timeouts = _tally(database, at, [versions[name] for name in pairing.names], tables)
                for name, count in zip(pairing.names, timeouts, strict=True):
                    played[name] = played.get(name, 0) + boards
                    waited[name] = waited.get(name, 0) + count * store.manifest.move_time
        if storing:
            _note_round(database, versions, storing, played, waited)


def _note_round(
    database: sqlite3.Connection,
    versions: Mapping[str, Version],
    storing: RoundStoring,
    played: Mapping[str, int],
    waited: Mapping[str, float],
) -> None:
    for name, boards in played.items():
        seconds = (storing.thinking.get(name, 0) + waited[name]) / max(boards, 1)
        query = "UPDATE versions SET board_seconds = ? WHERE id = ?"
        database.execute(query, (seconds, versions[name].id))
    for name, text in storing.logs.items():
        database.execute(
            f"""INSERT INTO notes VALUES (?, 'log', ?)
            ON CONFLICT DO UPDATE SET text = substr(text || excluded.text, -{MAX_LOG})""",
            (versions[name].id, text),
        )


def _tally(
    database: sqlite3.Connection, pairing: int, sides: Sequence[Version], tables: Sequence[pa.Table]
) -> list[int]:
    """Index one match. Returns how often each side ran out of time."""
    faults = [row for table in tables for row in _faults_in(table)]
    own = [[f for f in faults if f[SEAT_COLUMNS[Seat(f["fault_seat"])]] == s.robot] for s in sides]
    firsts = [table.select(["board", "margin"]).drop_null() for table in tables]
    boards, margins = (
        np.concatenate([[], *(np.asarray(each[name]) for each in firsts)])
        for name in ("board", "margin")
    )
    totals = len(margins), margins.sum(), (margins**2).sum(), int(np.count_nonzero(margins))
    row = pairing, sides[0].id, sides[1].id, *totals, *map(len, own)
    database.execute("REPLACE INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    is_clean = ~np.isin(boards, [fault["board"] for fault in faults])
    database.execute("DELETE FROM losses WHERE pairing = ?", [pairing])
    for side, sign, failures in zip(sides, (1, -1), own, strict=True):
        gains = sign * margins * is_clean
        worst = [at for at in np.argsort(gains, kind="stable")[:WORST_BOARDS] if gains[at] < 0]
        losses = [(side.id, int(boards[at]), gains[at], pairing) for at in worst]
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
