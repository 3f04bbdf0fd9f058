"""Runs a tournament: plans it, plays it stage by stage, and says who was set aside."""

import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.log import log
from trickwise.core.text.words import counted
from trickwise.robots.runtime.parent import parent_process
from trickwise.tournament.config.checked_spec import CheckedSpec, check_spec, warn_if_misleading
from trickwise.tournament.config.spec import Spec
from trickwise.tournament.engine.job import PlaySettings, Shard
from trickwise.tournament.pools.growing import GrowingPool
from trickwise.tournament.pools.local import LocalPool, local_worker
from trickwise.tournament.pools.ray.connection import RayConnection, running_ray
from trickwise.tournament.pools.ray.internals import is_submitted_job
from trickwise.tournament.pools.ray.job_results import lasting, lasting_place
from trickwise.tournament.pools.ray.pool import greatest_needs
from trickwise.tournament.running.audit import Audit
from trickwise.tournament.running.broken_robots import bound_robots
from trickwise.tournament.running.default_folder import default_store
from trickwise.tournament.running.dispatch import Pool, play_missing
from trickwise.tournament.running.field import Field
from trickwise.tournament.running.planning import as_entered_before, check_resumable, plan
from trickwise.tournament.running.storing import storing_for
from trickwise.tournament.schedule.pairing import next_stage, pairings_that_stand, total_boards
from trickwise.tournament.store import fingerprints
from trickwise.tournament.store.arrow import margins_by_shard
from trickwise.tournament.store.manifest import Manifest, is_results_folder, read_manifest
from trickwise.tournament.store.solved import keep_trick_tables
from trickwise.tournament.store.writer import Store, check_out_folder
from trickwise.tournament.workers.output import whole_process
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.worker import Worker


class SetAsideError(TrickwiseError):
    """Some robots could not play. All the others' boards are in `folder`."""

    folder: Path


class Run(NamedTuple):
    folder: Path
    names: list[str]
    """The robots, in order of entry."""
    skippable_seconds: float
    """How long the play took, if its ties were played out and need not have been. Otherwise 0."""


def run_tournament(
    spec: Spec,
    worker_for: Callable[[PlaySettings, ProcessSettings], Worker] = local_worker,
    *,
    meanwhile: Callable[[], None] = lambda: None,
) -> Run:
    """Play what is missing.

    `worker_for` makes the worker that plays in this process, if the spec has 0 workers.
    `meanwhile` is work of the caller's, which may be done while another process starts.
    """
    if parent_process():
        raise UsageError(
            "importing a robot's file starts a tournament: "
            'put that call under `if __name__ == "__main__":`'
        )
    if spec.out:
        check_out_folder(spec.out)
        spec = _keeping_sandbox(spec, spec.out)
    with ExitStack() as stack:
        # Other threads must wait for the whole run, unless it uses a Ray that is already running.
        with whole_process:
            if spec.workers == 0 or not running_ray():
                stack.enter_context(whole_process)
        process_settings = ProcessSettings()
        checked = check_spec(spec, replace(process_settings, while_waiting=meanwhile))
        audit = stack.enter_context(closing(Audit(checked, process_settings, meanwhile)))
        ray = None
        if spec.workers != 0:
            needs = greatest_needs(checked.entrants)
            ray = RayConnection(spec.address, spec.workers, needs, spec.gpus)
            stack.callback(ray.close)
        log.info("Playing %s.", ray.place if ray else "in this process, with 1 CPU")
        out = spec.out and lasting(spec.out, spec.out.name)
        check = partial(_check_old_boards, checked, audit)
        store = stack.enter_context(Store(out) if out else default_store(checked, check))
        stack.enter_context(_naming_folder(store))
        checked = _begin(checked, store, audit)
        if ray and not ray.is_local:
            checked = checked._replace(entrants=[*map(audit.with_what_it_reads, checked.entrants)])
        field = Field(checked, store)
        if spec.skip_ties and not field.can_skip_ties() and (pairings := field.pairings_on()):
            log.info("No ties are skipped: %s.", field.obstacle_to_skipping(pairings[0]))

        @cache
        def pool() -> Pool:
            settings = store.manifest.settings, process_settings
            made = GrowingPool(ray, *settings) if ray else LocalPool(worker_for(*settings))
            stack.callback(made.close)
            return made

        started = time.monotonic()
        while True:
            if spec.skip_ties and store.missing:
                field.note_skipping()
            storing = storing_for(store)
            progress = bool(spec.progress)
            if store.missing and not play_missing(storing, pool(), field, audit, progress=progress):
                continue
            store.tidy()
            if not _begin_next_stage(store):
                break
            if ray:  # Short stages can add up. Expect them to go on as long again.
                ray.consider(time.monotonic() - started)
    if names := store.manifest.set_aside:
        error = SetAsideError(
            f"set aside: {', '.join(names)}. The others have played, and are in {store.folder}. "
            f"Mend or drop {'them' if len(names) > 1 else 'it'}, and run again in that folder."
        )
        error.folder = store.folder
        raise error
    could_skip = spec.skip_ties is None and field.can_skip_ties()
    names_entered = [entrant.name for entrant in field.checked.entrants]
    return Run(store.folder, names_entered, (time.monotonic() - started) * could_skip)


