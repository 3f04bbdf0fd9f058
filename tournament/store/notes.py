"""Robots' notes as a column of an Arrow file. Only a file that has some has the column."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from trickwise.core.note_values import KINDS

Value = bool | int | float | str
Notes = dict[int, dict[str, Value]]
"""A hand's notes, by the number of the move."""


def note_type(label: pa.DataType) -> pa.DataType:
    return pa.struct({"move": pa.uint16(), "label": label, "number": pa.float64()})


_LABEL = pa.dictionary(pa.int32(), pa.string())
_NOTE = note_type(_LABEL)
COLUMN = pa.field("move_notes", pa.list_(_NOTE))
"""A label is `KEY=TEXT`, or else `KEY:KIND` beside a `number`."""
MAX_COLUMNS = 200
_HEAD = re.compile(r"([^=:]+)(?::(\w+))?")


def column_of(memory: Mapping[str, memoryview], rows: int) -> pa.Array | None:
    """The notes on a score sheet, or None if it has none."""
    if not (size := memory["note_ends"][: 4 * rows + 4].cast("i")[rows]):
        return None

    def buffers(*names: str) -> list[pa.Buffer | None]:
        return [None, *(pa.py_buffer(memory[name]) for name in names)]

    labels = memory["label_count"][:4].cast("i")[0]
    words = pa.Array.from_buffers(pa.string(), labels, buffers("label_ends", "label_text"))
    parts = [
        pa.Array.from_buffers(pa.uint16(), size, buffers("note_move")),
        pa.DictionaryArray.from_buffers(_LABEL, size, buffers("note_label"), words),
        pa.Array.from_buffers(pa.float64(), size, buffers("note_number")),
    ]
    notes = pa.Array.from_buffers(_NOTE, size, [None], children=parts)
    return pa.Array.from_buffers(COLUMN.type, rows, buffers("note_ends"), children=[notes])


def metadata_of(table: pa.Table) -> dict[str, str]:
    """Each key's kind, which lets a view have its columns before any row is read."""
    if COLUMN.name not in table.column_names:
        return {}
    words = (chunk.values.field("label").dictionary for chunk in table[COLUMN.name].chunks)
    return {"notes": json.dumps(_widest({_head(w) for each in words for w in each.to_pylist()}))}


def kinds_in(schemas: Iterable[pa.Schema]) -> dict[str, str]:
    """The keys of some files' notes, each with the kind that holds all its values."""
    texts = {schema.metadata.get(b"notes", b"{}") for schema in schemas}
    return _widest({pair for text in texts for pair in json.loads(text).items()})


def read_notes(stored: Iterable[Mapping[str, Any]] | None) -> Notes:
    notes: Notes = {}
    for note in stored or ():
        key, kind = _head(note["label"])
        number = {"bool": bool, "int": int, "float": float}.get(kind)
        value = number(note["number"]) if number else note["label"][len(key) + 1 :]
        notes.setdefault(note["move"], {})[key] = value
    return notes


def in_words(values: Mapping[str, Value]) -> str:
    texts = {
        key: f"{value:.6g}" if type(value) is float else value for key, value in values.items()
    }
    return ", ".join(f"{key}={text}" for key, text in texts.items())


def _head(label: str) -> tuple[str, str]:
    found = _HEAD.match(label)
    assert found
    return found[1], found[2] or "text"


def _widest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    kinds = dict(sorted(pairs, key=lambda pair: (pair[0], KINDS.index(pair[1]))))
    return dict([*kinds.items()][:MAX_COLUMNS])
