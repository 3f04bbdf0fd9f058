"""Finds the robots that fail on every one of their first boards: more would tell nothing."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from trickwise.core.seats import Seat
from trickwise.tournament.encoding import SEAT_COLUMNS, may_hold_faults
from trickwise.tournament.inventory import ShardFile
from trickwise.tournament.manifest import Manifest
from trickwise.tournament.shard import Shard
from trickwise.tournament.store import Store

BOARDS = 20
FEWEST_DEALS = 5
"""Pairings share deals, and failing on one deal against many robots shows little."""


def bound_robots(store: Store) -> set[str]:
    """The robots whose stored boards are worth keeping.

    One that has finished no board without a fault is not among them, and nor are its boards.
    """
    pairings = store.manifest.pairings
    kept = {at for at, files in store.files.items() if files}
    while True:
        sound: set[str] = set()
        for at in kept:
            for file in store.files[at]:
                if names := set(pairings[at].names) - sound:
                    last = min(file.shard.last, file.shard.first + BOARDS - 1)
                    failed = [robot for robot, _ in _first_faults(file, last)]
                    sound |= {n for n in names if failed.count(n) <= last - file.shard.first}
        # A robot may have seemed sound only because its opponent always failed first.
        if kept == (kept := {at for at in kept if sound.issuperset(pairings[at].names)}):
            return {name for at in kept for name in pairings[at].names}


def first_boards(manifest: Manifest) -> dict[str, list[Shard]]:
    """For each robot, the boards on which it is judged. Short matches count one after another."""
    boards: dict[str, list[Shard]] = {}
    for at, pairing in enumerate(manifest.pairings):
        for name in pairing.names if manifest.is_on(pairing) else ():
            left = BOARDS - sum(shard.boards for shard in boards.setdefault(name, []))
            if left and pairing.boards >= FEWEST_DEALS:
                last = min(pairing.last, pairing.first + left - 1)
                boards[name].append(Shard(at, pairing.first, last))
    return boards


def failure_of(store: Store, name: str, boards: list[Shard]) -> str | None:
    """The robot's first fault on these boards, if they are enough and it failed on them all."""
    faults = {
        (shard.pairing, board): text
        for shard in boards
        for file in store.files.get(shard.pairing, [])
        if file.shard.first <= shard.last
        for (robot, board), text in _first_faults(file, shard.last).items()
        if robot == name
    }
    return f"Board {min(faults)[1]}, {faults[min(faults)]}" if len(faults) == BOARDS else None


def _first_faults(file: ShardFile, last_board: int) -> dict[tuple[str, int], str]:
    """By robot and board."""
    faults: dict[tuple[str, int], str] = {}
    for row in _rows_with_faults(file, last_board):
        seat = row["fault_seat"]
        text = f"{row['fault_kind']} in seat {seat}:\n{row['fault_detail']}"
        faults.setdefault((row[SEAT_COLUMNS[Seat(seat)]], row["board"]), text)
    return faults


def _rows_with_faults(file: ShardFile, last_board: int) -> Iterator[dict[str, Any]]:
    with pa.OSFile(str(file.path)) as handle:
        reader = pa.ipc.open_file(handle)
        if may_hold_faults(reader.schema):
            batch = reader.get_batch(0)
            rows = bisect_right(batch["board"].to_pylist(), last_board)
            yield from (row for row in batch.slice(0, rows).to_pylist() if row["fault_seat"])