@contextmanager
def _naming_folder(store: Store) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"The finished boards are in {store.folder}. The same call carries on.")
        raise


def _keeping_sandbox(spec: Spec, out: Path) -> Spec:
    """The spec, sandboxed if its folder is. That must be known before any robot is imported."""
    for folder in (out, lasting_place(out, out.name)):
        if is_results_folder(folder) and read_manifest(folder).sandbox and not spec.sandbox:
            if spec.sandbox is None:
                return replace(spec, sandbox=True)
            raise UsageError(f"{out} was played in a sandbox, so choose a new folder")
    return spec


def _check_old_boards(checked: CheckedSpec, audit: Audit, store: Store) -> None:
    entrants = as_entered_before(checked.spec, checked.entrants, store.manifest)
    audit.check_old_boards(store, entrants, bound_robots(store))


def _begin(checked: CheckedSpec, store: Store, audit: Audit) -> CheckedSpec:
    """Write the manifest of a new run, or check and revise that of an earlier one."""
    spec = checked.spec
    bound: set[str] = set()
    if earlier := store.earlier_manifest():
        if earlier.imported:
            raise UsageError(f"{store.folder} holds imported records, so choose a new folder")
        checked = checked._replace(entrants=as_entered_before(spec, checked.entrants, earlier))
        bound = bound_robots(store)
        check_resumable(checked, earlier, bound, store.folder)
        audit.check_old_boards(store, checked.entrants, bound)
        if spec.boards and spec.boards < earlier.boards:
            log.warning("%s has %d boards, and keeps them all.", store.folder, earlier.boards)
        store.discard(at for at in store.shards if not bound.issuperset(earlier.pairings[at].names))
    audit.begin(store, checked.entrants, plan(checked, earlier, bound))
    place = str(store.folder)
    if is_submitted_job():
        place = f"{store.folder.absolute()} on {socket.gethostname()}"
    log.info("%s %s", "Carrying on in" if earlier else "Results go to", place)
    boards = Shard(0, 1, total_boards(store.manifest.schedule, store.manifest.boards))
    keep_trick_tables(store.folder, checked.deals.solved_among(checked.deals.given_for(boards)))
    _say_if_identical(store.manifest)
    warn_if_misleading(checked, store.manifest.settings)
    if store.manifest.schedule.rounds and store.missing:
        _announce(store.manifest)
    return checked


def _say_if_identical(manifest: Manifest) -> None:
    names = [each.name for each in manifest.robots[:2]]
    if fingerprints.are_identical(manifest):
        log.info("%s and %s are identical: the same code, files and parameters.", *names)
    elif len(manifest.robots) == 2 + manifest.schedule.is_paired and fingerprints.seem_identical(
        manifest
    ):
        log.info("%s and %s have identical code, but files that they could read differ.", *names)


def _begin_next_stage(store: Store) -> bool:
    manifest = store.manifest
    if not manifest.schedule.is_staged:
        return False
    totals = _totals(store)
    kept = len(totals)
    # A robot that left after playing has shaped the stages so far, which stand as they are.
    if all(manifest.is_on(manifest.pairings[at]) for at in store.shards):
        kept = pairings_that_stand(manifest, totals)
    undone = sum(shard.boards for at in store.shards if at >= kept for shard in store.shards[at])
    if undone:
        stage, boards = manifest.pairings[kept].stage, counted(undone, "board")
        log.warning("The %s now has other pairings, so %s must make way.", stage, boards)
    store.discard(range(kept, len(totals)))
    manifest = structs.replace(manifest, pairings=manifest.pairings[:kept])
    if not (due := next_stage(manifest, totals[:kept])):
        return False
    store.revise(structs.replace(manifest, pairings=manifest.pairings + due))
    _announce(store.manifest)
    return True


def _totals(store: Store) -> list[float | None]:
    """Each pairing's total margin, or None if a robot's absence has left it unfinished."""
    pairings = store.manifest.pairings
    totals, boards = [0.0] * len(pairings), [0] * len(pairings)
    for file in store.files:
        for shard, margins in margins_by_shard(file.path.read_bytes(), file.shards):
            totals[shard.pairing] += float(margins.sum())
            boards[shard.pairing] += shard.boards
    return [totals[at] if boards[at] >= each.boards else None for at, each in enumerate(pairings)]


def _announce(manifest: Manifest) -> None:
    stage = [each for each in manifest.pairings if each.stage == manifest.pairings[-1].stage]
    notes = [f"{each.robot} v {each.opponent}" for each in stage if manifest.is_on(each)]
    busy = {name for each in stage if manifest.is_on(each) for name in each.names} | manifest.absent
    if manifest.schedule.rounds:
        notes += [f"{each.name} has a bye" for each in manifest.robots if each.name not in busy]
    log.info("%s: %s", stage[0].stage.capitalize(), ", ".join(notes) or "walkovers")
