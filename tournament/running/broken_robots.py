"""Finds the robots that fail on all their first boards, since more would tell nothing."""

from bisect import bisect_right
from collections.abc import Container
from typing import Any, NamedTuple

import pyarrow as pa

from trickwise.core.python_games.history import KINDS
from trickwise.core.seats import Seat
from trickwise.tournament.engine.job import Shard
from trickwise.tournament.store.arrow import SEAT_COLUMNS, may_hold_faults
from trickwise.tournament.store.inventory import ShardFile
from trickwise.tournament.store.sections import sections_in
from trickwise.tournament.store.writer import Store

BOARDS = 20
FEWEST_FAULTS = 15
"""Faults in the first `BOARDS`. Not all: a robot that cannot play survives passed-out boards."""
FEWEST_DEALS = 5
"""Pairings share deals, so failing on one deal against many robots shows little."""


class Record(NamedTuple):
    """How one robot fared on some boards."""

    boards: set[int]
    faults: dict[int, str]
    has_played: bool
    """Whether the robot got through a board that was not passed out."""


def bound_robots(store: Store) -> set[str]:
    """The robots whose stored boards are worth keeping.

    A broken robot is not among them, nor one that has had faults and has never played a board out.
    """
    pairings = store.manifest.pairings
    kept = set(store.shards)
    suspects = {name for file in store.files for at in _faulty(file) for name in pairings[at].names}
    # A robot may seem sound only because its opponent always failed first, so look again.
    while unsound := {name for name in suspects if _is_unsound(store, name, kept)}:
        kept = {at for at in kept if unsound.isdisjoint(pairings[at].names)}
        suspects -= unsound
    return {name for at in kept for name in pairings[at].names}


def failure_of(store: Store, name: str, kept: Container[int]) -> tuple[str, str] | None:
    """If a robot is broken, that finding and its first fault. Pairings in `kept` always count."""
    firsts: list[tuple[Shard, int]] = []
    for at, pairing in enumerate(store.manifest.pairings):
        if name in pairing.names and (at in kept or store.manifest.is_on(pairing)):
            last = min(pairing.last, pairing.first + BOARDS - 1)
            shards = sorted(each for each in store.shards.get(at, ()) if each.first <= last)
            stored = sum(min(each.last, last) - each.first + 1 for each in shards)
            if stored < max(FEWEST_DEALS, last - pairing.first + 1):
                return None
            firsts += [(shard, last) for shard in shards]
    boards, faults = 0, list[tuple[int, str]]()
    for shard, last in firsts:
        record = _record_of(name, store.rows_of(shard), last)
        if record.has_played:
            return None
        boards += len(record.boards)
        faults += record.faults.items()
    if boards < BOARDS or len(faults) < FEWEST_FAULTS:
        return None
    unless = " that were not passed out" if len(faults) < boards else ""
    board, fault = faults[0]
    return f"{name} failed on all of its first {BOARDS} boards{unless}", f"Board {board}, {fault}"


def _is_unsound(store: Store, name: str, kept: set[int]) -> bool:
    has_failed = False
    for at in kept:
        if name not in store.manifest.pairings[at].names:
            continue
        for shard in store.shards[at]:
            record = _record_of(name, store.rows_of(shard), shard.first + BOARDS - 1)
            if record.has_played:
                return bool(failure_of(store, name, kept))
            has_failed |= bool(record.faults)
    return has_failed


def _faulty(file: ShardFile) -> list[int]:
    """The pairings that may have a fault in this file."""
    with pa.OSFile(str(file.path)) as handle:
        schema = pa.ipc.open_file(handle).schema
    if not may_hold_faults(schema):
        return []
    if len(file.shards) == 1:
        return [file.shards[0].pairing]
    return [each.shard.pairing for each in sections_in(schema) if each.faults]


def _record_of(name: str, table: pa.Table, last_board: int) -> Record:
    early = bisect_right(table["board"], last_board, key=lambda board: board.as_py())
    rows = table.slice(0, early).to_pylist()
    faults: dict[int, str] = {}
    for row in rows:
        if (seat := row["fault_seat"]) and row[SEAT_COLUMNS[Seat(seat)]] == name:
            text = f"{row['fault_kind']} in seat {seat}:\n{row['fault_detail']}"
            faults.setdefault(row["board"], text)
    played = {row["board"] for row in rows if _has_play(row) or row["scores"] != [0] * 4}
    return Record({row["board"] for row in rows}, faults, bool(played - faults.keys()))


def _has_play(row: dict[str, Any]) -> bool:
    if "events" in row:
        return any(KINDS[word >> 13] == "play" for word in row["events"])
    return bool(row["play"][0] < 64)
