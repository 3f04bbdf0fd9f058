"""Hands out the missing shards of a stage, and stores what comes back."""

import time
from contextlib import closing

from trickwise.core.log import log
from trickwise.core.text.words import counted
from trickwise.tournament.engine.job import Job, LoadFailure, Played
from trickwise.tournament.pools.growing import GrowingPool
from trickwise.tournament.pools.local import LocalPool
from trickwise.tournament.progress import Progress
from trickwise.tournament.running.audit import Audit
from trickwise.tournament.running.field import Field
from trickwise.tournament.running.shard_queue import ShardQueue, Terms, task_seconds
from trickwise.tournament.running.storing import Storing
from trickwise.tournament.signals import raise_if_interrupted
from trickwise.tournament.store.sections import content_of, merge
from trickwise.tournament.store.writer import Store

Pool = LocalPool | GrowingPool
OVERRUN = 2
"""How many times its usual length a task may take before it stops short."""
WAITING_SHARDS = 8
"""A sequential test pauses once this many shards per worker are waiting for an earlier one."""
LOOK_SECONDS = 5
"""How often robots' files are looked at, to see which of them they write."""


def play_missing(
    storing: Storing, pool: Pool, field: Field, audit: Audit | None = None, *, progress: bool
) -> bool:
    """Returns False if the audit has taken boards away, so that others are now missing."""
    store, is_sound, looked_at = storing.store, True, 0.0
    missing, done = storing.missing, store.boards
    total = done + sum(shard.boards for shard in missing)
    kinds = {shard.pairing: Job(shard, field.entrants_of(shard), {}) for shard in missing}
    terms = {
        at: Terms(job.batch_size, job.needs, bool(job.concurrency)) for at, job in kinds.items()
    }
    # Isolated seats must be replaced whenever the pairing changes. But a test needs every pairing.
    by_pairing = any(map(field.is_isolated, missing)) and not store.manifest.sprt
    queue = ShardQueue(missing, terms, by_pairing=by_pairing)
    pool.expect([each.needs for each in terms.values()])
    started, all_wait = time.monotonic(), all(each.waits for each in terms.values())
    with closing(Progress(done, total, shown=progress, is_open=bool(store.manifest.sprt))) as bar:
        while (queue or pool.is_busy) and not storing.is_over and is_sound:
            pool.ask_for_workers(
                lambda: (1, None) if all_wait else _work_ahead(store, total, queue.pace)
            )
            workers = pool.workers
            is_held_up = pool.is_busy and storing.waiting > WAITING_SHARDS * workers
            for _ in range(pool.room):
                if is_held_up or not (shards := queue.take(workers)):
                    break
                seconds = OVERRUN * task_seconds(workers)
                pool.play([field.job_for(shard, seconds) for shard in shards])
            absent = field.absences
            bar.advance(_collect(storing, pool, field, queue, audit), str(storing))
            if field.absences > absent:
                bar.reduce_total(queue.keep_only(field.is_on))
            is_last = storing.is_over or not (queue or pool.is_busy)
            if audit and (is_last or not queue.is_waiting):  # Its calls count within a concurrency.
                is_sound = audit.check_new_boards(field, is_last=is_last)
            if is_last or time.monotonic() > looked_at + LOOK_SECONDS:
                field.note_outputs()
                looked_at = time.monotonic()
    while pool.is_busy and not is_sound:
        pool.collect()
    if is_sound:
        boards = counted(store.boards - done, "board")
        log.info("Played %s in %.1f s.", boards, time.monotonic() - started)
    return is_sound


def _work_ahead(store: Store, total: int, pace: float | None) -> tuple[int, float | None]:
    boards = total - store.boards
    if store.manifest.sprt:  # Its total is only a cap: expect it to go on as long as it has so far.
        boards = min(boards, max(1000, store.boards))
    return boards, pace and boards * pace


def _collect(
    storing: Storing, pool: Pool, field: Field, queue: ShardQueue, audit: Audit | None
) -> int:
    """Deal with all the answers that the pool has, and return the number of boards in them."""
    answers = pool.collect()
    raise_if_interrupted()  # A robot that swallowed Ctrl-C may have moved differently.
    for _, answer in answers:
        if isinstance(answer, LoadFailure):
            field.set_aside_unloadable(answer)
    arrivals = []
    for shards, answer in answers:
        reached: dict[int, int] = {}
        queue.is_waiting &= not any(each.concurrency for each in field.entrants_of(shards[0]))
        if isinstance(answer, Played):
            for section, seconds in zip(answer.sections, answer.seconds, strict=True):
                queue.note_speed(section.shard, seconds)
                reached[section.shard.pairing] = section.shard.last
            field.note(answer)
            if audit:
                audit.expect(answer)
            arrivals += _still_wanted(answer, field)
        for shard in filter(field.is_on, shards):
            queue.put_back(shard._replace(first=reached.get(shard.pairing, shard.first - 1) + 1))
    storing.take(arrivals)
    field.judge_first_boards(each for played in arrivals for each in played.sections)
    return sum(played.boards for played in arrivals)


def _still_wanted(played: Played, field: Field) -> list[Played]:
    """What was played, without the boards of any robot that has been set aside meanwhile."""
    if all(field.is_on(each.shard) for each in played.sections):
        return [played]
    rest = merge([content_of(played.arrow, played.sections[0].shard)], field.is_on)
    return [rest._replace(log=played.log)] if rest else []
