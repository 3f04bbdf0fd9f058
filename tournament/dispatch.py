"""Hands out the missing shards of a stage, and stores what comes back."""

import logging
import time
from contextlib import closing

from trickwise.core.text import counted
from trickwise.tournament.field import Field
from trickwise.tournament.filing import Filing
from trickwise.tournament.pool import Pool
from trickwise.tournament.progress import Progress
from trickwise.tournament.schedule import Schedule
from trickwise.tournament.shard import LoadFailure, Shard

WAITING_SHARDS = 8
"""For each worker: how far a sequential test may run ahead of a shard that is late."""

log = logging.getLogger("trickwise")


def play_missing(filing: Filing, pool: Pool, field: Field, *, progress: bool) -> None:
    store = filing.store
    missing, done = store.missing, store.boards
    total = done + sum(shard.boards for shard in missing)
    sizes = [field.batch_size(each) for each in store.manifest.pairings]
    # Isolated seats must be replaced whenever the pairing changes.
    schedule = Schedule(missing, sizes, by_pairing=store.manifest.isolate)
    started = time.monotonic()
    with closing(Progress(done, total, shown=progress, is_open=bool(store.manifest.sprt))) as bar:
        while (schedule or pool.is_busy) and not filing.is_decided:
            while schedule and pool.has_room:
                if pool.is_busy and filing.waiting > WAITING_SHARDS * pool.workers:
                    break
                pool.submit(field.job_for(schedule.take(pool.workers)))
            absent = len(store.manifest.set_aside)
            bar.advance(_collect(filing, pool, field, schedule), str(filing))
            if len(store.manifest.set_aside) > absent:
                bar.reduce_total(schedule.keep_only(field.is_on))
    boards = counted(store.boards - done, "board")
    log.info("Played %s in %.1f s.", boards, time.monotonic() - started)


def _collect(filing: Filing, pool: Pool, field: Field, schedule: Schedule) -> int:
    """Deal with the pool's next answer, and return the number of boards that it brought."""
    try:
        shard, played = pool.collect() or (Shard(0, 1, 0), None)
    except LoadFailure as failure:
        field.set_aside_unloadable(failure)
        return 0
    if not field.is_on(shard):
        return 0
    if not played:
        schedule.put_back(shard)
        return 0
    field.note(played)
    filing.take(played)
    schedule.note_speed(played.shard, played.seconds)
    schedule.put_back(shard._replace(first=played.shard.last + 1))
    field.judge_first_boards(played)
    return played.shard.boards
