"""Hands out the missing shards of a stage, and stores what comes back."""

import time
from contextlib import closing

from trickwise.core.log import log
from trickwise.core.text.words import counted
from trickwise.tournament.engine.job import LoadFailure, Shard
from trickwise.tournament.pools.local import LocalPool
from trickwise.tournament.pools.ray_pool import RayPool
from trickwise.tournament.progress import Progress
from trickwise.tournament.running.field import Field
from trickwise.tournament.running.shard_queue import ShardQueue
from trickwise.tournament.running.storing import Storing
from trickwise.tournament.store.writer import Store

Pool = LocalPool | RayPool
WAITING_SHARDS = 8
"""The shards, for each worker, by which a sequential test may run ahead of a late one."""


def play_missing(storing: Storing, pool: Pool, field: Field, *, progress: bool) -> None:
    store = storing.store
    missing, done = store.missing, store.boards
    total = done + sum(shard.boards for shard in missing)
    sizes = [field.batch_size(each) for each in store.manifest.pairings]
    # Isolated seats must be replaced whenever the pairing changes.
    queue = ShardQueue(missing, sizes, by_pairing=store.manifest.isolate)
    pool.expect([field.needs_for(shard) for shard in missing])
    started = time.monotonic()
    with closing(Progress(done, total, shown=progress, is_open=bool(store.manifest.sprt))) as bar:
        while (queue or pool.is_busy) and not storing.is_decided:
            pool.ask_for_workers(lambda: queue.work_left(_boards_ahead(store, total)))
            while queue and pool.has_room:
                if pool.is_busy and storing.waiting > WAITING_SHARDS * pool.workers:
                    break
                pool.play(field.job_for(queue.take(pool.workers)))
            absent = len(store.manifest.set_aside)
            bar.advance(_collect(storing, pool, field, queue), str(storing))
            if len(store.manifest.set_aside) > absent:
                bar.reduce_total(queue.keep_only(field.is_on))
    boards = counted(store.boards - done, "board")
    log.info("Played %s in %.1f s.", boards, time.monotonic() - started)


def _boards_ahead(store: Store, total: int) -> int:
    """A sequential test's `total` is only a cap: it may well go on as long as it has so far."""
    left = total - store.boards
    return min(left, max(1000, store.boards)) if store.manifest.sprt else left


def _collect(storing: Storing, pool: Pool, field: Field, queue: ShardQueue) -> int:
    """Deal with the pool's next answer, and return the number of boards that it brought."""
    try:
        shard, played = pool.collect() or (Shard(0, 1, 0), None)
    except LoadFailure as failure:
        field.set_aside_unloadable(failure)
        return 0
    if not field.is_on(shard):
        return 0
    if not played:
        queue.put_back(shard)
        return 0
    field.note(played)
    storing.take(played)
    queue.note_speed(played.shard, played.seconds)
    queue.put_back(shard._replace(first=played.shard.last + 1))
    field.judge_first_boards(played)
    return played.shard.boards
