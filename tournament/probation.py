"""Stops a run whose robot fails on every one of its first boards: more would tell nothing."""

import pyarrow as pa

from trickwise.core.errors import TrickwiseError
from trickwise.core.seats import Seat
from trickwise.tournament.encoding import SEAT_COLUMNS, may_hold_faults
from trickwise.tournament.store import Store

BOARDS = 20


def check_probation(store: Store, at: int) -> None:
    """Judge the robots for which pairing `at` is the first."""
    pairings = store.manifest.pairings
    pairing, last = pairings[at], pairings[at].first + BOARDS - 1
    earlier = {name for each in pairings[:at] for name in (each.robot, each.opponent)}
    failures: dict[str, dict[int, str]] = {
        name: {} for name in (pairing.robot, pairing.opponent) if name not in earlier
    }
    for file in store.files.get(at, []) if failures else []:
        if file.shard.first > last:
            continue
        with pa.OSFile(str(file.path)) as handle:
            reader = pa.ipc.open_file(handle)
            if not may_hold_faults(reader.schema):
                continue
            batch = reader.get_batch(0)
        rows = sum(board <= last for board in batch["board"].to_pylist())
        for row in batch.slice(0, rows).to_pylist():
            if row["fault_seat"]:
                robot = row[SEAT_COLUMNS[Seat(row["fault_seat"])]]
                what = f"{row['fault_kind']} in seat {row['fault_seat']}:\n{row['fault_detail']}"
                failures.get(robot, {}).setdefault(row["board"], what)
    for name, boards in failures.items():
        if len(boards) == BOARDS:
            raise TrickwiseError(
                f"{name} failed on all of its first {BOARDS} boards, so the run has stopped. "
                f"Board {min(boards)}, {boards[min(boards)]}"
            )
