"""Runs a tournament: plans it, plays it stage by stage, and says who was set aside."""

import logging
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from msgspec import structs

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.text import counted
from trickwise.tournament import cluster, formats
from trickwise.tournament.capture import whole_process
from trickwise.tournament.dispatch import play_missing
from trickwise.tournament.encoding import margins_in
from trickwise.tournament.entry import Entry, check_entry
from trickwise.tournament.field import Field
from trickwise.tournament.filing import filing_for
from trickwise.tournament.folders import default_store
from trickwise.tournament.manifest import Manifest
from trickwise.tournament.planning import check_resumable, plan, with_earlier_names
from trickwise.tournament.pool import OwnProcess, Pool
from trickwise.tournament.probation import bound_robots
from trickwise.tournament.ray_pool import RayPool
from trickwise.tournament.shard import Conditions
from trickwise.tournament.spec import Spec
from trickwise.tournament.store import Store, check_out_folder

log = logging.getLogger("trickwise")


class SetAsideError(TrickwiseError):
    """Some robots could not play. All the others' boards are in `folder`."""

    folder: Path


def run_tournament(
    spec: Spec, *, progress: bool, pool_for: Callable[[Conditions], Pool] = OwnProcess
) -> tuple[Path, list[str]]:
    """Play what is missing. Returns the results folder, and the robots' names in order of entry.

    `pool_for` makes the pool of a spec with no workers.
    """
    if spec.out:
        check_out_folder(spec.out)
    with ExitStack() as stack:
        with whole_process:
            if spec.workers == 0 or not cluster.running_ray():
                stack.enter_context(whole_process)
        entry = check_entry(spec)
        store = stack.enter_context(Store(spec.out) if spec.out else default_store(entry))
        field = _begin(entry, store)

        @cache
        def pool() -> Pool:
            conditions, entrants = store.manifest.conditions, field.entry.entrants
            made = (
                pool_for(conditions) if spec.workers == 0 else RayPool(spec, conditions, entrants)
            )
            return stack.enter_context(closing(made))

        while True:
            filing = filing_for(store)
            if store.missing:
                play_missing(filing, pool(), field, progress=progress)
            store.tidy()
            if not _begin_next_stage(store):
                break
    if names := store.manifest.set_aside:
        error = SetAsideError(
            f"set aside: {', '.join(names)}. The others have played, and are in {store.folder}. "
            f"Mend or drop {'them' if len(names) > 1 else 'it'}, and run again in that folder."
        )
        error.folder = store.folder
        raise error
    return store.folder, [entrant.name for entrant in field.entry.entrants]


def _begin(entry: Entry, store: Store) -> Field:
    """Write the manifest of a new run, or check and revise that of an earlier one."""
    spec = entry.spec
    bound: set[str] = set()
    if earlier := store.earlier_manifest():
        if earlier.imported:
            raise UsageError(f"{store.folder} holds imported records, so choose a new folder")
        entry = entry._replace(entrants=with_earlier_names(spec, entry.entrants, earlier))
        bound = bound_robots(store)
        check_resumable(entry, earlier, bound, store.folder)
        if spec.boards and spec.boards < earlier.boards:
            log.warning("%s has %d boards, and keeps them all.", store.folder, earlier.boards)
        store.discard(at for at in store.files if not bound.issuperset(earlier.pairings[at].names))
    store.begin(plan(entry, earlier, bound))
    log.info("%s %s", "Carrying on in" if earlier else "Results go to", store.folder)
    field = Field(entry, store)
    if store.manifest.schedule.rounds and store.missing:
        _announce(store.manifest)
    return field


def _begin_next_stage(store: Store) -> bool:
    manifest = store.manifest
    if not manifest.schedule.is_staged:
        return False
    totals = [_total_of(store, at) for at in range(len(manifest.pairings))]
    kept = len(totals)
    # A robot that left after playing has shaped the stages so far, which stand as they are.
    if all(manifest.is_on(manifest.pairings[at]) for at in store.files):
        kept = formats.pairings_that_stand(manifest, totals)
    if undone := sum(
        each.shard.boards for at in store.files if at >= kept for each in store.files[at]
    ):
        stage, boards = manifest.pairings[kept].stage, counted(undone, "board")
        log.warning("The %s now has other pairings, so %s must make way.", stage, boards)
    store.discard(range(kept, len(totals)))
    manifest = structs.replace(manifest, pairings=manifest.pairings[:kept])
    if not (due := formats.next_stage(manifest, totals[:kept])):
        return False
    store.revise(structs.replace(manifest, pairings=manifest.pairings + due))
    _announce(store.manifest)
    return True


def _total_of(store: Store, at: int) -> float | None:
    """A pairing's whole margin, or None if an absent robot has left it unfinished."""
    files = store.files.get(at, [])
    if sum(file.shard.boards for file in files) < store.manifest.pairings[at].boards:
        return None
    return sum(float(margins_in(file.path.read_bytes()).sum()) for file in files)


def _announce(manifest: Manifest) -> None:
    stage = [each for each in manifest.pairings if each.stage == manifest.pairings[-1].stage]
    notes = [f"{each.robot} v {each.opponent}" for each in stage if manifest.is_on(each)]
    busy = {name for each in stage if manifest.is_on(each) for name in each.names} | manifest.absent
    if manifest.schedule.rounds:
        notes += [f"{each.name} has a bye" for each in manifest.robots if each.name not in busy]
    log.info("%s: %s", stage[0].stage.capitalize(), ", ".join(notes) or "walkovers")
