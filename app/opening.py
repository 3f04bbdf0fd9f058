"""Opens whatever holds results: one folder, several together, or a ladder."""

import os
from pathlib import Path

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.database.folders import open_folders
from trickwise.core.errors import UsageError
from trickwise.ladder.index import is_ladder


def open_dataset(*folders: str | os.PathLike[str]) -> Dataset:
    paths = [Path(os.path.expanduser(folder)) for folder in folders]  # noqa: PTH111
    if not (ladder := next(filter(is_ladder, paths), None)):
        return Dataset(open_folders(paths))
    if len(paths) > 1:
        raise UsageError(f"{ladder} is a ladder, which cannot be combined with other results")
    from trickwise.ladder.dataset import LadderDataset

    return LadderDataset(ladder)
