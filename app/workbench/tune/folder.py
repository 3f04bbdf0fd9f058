"""Finds and locks a tuning's folder: the one named, an unfinished one to resume, or a new one."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import Timeout

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.log import log
from trickwise.tournament.pools.ray.job_results import lasting
from trickwise.tournament.running.default_folder import RESULTS, new_folder
from trickwise.tournament.store.writer import lock_of
from trickwise.workbench.tune.state import State, read_state


@contextmanager
def tuning_folder(out: Path | None, asked: State) -> Iterator[tuple[Path, State]]:
    """The folder, and its state so far."""
    folder = lasting(out, out.name) if out else _default_folder(asked)
    if folder.is_file() or (any(folder.glob("[!.]*")) and not read_state(folder)):
        raise UsageError(f"{folder} holds something else: choose a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = lock_of(folder).acquire()
    except Timeout:
        raise TrickwiseError(f"another run is writing to {folder}") from None
    with lock:
        if (earlier := read_state(folder)) and (found := earlier.differences(asked)):
            raise UsageError(f"{folder} holds another tuning, so choose a new folder: {found[0]}")
        log.info("%s %s", "Carrying on in" if earlier else "Results go to", folder)
        yield folder, earlier or asked


def _default_folder(asked: State) -> Path:
    results = lasting(RESULTS, "")
    for folder in sorted(results.glob("*-tuning*"), reverse=True):
        with suppress(TrickwiseError):
            earlier = read_state(folder)
            if earlier and not (earlier.is_finished or earlier.differences(asked)):
                return folder
    return new_folder(results, f"{time.strftime('%Y%m%d-%H%M%S')}-tuning")
