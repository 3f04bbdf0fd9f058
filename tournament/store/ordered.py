"""Reads a folder's rows by pairing and board, however its shards fell into files."""

from collections.abc import Iterator
from functools import lru_cache

import pyarrow as pa

from trickwise.tournament.store.inventory import Inventory
from trickwise.tournament.store.sections import content_of

BATCH_ROWS = 1 << 12
HELD_FILES = 8


def batches_in_order(inventory: Inventory) -> Iterator[pa.RecordBatch]:
    files = list(inventory.sound)

    @lru_cache(HELD_FILES)
    def shards_in(at: int) -> list[pa.Table]:
        content = content_of(inventory.sound[files[at]], files[at].shards[0])
        spans = zip(content.starts, content.sections, strict=True)
        return [content.table.slice(start, section.rows) for start, section in spans]

    places = [(shard, at, nth) for at, f in enumerate(files) for nth, shard in enumerate(f.shards)]
    for _, at, nth in sorted(places):
        if len(files[at].shards) > 1:
            yield from shards_in(at)[nth].to_batches(BATCH_ROWS)
            continue
        reader = pa.ipc.open_file(inventory.sound[files[at]])
        for batch in map(reader.get_batch, range(reader.num_record_batches)):
            yield from (batch.slice(row, BATCH_ROWS) for row in range(0, len(batch), BATCH_ROWS))
