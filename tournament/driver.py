"""Runs a tournament: plans it, hands out shards and stores what comes back."""

import logging
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.robots.resolve import resolve_all
from trickwise.tournament import probation
from trickwise.tournament.admission import Examiner
from trickwise.tournament.dealing import prepare_dealing
from trickwise.tournament.folders import default_store
from trickwise.tournament.planning import Entry, check_resumable, plan, with_earlier_names
from trickwise.tournament.pool import OwnProcess, Pool
from trickwise.tournament.progress import Progress
from trickwise.tournament.ray_pool import RayPool, check_reachable
from trickwise.tournament.schedule import Schedule
from trickwise.tournament.shard import Conditions, Job, Shard
from trickwise.tournament.spec import Spec
from trickwise.tournament.store import Store, check_out_folder

log = logging.getLogger("trickwise")


def run_tournament(
    spec: Spec, *, progress: bool, pool_for: Callable[[Conditions], Pool] = OwnProcess
) -> tuple[Path, list[str]]:
    """Play what is missing. Returns the results folder, and the robots' names in order of entry.

    `pool_for` makes the pool of a spec with no workers.
    """
    if spec.out:
        check_out_folder(spec.out)
    entry = check_entry(spec)
    with Store(spec.out) if spec.out else default_store(entry) as store:
        if earlier := store.earlier_manifest():
            entry = entry._replace(entrants=with_earlier_names(spec, entry.entrants, earlier))
            check_resumable(entry, earlier, store.folder)
            if spec.boards and spec.boards < earlier.boards:
                log.warning("%s has %d boards, and keeps them all.", store.folder, earlier.boards)
        store.begin(plan(entry, earlier))
        log.info("%s %s", "Carrying on in" if earlier else "Results go to", store.folder)
        for pairing in store.files:
            probation.check_probation(store, pairing)
        if store.missing:
            with closing(_pool(entry, store.manifest.conditions, pool_for)) as pool:
                play_missing(store, pool, entry, progress=progress)
        store.tidy()
        return store.folder, [entrant.name for entrant in entry.entrants]


def check_entry(spec: Spec) -> Entry:
    entrants = resolve_all(spec.robots, spec.game, spec.folder)
    with closing(Examiner(in_process=spec.workers == 0 and not spec.isolate)) as examiner:
        entrants = [examiner.admit(entrant, spec.game) for entrant in entrants]
        dealing = prepare_dealing(spec, examiner)
    if 0 < dealing.count < (spec.boards or 0):
        raise UsageError(f"{spec.boards:,} boards need more than the {dealing.count:,} deals given")
    check_reachable(spec, entrants)
    return Entry(spec, entrants, dealing)


def _pool(entry: Entry, conditions: Conditions, pool_for: Callable[[Conditions], Pool]) -> Pool:
    if entry.spec.workers == 0:
        return pool_for(conditions)
    return RayPool(entry.spec, conditions, entry.entrants)


def play_missing(store: Store, pool: Pool, entry: Entry, *, progress: bool) -> None:
    pairings, missing = store.manifest.pairings, store.missing
    named = {entrant.name: entrant for entrant in entry.entrants}
    jobs = [
        Job(Shard(at, 1, 0), [named[each.robot], named[each.opponent]], entry.dealing.aides)
        for at, each in enumerate(pairings)
    ]
    total = sum(pairing.last - pairing.first + 1 for pairing in pairings)
    left = sum(shard.boards for shard in missing)
    # Isolated seats must be replaced whenever the pairing changes.
    schedule = Schedule(
        missing, [job.batch_size for job in jobs], by_pairing=store.manifest.isolate
    )
    started = time.monotonic()
    with closing(Progress(total - left, total, shown=progress)) as bar:
        while schedule or pool.is_busy:
            while schedule and pool.has_room:
                shard = schedule.take(pool.workers)
                given = entry.dealing.given_for(shard)
                pool.submit(jobs[shard.pairing]._replace(shard=shard, given=given))
            if not (answer := pool.collect()):
                bar.advance(0)
                continue
            shard, played = answer
            if played:
                store.add(played)
                schedule.note_speed(played.shard, played.seconds)
                bar.advance(played.shard.boards)
                if shard.first < pairings[shard.pairing].first + probation.BOARDS:
                    probation.check_probation(store, shard.pairing)
                shard = shard._replace(first=played.shard.last + 1)
            schedule.put_back(shard)
    seconds = time.monotonic() - started
    log.info("Played %s boards in %.1f s.", f"{left:,}", seconds)
