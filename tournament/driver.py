"""Runs a tournament: plans it, hands out shards and stores what comes back."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from msgspec import structs

from trickwise.core.text import counted
from trickwise.tournament import formats, probation
from trickwise.tournament.encoding import margins_in
from trickwise.tournament.entry import Entry, check_entry
from trickwise.tournament.filing import Filing, filing_for
from trickwise.tournament.folders import default_store
from trickwise.tournament.manifest import Manifest
from trickwise.tournament.planning import check_resumable, plan, with_earlier_names
from trickwise.tournament.pool import OwnProcess, Pool
from trickwise.tournament.progress import Progress
from trickwise.tournament.ray_pool import RayPool
from trickwise.tournament.schedule import Schedule
from trickwise.tournament.shard import Conditions, Job, Shard
from trickwise.tournament.spec import Spec
from trickwise.tournament.store import Store, check_out_folder

WAITING_SHARDS = 8
"""For each worker: how far a sequential test may run ahead of a shard that is late."""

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
    with Store(spec.out) if spec.out else default_store(entry) as store, ExitStack() as stack:
        if earlier := store.earlier_manifest():
            entry = entry._replace(entrants=with_earlier_names(spec, entry.entrants, earlier))
            check_resumable(entry, earlier, store.folder)
            if spec.boards and spec.boards < earlier.boards:
                log.warning("%s has %d boards, and keeps them all.", store.folder, earlier.boards)
        store.begin(plan(entry, earlier))
        log.info("%s %s", "Carrying on in" if earlier else "Results go to", store.folder)
        if store.manifest.schedule.rounds and store.missing:
            _announce(store.manifest)
        for pairing in store.files:
            probation.check_probation(store, pairing)

        @cache
        def pool() -> Pool:
            conditions = store.manifest.conditions
            made = (
                pool_for(conditions)
                if spec.workers == 0
                else RayPool(spec, conditions, entry.entrants)
            )
            return stack.enter_context(closing(made))

        while True:
            filing = filing_for(store)
            if store.missing:
                play_missing(filing, pool(), entry, progress=progress)
            store.tidy()
            if not _begin_next_stage(store):
                return store.folder, [entrant.name for entrant in entry.entrants]


def _begin_next_stage(store: Store) -> bool:
    manifest = store.manifest
    if formats.stages_begun(manifest) == len(formats.stages_of(manifest.schedule)):
        return False
    totals = [
        sum(float(margins_in(file.path.read_bytes()).sum()) for file in store.files[at])
        for at in range(len(manifest.pairings))
    ]
    stage = formats.next_stage(manifest, totals)
    store.revise(structs.replace(manifest, pairings=manifest.pairings + stage))
    _announce(store.manifest)
    return True


def _announce(manifest: Manifest) -> None:
    stage = [each for each in manifest.pairings if each.stage == manifest.pairings[-1].stage]
    notes = [f"{each.robot} v {each.opponent}" for each in stage]
    playing = {name for each in stage for name in (each.robot, each.opponent)}
    if manifest.schedule.rounds:
        notes += [f"{each.name} has a bye" for each in manifest.robots if each.name not in playing]
    log.info("%s: %s", stage[0].stage.capitalize(), ", ".join(notes))


def play_missing(filing: Filing, pool: Pool, entry: Entry, *, progress: bool) -> None:
    store = filing.store
    pairings, missing = store.manifest.pairings, store.missing
    named = {entrant.name: entrant for entrant in entry.entrants}
    jobs = [
        Job(Shard(at, 1, 0), [named[each.robot], named[each.opponent]], entry.dealing.aides)
        for at, each in enumerate(pairings)
    ]
    total = sum(pairing.boards for pairing in pairings)
    done = total - sum(shard.boards for shard in missing)
    # Isolated seats must be replaced whenever the pairing changes.
    sizes = [job.batch_size for job in jobs]
    schedule = Schedule(missing, sizes, by_pairing=store.manifest.isolate)
    started = time.monotonic()
    with closing(Progress(done, total, shown=progress, is_open=bool(store.manifest.sprt))) as bar:
        while (schedule or pool.is_busy) and not filing.is_decided:
            while schedule and pool.has_room:
                if pool.is_busy and filing.waiting > WAITING_SHARDS * pool.workers:
                    break
                shard = schedule.take(pool.workers)
                given = entry.dealing.given_for(shard)
                pool.submit(jobs[shard.pairing]._replace(shard=shard, given=given))
            shard, played = pool.collect() or (Shard(0, 1, 0), None)
            if played:
                filing.take(played)
                schedule.note_speed(played.shard, played.seconds)
                if shard.first < pairings[shard.pairing].first + probation.BOARDS:
                    probation.check_probation(store, shard.pairing)
                shard = shard._replace(first=played.shard.last + 1)
            bar.advance(played.shard.boards if played else 0, str(filing))
            schedule.put_back(shard)
    boards = sum(pairing.boards for pairing in store.manifest.pairings) - done
    log.info("Played %s in %.1f s.", counted(boards, "board"), time.monotonic() - started)
