"""A folder's files as Arrow datasets, which read only the files that a query's filter allows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs

from trickwise.core.game import game_named
from trickwise.tournament.store import notes
from trickwise.tournament.store.arrow import rows_at, schema_of
from trickwise.tournament.store.inventory import Inventory, ShardFile
from trickwise.tournament.store.ordered import BATCH_ROWS, batches_in_order

MIRROR = "mirror_"
"""Prefix of the columns of the mirror table, which plays the same deal with the robots swapped."""
DIFFERS = "differs"
"""The column that is true in all of a board's rows if any move differs from the mirror table's."""
_FORMAT = ds.IpcFileFormat()
# Arrow's threads are quicker, but run up to 1 GiB ahead of a slow query.
_LEAN = {"use_threads": False, "batch_readahead": 2, "fragment_readahead": 2}
# DuckDB passes on no filter if any column holds a nested dictionary, so labels are offered as text.
_NOTES = notes.COLUMN.with_type(pa.list_(notes.note_type(pa.string())))


class StoredRows(ds.FileSystemDataset):  # type: ignore[misc]
    """The rows, file by file. DuckDB calls `scanner` with a query's columns and filter."""

    def __init__(self, inventory: Inventory, *, lean: bool) -> None:
        self._inventory, self._options = inventory, _LEAN if lean else {}
        manifest = inventory.manifest
        self._game = game_named(manifest.game)
        self._tables = len(manifest.settings.seatings)
        self._stored = schema_of(self._game, imported=bool(manifest.imported))
        super().__init__([], self._offered(), _FORMAT, pa.fs.LocalFileSystem())

    def scanner(self, **query: Any) -> ds.Scanner:
        files = self._files_for(query.get("filter"))
        fragments = [_FORMAT.make_fragment(self._inventory.sound[file]) for file in files]
        return self._dataset(fragments).scanner(**query | self._options)

    def _offered(self) -> pa.Schema:
        return self._stored.append(_NOTES)  # It is null in a file that lacks it.

    def _files_for(self, condition: ds.Expression | None) -> list[ShardFile]:
        files, pairings = list(self._inventory.sound), self._inventory.manifest.pairings
        text = "" if self._inventory.manifest.imported else str(condition)
        for side, column in enumerate(("robot", "opponent")):
            if column in text:
                names = [each.name for each in self._inventory.manifest.robots]
                guarantees = [ds.field(column) == name for name in names]
                allowed = set(self._possible(names, guarantees, condition))
                fitting = {at for at, each in enumerate(pairings) if each.names[side] in allowed}
                files = [f for f in files if any(each.pairing in fitting for each in f.shards)]
        if "board" in text:
            files = self._possible(files, [self._boards[file.path] for file in files], condition)
        return files

    @cached_property
    def _boards(self) -> dict[object, ds.Expression]:
        board = ds.field("board")
        return {
            file.path: (board >= min(each.first for each in file.shards))
            & (board <= max(each.last for each in file.shards))
            for file in self._inventory.sound
        }

    def _possible(
        self, items: Sequence[Any], guarantees: Sequence[ds.Expression], condition: ds.Expression
    ) -> list[Any]:
        """The items whose guarantee can satisfy `condition`, by Arrow's pruning of dummy files."""
        local = pa.fs.LocalFileSystem()
        dummies = [_FORMAT.make_fragment(f"/{at}", local, g) for at, g in enumerate(guarantees)]
        kept = self._dataset(dummies).get_fragments(condition)
        return [items[int(each.path[1:])] for each in kept]

    def _dataset(self, fragments: list[ds.Fragment]) -> ds.Dataset:
        return ds.FileSystemDataset(fragments, self.schema, _FORMAT, pa.fs.LocalFileSystem())


class OrderedRows(StoredRows):
    """The rows by pairing and board, whichever files hold them."""

    def scanner(self, **query: Any) -> ds.Scanner:
        batches = map(_with_notes, batches_in_order(self._inventory))
        return ds.Scanner.from_batches(batches, schema=self.schema, use_threads=False, **query)


