"""Keeps the results of a submitted job, whose working folder Ray removes afterwards."""

import shutil
from pathlib import Path

from trickwise.core.errors import TrickwiseError
from trickwise.tournament.pools.ray.internals import is_removed_after_job

JOB_RESULTS = Path("~/trickwise-results")


def lasting_place(folder: Path, name: str) -> Path:
    return JOB_RESULTS.expanduser() / name if is_removed_after_job(folder) else folder


def lasting(folder: Path, name: str) -> Path:
    """`folder`, or if it would be removed, `name` among the job results, with a link left to it."""
    if (target := lasting_place(folder, name)) == folder:
        return folder
    try:
        if name and folder.is_dir() and not target.exists():  # It came with the job.
            shutil.copytree(folder, target)
        target.mkdir(parents=True, exist_ok=True)
        if folder.is_dir() and Path.cwd() != folder.resolve():
            folder.rename(folder.with_name(f"{folder.name}.as-submitted"))
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            folder.symlink_to(target)
    except OSError as error:
        raise TrickwiseError(f"cannot keep the job's results in {target}: {error}") from None
    return target
