"""Runs a tournament: plans it, hands out shards and stores what comes back."""

import logging
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from trickwise.robots.entrant import Entrant
from trickwise.robots.resolve import resolve_all
from trickwise.tournament import probation
from trickwise.tournament.admission import admit
from trickwise.tournament.folders import default_store
from trickwise.tournament.planning import check_resumable, plan, with_earlier_names
from trickwise.tournament.pool import OwnProcess, Pool
from trickwise.tournament.progress import Progress
from trickwise.tournament.ray_pool import RayPool, check_reachable
from trickwise.tournament.schedule import Schedule
from trickwise.tournament.spec import Spec
from trickwise.tournament.store import Store, check_out_folder

log = logging.getLogger("trickwise")


def run_tournament(spec: Spec, *, progress: bool) -> tuple[Path, list[str]]:
    """Play what is missing. Returns the results folder, and the robots' names in order of entry."""
    if spec.out:
        check_out_folder(spec.out)
    entrants = resolve_all(spec.robots, spec.game, spec.folder)
    entrants = admit(entrants, spec.game, in_process=spec.workers == 0 and not spec.isolate)
    check_reachable(spec, entrants)

    with Store(spec.out) if spec.out else default_store(spec, entrants) as store:
        if earlier := store.earlier_manifest():
            entrants = with_earlier_names(spec, entrants, earlier)
            check_resumable(spec, entrants, earlier, store.folder)
            if spec.boards and spec.boards < earlier.boards:
                log.warning("%s has %d boards, and keeps them all.", store.folder, earlier.boards)
        store.begin(plan(spec, entrants, earlier))
        log.info("%s %s", "Carrying on in" if earlier else "Results go to", store.folder)
        for pairing in store.files:
            probation.check_probation(store, pairing)
        if store.missing:
            conditions = store.manifest.conditions
            pool = (
                OwnProcess(conditions) if spec.workers == 0 else RayPool(spec, conditions, entrants)
            )
            with closing(pool):
                play_missing(store, pool, {each.name: each for each in entrants}, progress=progress)
        store.tidy()
        return store.folder, [entrant.name for entrant in entrants]


def play_missing(
    store: Store, pool: Pool, entrants: Mapping[str, Entrant], *, progress: bool
) -> None:
    pairings, missing = store.manifest.pairings, store.missing
    total = sum(pairing.last - pairing.first + 1 for pairing in pairings)
    left = sum(shard.boards for shard in missing)
    # Isolated seats must be replaced whenever the pairing changes.
    schedule = Schedule(missing, by_pairing=store.manifest.isolate)
    started = time.monotonic()
    with closing(Progress(total - left, total, shown=progress)) as bar:
        while schedule or pool.is_busy:
            while schedule and pool.has_room:
                shard = schedule.take(pool.workers)
                pairing = pairings[shard.pairing]
                pool.submit(shard, [entrants[pairing.robot], entrants[pairing.opponent]])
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
