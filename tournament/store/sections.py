"""Reads the shards of an Arrow file apart, and joins those of several files into one."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from operator import add
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from trickwise.tournament.engine.job import Played, Section, Shard
from trickwise.tournament.store.arrow import rows_at, thinking_in, write

_ONE_THREAD = pa.ipc.IpcReadOptions(use_threads=False)


class Content(NamedTuple):
    """A file's rows, with the sections into which they fall."""

    table: pa.Table
    sections: Sequence[Section]

    @property
    def starts(self) -> list[int]:
        return list(accumulate((each.rows for each in self.sections[:-1]), initial=0))


def sections_in(schema: pa.Schema) -> list[Section]:
    return msgspec.json.decode(schema.metadata[b"sections"], type=list[Section])


def content_of(arrow: bytes | pa.NativeFile, shard: Shard) -> Content:
    """`shard` is the file's first, which in format 1 is known only from its name."""
    table = pa.ipc.open_file(arrow, options=_ONE_THREAD).read_all()
    if b"sections" in table.schema.metadata:
        return Content(table, sections_in(table.schema))
    names = table["robot"][0].as_py(), table["opponent"][0].as_py()
    moves, seconds = zip(*map(thinking_in(table.schema).__getitem__, names), strict=True)
    return Content(table, [Section(shard, names, len(table), _faults(table), moves, seconds)])


def merge(contents: Sequence[Content], keep: Callable[[Shard], bool] = bool) -> Played | None:
    """One file with the shards that `keep` accepts, in order, or None if there are none."""
    kept, offset = [], 0
    for content in contents:
        placed = zip(content.sections, content.starts, strict=True)
        kept += [(each, offset + start) for each, start in placed if keep(each.shard)]
        offset += len(content.table)
    if not kept:
        return None
    kept.sort()
    tables = [each.table for each in contents]  # Only some may have notes.
    table = pa.concat_tables(tables, promote_options="default").combine_chunks()
    rows = np.concatenate([np.arange(start, start + each.rows) for each, start in kept])
    if len(rows) < len(table) or (rows[1:] < rows[:-1]).any():
        table = table.take(rows_at(rows))
    sections = [kept[0][0]]
    for each, _ in kept[1:]:
        last = sections[-1]
        if (last.shard.pairing, last.shard.last + 1) == each.shard[:2]:
            sections[-1] = _joined(last, each)
        else:
            sections.append(each)
    return _file_of(table, sections)


def split(played: Played) -> list[Played]:
    """A file for each shard."""
    if len(played.sections) == 1:
        return [played]
    content = content_of(played.arrow, played.sections[0].shard)
    first, *rest = (
        _file_of(content.table.slice(start, each.rows), [each])
        for each, start in zip(content.sections, content.starts, strict=True)
    )
    return [first._replace(log=played.log), *rest]


def cut_short(played: Played, last_board: int) -> Played:
    """A file of one shard, without the boards after `last_board`."""
    content = content_of(played.arrow, played.sections[0].shard)
    table, sections = boards_in(content, played.sections[0].shard._replace(last=last_board))
    return _file_of(table, sections)._replace(log=played.log)


def boards_in(content: Content, shard: Shard) -> Content:
    """The rows of some boards, all of which are in one section."""
    for was, start in zip(content.sections, content.starts, strict=True):
        if was.shard.holds(shard):
            table = content.table.slice(start, was.rows)
            boards = np.concatenate([np.from_dlpack(chunk) for chunk in table["board"].chunks])
            first, end = map(int, np.searchsorted(boards, [shard.first, shard.last + 1]))
            table, share = table.slice(first, end - first), (end - first) / was.rows
            moves = round(was.moves[0] * share), round(was.moves[1] * share)
            seconds = was.seconds[0] * share, was.seconds[1] * share
            section = Section(shard, was.names, len(table), _faults(table), moves, seconds)
            return Content(table, [section])
    raise LookupError(shard)


def _joined(one: Section, other: Section) -> Section:
    return Section(
        one.shard._replace(last=other.shard.last),
        one.names,
        one.rows + other.rows,
        one.faults + other.faults,
        tuple(map(add, one.moves, other.moves)),
        tuple(map(add, one.seconds, other.seconds)),
        None if one.differed is None or other.differed is None else one.differed + other.differed,
    )


def _faults(table: pa.Table) -> int:
    return len(table) - int(table["fault_kind"].null_count)


def _file_of(table: pa.Table, sections: Sequence[Section]) -> Played:
    sink = pa.BufferOutputStream()
    write(table, sections, sink)
    arrow = sink.getvalue()
    return Played(sections, arrow, xxh3_64_intdigest(arrow))
