"""Results as Arrow files, made from a score sheet. docs/storage.md describes the columns."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from mmap import mmap

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trickwise.core.game import Game, game_named
from trickwise.core.notation import Term
from trickwise.core.seats import SEATS
from trickwise.tournament.engine.job import Job, PlaySettings, Section, Shard
from trickwise.tournament.engine.sheet import FAULT_KINDS, SHEET_BYTES, Sheet, validity
from trickwise.tournament.store import notes

FORMAT_VERSION = 3
BATCH_ROWS = 1 << 16
SEAT_COLUMNS = ("north", "east", "south", "west")
LABEL = pa.dictionary(pa.int8(), pa.string())
MAX_FILE_BYTES = 2 * SHEET_BYTES

Thinking = dict[str, tuple[int, float]]
"""By robot, its number of moves and the seconds that they took."""


# Imported files can name any number of players, and have more columns than a played table.
_IMPORTED = {
    **dict.fromkeys(("robot", "opponent", *SEAT_COLUMNS), pa.string()),
    "table_no": pa.uint32(),
    "file": pa.string(),
    "line": pa.int64(),
    "tags": pa.map_(pa.string(), pa.string()),
    "notes": pa.map_(pa.int32(), pa.string()),
    "comments": pa.list_(pa.string()),
}


def schema_of(game: Game, *, imported: bool = False) -> pa.Schema:
    moves = {
        "holders": pa.list_(pa.uint64(), 2),
        "auction": pa.list_(pa.uint8()),
        "play": pa.list_(pa.uint8(), _width(game)),
    }
    if game.in_python:
        moves = {"shuffle": moves["play"], "events": pa.list_(pa.uint16())}
    return pa.schema(
        {
            "robot": LABEL,
            "opponent": LABEL,
            "board": pa.int32(),
            "table_no": pa.uint8(),
            "hand": pa.uint16(),
            **dict.fromkeys(SEAT_COLUMNS, LABEL),
            "dealer": LABEL,
            **moves,
            "scores": pa.list_(pa.int32(), 4),
            "margin": pa.float32(),
            **{name: LABEL if labels else pa.int8() for name, labels in game.details.items()},
            "fault_seat": LABEL,
            "fault_kind": LABEL,
            "fault_detail": pa.string(),
        }
        | (_IMPORTED if imported else {})
    )


def _width(game: Game) -> int:
    """The most cards in the game's pack."""
    outline = getattr(game.name, "outline", None)
    return len(outline.pack) if outline else game.pack(game.rules()).bit_count()


def section_on(sheet: Sheet, settings: PlaySettings, job: Job, first_row: int) -> Section:
    """What the sheet holds of its latest job."""
    (moves, timed, seconds), (other_moves, other_timed, other_seconds) = sheet.thinking
    game = game_named(settings.game)
    tables = len(game.seatings(settings.rules))
    return Section(
        job.shard._replace(last=sheet.board - 1),
        (job.entrants[0].name, job.entrants[1].name),
        sheet.rows - first_row,
        sheet.faults_from(first_row),
        (moves, other_moves),
        (seconds * moves / max(timed, 1), other_seconds * other_moves / max(other_timed, 1)),
        None if job.seatings else sheet.differing_from(first_row, tables, _width(game)),
    )


def encode(
    sheet: Sheet, settings: PlaySettings, sections: Sequence[Section], room: mmap
) -> pa.Buffer:
    """The sheet's finished boards as a compressed Arrow file, at the start of `room`."""
    game = game_named(settings.game)
    schema, rows, memory = schema_of(game), sheet.rows, sheet.buffers()
    memory["robot"] = memory["opponent"] = memoryview(bytes(rows))
    memory |= {name: memory[f"seat{seat}"] for seat, name in enumerate(SEAT_COLUMNS)}
    memory |= {name: memory[f"detail{at}"] for at, name in enumerate(game.details)}
    memory["fault_detail"] = memory["fault_text"]
    if game.in_python:
        word_ends = np.frombuffer(memory["auction_ends"], np.int32, rows + 1) // 2
        memory |= {"shuffle": memory["play"], "events": memory["auction"]}
        memory["auction_ends"] = word_ends.data.cast("B")
    names: Sequence[str] = sections[0].names
    labels = {"robot": names[:1], "opponent": names[1:], "dealer": SEATS, **game.details}
    if len(sections) > 1:
        names = labels["robot"] = labels["opponent"] = _name_rows(sections, memory)
    labels |= {"fault_seat": SEATS, "fault_kind": FAULT_KINDS, **dict.fromkeys(SEAT_COLUMNS, names)}
    present = {"scores": "scored", "margin": "has_margin", "fault_detail": "fault_kind"}
    present |= {name: name for name in (*game.details, "fault_seat", "fault_kind")}
    present |= {name: name for name in SEAT_COLUMNS[len(game.seats(settings.rules)) :]}
    ends = {"auction": "auction_ends", "events": "auction_ends", "fault_detail": "fault_ends"}

    def column(name: str, kind: pa.DataType) -> pa.Array:
        bitmap = validity(memory[present[name]][:rows]) if name in present else None
        buffers = [bitmap and pa.py_buffer(bitmap)]
        values, size = pa.py_buffer(memory[name]), rows * getattr(kind, "list_size", 1)
        if name in ends:
            buffers.append(pa.py_buffer(memory[ends[name]]))
            size = memory[ends[name]][: 4 * rows + 4].cast("i")[rows]
        if kind == LABEL:
            words = strings(labels[name] or ())
            return pa.DictionaryArray.from_buffers(kind, rows, [*buffers, values], words)
        if kind.num_fields:
            items = pa.Array.from_buffers(kind.value_type, size, [None, values])
            return pa.Array.from_buffers(kind, rows, buffers, children=[items])
        return pa.Array.from_buffers(kind, rows, [*buffers, values])

    table = pa.Table.from_arrays(
        [column(field.name, field.type) for field in schema], schema=schema
    )
    if noted := notes.column_of(memory, rows):
        table = table.append_column(notes.COLUMN, noted)
    whole = pa.py_buffer(room)
    sink = pa.FixedSizeBufferWriter(whole)
    write(table, sections, sink)
    return whole.slice(0, sink.tell())  # Unlike bytes, Ray passes this on without copying it.