class MirroredRows(StoredRows):
    """Each hand beside the same hand at its mirror table, where every seat has the other robot.

    A played board's tables are in one file, so this needs no join, and no more memory than a file.
    """

    def scanner(self, **query: Any) -> ds.Scanner:
        text = str(query.get("filter"))
        wanted = query.get("columns") or self.schema.names
        schema = pa.schema(each for each in self.schema if each.name in wanted or each.name in text)
        batches = self._batches(self._files_for(query.get("filter")), schema)
        return ds.Scanner.from_batches(batches, schema=schema, use_threads=False, **query)

    def _offered(self) -> pa.Schema:
        mirrors = (field.with_name(MIRROR + field.name) for field in self._stored)
        return pa.schema([*self._stored, *mirrors, pa.field(DIFFERS, pa.bool_())])

    def _batches(self, files: list[ShardFile], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        names = {"table_no", "hand", *(name.removeprefix(MIRROR) for name in schema.names)}
        if DIFFERS in names:
            names = names - {DIFFERS} | (
                {"events"} if self._game.in_python else {"auction", "play"}
            )
        places = sorted(map(self._stored.get_field_index, names))
        options = pa.ipc.IpcReadOptions(included_fields=places, use_threads=False)
        for file in files:
            reader = pa.ipc.open_file(self._inventory.sound[file], options=options)
            table = reader.read_all().combine_chunks()
            columns = {name: table[name].chunk(0) for name in names}
            own, other = _mirrors(columns["table_no"], columns["hand"], self._tables)
            if DIFFERS in schema.names:
                columns[DIFFERS] = _differs(columns, own, other)
            for at in range(0, len(own), BATCH_ROWS):
                rows = [rows_at(each[at : at + BATCH_ROWS]) for each in (own, other)]
                arrays = [
                    columns[name.removeprefix(MIRROR)].take(rows[name.startswith(MIRROR)])
                    for name in schema.names
                ]
                yield pa.record_batch(arrays, schema=schema)


def _with_notes(batch: pa.RecordBatch) -> pa.RecordBatch:
    if _NOTES.name not in batch.schema.names:
        return batch.append_column(_NOTES, pa.nulls(len(batch), _NOTES.type))
    return batch.set_column(batch.num_columns - 1, _NOTES, batch[_NOTES.name].cast(_NOTES.type))


def _mirrors(table_nos: pa.Array, hand_nos: pa.Array, tables: int) -> tuple[Any, Any]:
    """The rows that have a mirror, and those mirrors. Every board has all its tables, in order."""
    table_no, hand = (np.from_dlpack(each).astype(np.int64) for each in (table_nos, hand_nos))
    starts = np.flatnonzero(hand == 1)
    lengths = np.diff(starts, append=len(hand))
    own = np.flatnonzero(table_no <= tables // 2)
    mirror = np.cumsum(hand == 1)[own] - 1 + tables // 2
    is_matched = hand[own] <= lengths[mirror]
    return own[is_matched], (starts[mirror] + hand[own] - 1)[is_matched]


def _differs(columns: Mapping[str, pa.Array], own: Any, other: Any) -> pa.Array:
    table_no, hand = (np.from_dlpack(columns[name]) for name in ("table_no", "hand"))
    listed = columns["events" if "events" in columns else "auction"]
    calls, ends = map(np.from_dlpack, (listed.values, listed.offsets))
    lengths = np.diff(ends)
    is_other = lengths[own] != lengths[other]
    if "play" in columns:
        play = np.from_dlpack(columns["play"].flatten()).reshape(len(hand), -1).view(np.uint32)
        is_other |= (play[own] != play[other]).any(axis=1)
    alike = np.flatnonzero(~is_other)
    for at in range(lengths.max()):
        alike = alike[lengths[own[alike]] > at]
        is_other[alike] |= calls[ends[own[alike]] + at] != calls[ends[other[alike]] + at]
    boards = np.cumsum((table_no == 1) & (hand == 1))
    bits = np.packbits(np.isin(boards, boards[own[is_other]], kind="table"), bitorder="little")
    return pa.Array.from_buffers(pa.bool_(), len(hand), [None, pa.py_buffer(bits)])
