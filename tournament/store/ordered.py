"""Reads a folder's rows by pairing and board, however its shards fell into files."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from trickwise.tournament.engine.job import Shard
from trickwise.tournament.store.arrow import rows_at
from trickwise.tournament.store.inventory import Inventory, ShardFile
from trickwise.tournament.store.sections import content_of

BATCH_ROWS = 1 << 12
HELD_BYTES = 32 << 20
"""About how much of the files that hold several shards is in memory at once, before decoding."""


class _Place(NamedTuple):
    shard: Shard
    nth: int
    """Its position among the file's shards."""
    file: ShardFile


def batches_in_order(inventory: Inventory) -> Iterator[pa.RecordBatch]:
    places = sorted(_Place(s, nth, f) for f in inventory.sound for nth, s in enumerate(f.shards))
    group: list[_Place] = []
    bytes_a_board = {file.path: file.size / file.boards for file in inventory.sound}
    size = 0.0
    for place in places:
        group.append(place)
        size += place.shard.boards * bytes_a_board[place.file.path]
        if size > HELD_BYTES or place is places[-1]:
            yield from _batches_of(inventory, group)
            group, size = [], 0


def _batches_of(inventory: Inventory, group: list[_Place]) -> Iterator[pa.RecordBatch]:
    shared = defaultdict(list)
    for place in group:
        if len(place.file.shards) > 1:
            shared[place.file.path].append(place)
    held = {}
    for places in shared.values():
        file = places[0].file
        content = content_of(inventory.sound[file], file.shards[0])
        starts = content.starts
        # The group's shards are contiguous in the file. Copying them frees the other rows.
        first, last = places[0].nth, places[-1].nth
        rows = np.arange(starts[first], starts[last] + content.sections[last].rows)
        table = content.table.take(rows_at(rows))
        for shard, nth, _ in places:
            held[shard] = table.slice(starts[nth] - starts[first], content.sections[nth].rows)
    for shard, _, file in group:
        if shard in held:
            yield from held.pop(shard).to_batches(BATCH_ROWS)
            continue
        reader = pa.ipc.open_file(inventory.sound[file])
        for batch in map(reader.get_batch, range(reader.num_record_batches)):
            yield from (batch.slice(row, BATCH_ROWS) for row in range(0, len(batch), BATCH_ROWS))
