"""Opens whatever holds results: one folder, several together, or a ladder."""

import os
from pathlib import Path

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.database.folders import folders_under, open_folders
from trickwise.core.errors import UsageError
from trickwise.ladder.index import is_ladder
from trickwise.tournament.store.fingerprints import are_identical
from trickwise.tournament.store.manifest import read_manifest


def results_in(*folders: str | os.PathLike[str]) -> list[Path]:
    """The results folders and ladders that some paths stand for."""
    paths = [Path(os.path.expanduser(folder)) for folder in folders]  # noqa: PTH111
    return [each for path in paths for each in ([path] if is_ladder(path) else _telling(path))]


def _telling(top: Path) -> list[Path]:
    """The folders under one, less matches between identical robots, whose twin would be rated."""
    found = folders_under(top)
    telling = [each for each in found if not (found[1:] and are_identical(read_manifest(each)))]
    return telling or found


def open_dataset(*folders: str | os.PathLike[str]) -> Dataset:
    paths = results_in(*folders)
    if not (ladder := next(filter(is_ladder, paths), None)):
        return Dataset(open_folders(paths))
    if len(paths) > 1:
        raise UsageError(f"{ladder} is a ladder, which cannot be combined with other results")
    from trickwise.ladder.dataset import LadderDataset

    return LadderDataset(ladder)
