"""The results folder of a run that names none."""

import time
from contextlib import ExitStack, suppress
from pathlib import Path

from trickwise.core.errors import TrickwiseError
from trickwise.tournament.entry import Entry
from trickwise.tournament.formats import stages_begun, stages_of
from trickwise.tournament.inventory import listed_shards, missing_shards
from trickwise.tournament.manifest import read_manifest
from trickwise.tournament.planning import differences
from trickwise.tournament.probation import bound_robots
from trickwise.tournament.shard import DEFAULT_MEMORY, DEFAULT_MOVE_TIME
from trickwise.tournament.store import Store

RESULTS = Path("results")


def default_store(entry: Entry) -> Store:
    """The latest unfinished run of this very spec, or else a new folder."""
    for folder in sorted(RESULTS.glob(f"*-{entry.spec.game}*"), reverse=True):
        # It may be not ours, damaged or being written.
        with suppress(TrickwiseError), ExitStack() as stack:
            if _may_be_unfinished_twin(folder, entry):
                store = stack.enter_context(Store(folder))
                store.earlier_manifest()
                if not any(differences(entry, store.manifest, bound_robots(store))):
                    stack.pop_all()
                    return store
    try:
        return Store(_new_folder(f"{time.strftime('%Y%m%d-%H%M%S')}-{entry.spec.game}"))
    except OSError as error:
        raise TrickwiseError(f"cannot make a folder in {RESULTS}: {error.strerror}") from None


def _new_folder(stem: str) -> Path:
    RESULTS.mkdir(exist_ok=True)
    folder, number = RESULTS / stem, 1
    while True:
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
        number += 1
        folder = RESULTS / f"{stem}-{number}"


def _may_be_unfinished_twin(folder: Path, entry: Entry) -> bool:
    manifest = read_manifest(folder)
    present = [
        shard for shard, _ in listed_shards(folder) if shard.pairing < len(manifest.pairings)
    ]
    has_stages_left = stages_begun(manifest) < len(stages_of(manifest.schedule))
    return (
        manifest.boards == entry.boards
        and manifest.isolate == bool(entry.spec.isolate)
        and manifest.move_time == (entry.spec.move_time or DEFAULT_MOVE_TIME)
        and manifest.memory == (entry.spec.memory or DEFAULT_MEMORY)
        and {robot.name for robot in manifest.robots} == {each.name for each in entry.entrants}
        and bool(has_stages_left or manifest.set_aside or missing_shards(manifest, present))
        and not any(differences(entry, manifest, set()))
    )
