"""Between stored bridge rows and the records of PBN and LIN files."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from trickwise.core.bridge.files.codes import PACK
from trickwise.core.bridge.files.matching import Sides, matches_among, sides_of
from trickwise.core.bridge.files.record import Record
from trickwise.core.bridge.game import GAME
from trickwise.core.seats import SEATS
from trickwise.tournament.engine.sheet import FAULT_KINDS
from trickwise.tournament.store.arrow import SEAT_COLUMNS, hands_in, schema_of
from trickwise.tournament.store.inventory import Inventory
from trickwise.tournament.store.ordered import batches_in_order
from trickwise.tournament.store.stored_tables import UNNAMED, StoredTable

BATCH_ROWS = 2048
SCHEMA = schema_of(GAME, imported=True)

_LABELS: dict[str, Sequence[str]] = {name: each for name, each in GAME.details.items() if each}
_LABELS |= {"dealer": SEATS, "fault_seat": SEATS, "fault_kind": FAULT_KINDS}
_CODES = {name: {label: at for at, label in enumerate(each)} for name, each in _LABELS.items()}
_PADDING = b"\xff"
_SCORINGS = {
    "imps": "IMP",
    "victory_points": "IMP",
    "board_a_match": "BAM",
    "matchpoints": "MP",
    "cross_imps": "IMP;Cross",
}


class Row(NamedTuple):
    robot: str
    opponent: str
    board: int
    table_no: int
    margin: float | None
    file: str
    record: Record


def batch_of(rows: Sequence[Row]) -> pa.RecordBatch:
    columns: dict[str, Any] = dict(zip(Row._fields, zip(*rows, strict=True), strict=True))
    records: Sequence[Record] = columns["record"]
    for name in ("dealer", *GAME.details, "tags", "notes", "comments", "line"):
        columns[name] = [getattr(record, name) for record in records]
    columns |= zip(SEAT_COLUMNS, zip(*(each.names for each in records), strict=True), strict=True)
    faults = [record.fault for record in records]
    holders = [(e | w, s | w) for _, e, s, w in (record.hands for record in records)]
    scores = [record.score for record in records]
    cards = pa.py_buffer(b"".join(record.play.ljust(52, _PADDING) for record in records))
    calls = pa.array([record.auction for record in records], pa.binary())
    columns |= {
        "hand": [1] * len(rows),
        "holders": holders,
        "auction": pa.Array.from_buffers(
            SCHEMA.field("auction").type,
            len(rows),
            calls.buffers()[:2],
            children=[_bytes(calls.buffers()[2])],
        ),
        "play": pa.FixedSizeListArray.from_arrays(_bytes(cards), 52),
        "scores": [None if score is None else (score, -score, score, -score) for score in scores],
        "fault_seat": [fault and fault[0] for fault in faults],
        "fault_kind": [fault and FAULT_KINDS.index(fault[1]) for fault in faults],
        "fault_detail": [fault and fault[2] for fault in faults],
    }
    for name, labels in _LABELS.items():
        codes, words = pa.array(columns[name], pa.int8()), pa.array(map(str, labels), pa.string())
        columns[name] = pa.DictionaryArray.from_arrays(codes, words)
    return pa.record_batch([pa.array(columns[f.name], f.type) for f in SCHEMA], schema=SCHEMA)


def _bytes(buffer: pa.Buffer) -> pa.Array:
    return pa.Array.from_buffers(pa.uint8(), buffer.size, [None, buffer])


def sides_at(tables: Sequence[StoredTable]) -> list[Sides]:
    """Who sits North-South and who East-West at each imported table of a board."""
    records = [
        Record(
            hands=(),
            dealer=table.hands[0].deal.dealer.code,
            names=tuple(None if name == UNNAMED else name for name in table.names),
            contract=_CODES["contract"].get(table.hands[0].details["contract"]),
            auction=bytes(len(table.hands[0].actions)),
            tags=dict(table.tags or {}),
        )
        for table in tables
    ]
    sides = [*map(sides_of, records)]
    for first, second, (ns, ew), *_ in matches_among(records):
        is_turned = (records[first].dealer ^ records[second].dealer) & 1
        sides[first], sides[second] = (ns, ew), (ns, ew) if is_turned else (ew, ns)
    return sides


def stored_records(inventory: Inventory) -> Iterator[Record]:
    """Every table, with the tags from which an import finds its board and its match again."""
    scoring = _SCORINGS[str(inventory.manifest.rules["scoring"])]
    margin = 0.0
    for row in _stored_rows(inventory):
        record = _record(row)
        record.tags = {"Board": str(row["board"])} | record.tags
        if not inventory.manifest.imported:
            is_open = row["table_no"] == 1
            margin = row["margin"] if is_open else 0 - margin
            record.tags |= {
                "Scoring": scoring,
                "HomeTeam": row["robot"],
                "VisitTeam": row["opponent"],
                "Room": "Open" if is_open else "Closed",
            }
            if scoring == "IMP":
                record.tags["ScoreIMP"] = f"NS {margin:g}"
        yield record


def _stored_rows(inventory: Inventory) -> Iterator[dict[str, Any]]:
    for batch in batches_in_order(inventory):
        for at in range(0, len(batch), BATCH_ROWS):
            yield from batch.slice(at, BATCH_ROWS).to_pylist()


def _record(row: dict[str, Any]) -> Record:
    codes = {name: known.get(row[name]) for name, known in _CODES.items()}
    seat = codes["fault_seat"]
    return Record(
        hands=hands_in(row["holders"], PACK),
        dealer=SEATS.index(row["dealer"]),
        vulnerable=codes["vulnerable"],
        names=tuple(row[column] for column in SEAT_COLUMNS),
        auction=bytes(row["auction"]),
        play=bytes(row["play"]).rstrip(_PADDING),
        contract=codes["contract"],
        declarer=codes["declarer"],
        tricks=row["tricks"],
        score=row["scores"] and row["scores"][0],
        fault=None if seat is None else (seat, row["fault_kind"], row["fault_detail"]),
        tags=dict(row.get("tags", ())),
        notes=dict(row.get("notes", ())),
        comments=row.get("comments", []),
    )