def _name_rows(sections: Sequence[Section], memory: dict[str, memoryview]) -> list[str]:
    """Return the robots of several pairings, and make each row's labels point into that list."""
    names = list(dict.fromkeys(name for each in sections for name in each.names))
    pairs = np.array([[*map(names.index, each.names)] for each in sections], np.int8)
    robots, opponents = np.repeat(pairs.T, [each.rows for each in sections], axis=1)
    memory["robot"], memory["opponent"] = robots.copy().data, opponents.copy().data
    for seat in SEAT_COLUMNS:
        sides = np.frombuffer(memory[seat], np.int8, len(robots))
        memory[seat] = np.where(sides < 0, sides, np.where(sides, opponents, robots)).data
    return names


def strings(words: Sequence[str]) -> pa.Array:
    # `pa.array` would import pandas where that is installed, which takes longer than a shard.
    encoded = [word.encode() for word in words]
    ends = accumulate(map(len, encoded), initial=0)
    offsets = b"".join(end.to_bytes(4, "little") for end in ends)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(words), buffers)


def rows_at(numbers: NDArray[np.int64]) -> pa.Array:
    """Row numbers for `take`."""
    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, pa.py_buffer(numbers)])


def hands_in(holders: Sequence[int], pack: int) -> tuple[int, int, int, int]:
    """The `holders` column, as each seat's set of cards."""
    low, high = holders
    return pack & ~low & ~high, low & ~high, high & ~low, low & high


def opening_actions(game: Game, codes: Iterable[int]) -> list[Term]:
    """The `auction` column: calls, and from 64 up the cards that were passed."""
    return [(game.call if code < 64 else game.card)._members[code % 64] for code in codes]


def thinking_in(schema: pa.Schema) -> Thinking:
    return {name: tuple(pair) for name, pair in json.loads(schema.metadata[b"thinking"]).items()}


def may_hold_faults(schema: pa.Schema) -> bool:
    return bool(schema.metadata.get(b"faults") != b"0")


def margins_in(arrow: bytes | pa.NativeFile) -> NDArray[np.float64]:
    """The margin of each board in an Arrow file, in order."""
    place = pa.ipc.open_file(arrow).schema.get_field_index("margin")
    only = pa.ipc.IpcReadOptions(included_fields=[place], use_threads=False)
    margins = pa.ipc.open_file(arrow, options=only).read_all()["margin"].drop_null()
    return np.concatenate([np.from_dlpack(chunk) for chunk in margins.chunks], dtype=float)


def margins_by_shard(
    arrow: bytes | pa.NativeFile, shards: Sequence[Shard]
) -> Iterator[tuple[Shard, NDArray[np.float64]]]:
    margins, start = margins_in(arrow), 0
    for shard in shards:
        yield shard, margins[start : start + shard.boards]
        start += shard.boards


def encode_batches(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> tuple[bytes, int]:
    """Encode batches as one file, holding one at a time. Returns the file and its row count."""
    sink, rows = pa.BufferOutputStream(), 0
    with _writer(sink, schema, {"thinking": "{}"}) as writer:
        for batch in batches:
            writer.write_batch(batch)
            rows += len(batch)
    return bytes(sink.getvalue().to_pybytes()), rows


def write(table: pa.Table, sections: Sequence[Section], sink: pa.NativeFile) -> None:
    thinking: Thinking = {}
    for each in sections:
        for name, moves, seconds in zip(each.names, each.moves, each.seconds, strict=True):
            before = thinking.get(name, (0, 0.0))
            thinking[name] = before[0] + moves, before[1] + seconds
    metadata = {
        "thinking": json.dumps(thinking),
        "faults": str(sum(each.faults for each in sections)),
        "sections": json.dumps(sections, separators=(",", ":")),
        **notes.metadata_of(table),
    }
    with _writer(sink, table.schema, metadata) as writer:
        writer.write_table(table, max_chunksize=BATCH_ROWS)


def _writer(
    sink: pa.NativeFile, schema: pa.Schema, metadata: dict[str, str]
) -> pa.ipc.RecordBatchFileWriter:
    metadata = {"trickwise_format": str(FORMAT_VERSION), **metadata}
    options = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", 1), use_threads=False)
    return pa.ipc.new_file(sink, schema.with_metadata(metadata), options=options)
