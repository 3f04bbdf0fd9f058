"""The results folder of a run that names none."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from trickwise.core.errors import TrickwiseError
from trickwise.tournament.config.checked_spec import CheckedSpec
from trickwise.tournament.engine.job import DEFAULT_MEMORY, DEFAULT_MOVE_TIME
from trickwise.tournament.pools.ray.job_results import lasting
from trickwise.tournament.running.broken_robots import bound_robots
from trickwise.tournament.running.planning import differences
from trickwise.tournament.schedule.pairing import stages_begun, stages_of
from trickwise.tournament.store.inventory import claimed_shards, listed_files
from trickwise.tournament.store.manifest import read_manifest
from trickwise.tournament.store.writer import Store

RESULTS = Path("results")


def default_store(checked: CheckedSpec, check: Callable[[Store], object]) -> Store:
    """The store of the latest unfinished run of the same spec, or else of a new folder.

    `check` may refuse an earlier run, by raising an error.
    """
    results = lasting(RESULTS, "")
    for folder in sorted(results.glob(f"*-{checked.spec.game}*"), reverse=True):
        # Skip a folder that is another program's, damaged or locked.
        with suppress(TrickwiseError), ExitStack() as stack:
            if _may_be_resumable(folder, checked):
                store = stack.enter_context(Store(folder))
                store.earlier_manifest()
                if not any(differences(checked, store.manifest, bound_robots(store))):
                    check(store)
                    stack.pop_all()
                    return store
    try:
        return Store(new_folder(results, f"{time.strftime('%Y%m%d-%H%M%S')}-{checked.spec.game}"))
    except OSError as error:
        raise TrickwiseError(f"cannot make a folder in {results}: {error.strerror}") from None


def new_folder(results: Path, stem: str) -> Path:
    results.mkdir(exist_ok=True)
    folder, number = results / stem, 1
    while True:
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
        number += 1
        folder = results / f"{stem}-{number}"


def _may_be_resumable(folder: Path, checked: CheckedSpec) -> bool:
    manifest = read_manifest(folder)
    claimed = (shard for path in listed_files(folder) for shard in claimed_shards(path))
    present = (shard for shard in claimed if shard.pairing < len(manifest.pairings))
    has_stages_left = stages_begun(manifest) < len(stages_of(manifest.schedule))
    return (
        manifest.boards == checked.boards
        and manifest.isolate == bool(checked.spec.isolate)
        and manifest.sandbox == bool(checked.spec.sandbox)
        and manifest.move_time == (checked.spec.move_time or DEFAULT_MOVE_TIME)
        and manifest.memory == (checked.spec.memory or DEFAULT_MEMORY)
        and {robot.name for robot in manifest.robots} == {each.name for each in checked.entrants}
        and bool(has_stages_left or manifest.set_aside or manifest.missing_from(present))
        and not any(differences(checked, manifest, set()))
    )
