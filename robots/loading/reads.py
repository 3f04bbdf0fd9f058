"""Notes the files that robots really read or look for, however they worked out the paths."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from importlib.util import source_from_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from trickwise.robots.loading import snapshot as snapshots
from trickwise.robots.loading.named_files import LITTER, files_under, module_files
from trickwise.robots.loading.snapshot import Snapshot, is_installed, library_folders
from trickwise.robots.runtime.audit_hooks import listen
from trickwise.robots.runtime.parent import parent_process
from trickwise.robots.runtime.python_seat import files_in_use, set_files_in_use

MAX_READS = 1000
"""The most reads that are noted for one robot."""
REWRITTEN = "rewritten"


class Read(NamedTuple):
    owner: str
    """The `place` of the robot's snapshot."""
    path: str
    """A file or, with a final slash, a folder that it listed."""
    stamp: str | None
    """The size and time, None if it found nothing there, or REWRITTEN once it has written there."""


noted: dict[str, dict[Read, None]] = {}
"""Each snapshot's reads in order, by its `place`."""
unpicklers: set[str] = set()
"""The owners that have unpickled a class from their own folder, which imports it by name."""
_written: set[str] = set()


def stamp_of(path: str) -> str | None:
    """A file's size and time, or None. For a path that ends in a slash, its files' names hashed."""
    if not path.endswith("/"):
        return snapshots.stamp_of(path)
    with suppress(OSError, ValueError):
        names = [each.name for each in os.scandir(path) if each.is_file()]
        kept = sorted(name for name in names if name[0] != "." and not name.endswith(LITTER))
        return sha256(repr(kept).encode()).hexdigest()
    return None


def noted_for(snapshot: Snapshot | None) -> list[Read]:
    return list(noted.get(snapshot.place, ())) if snapshot else []


def sought(
    reads: Iterable[Read], snapshot: Snapshot, original: Callable[[str], Path]
) -> Iterator[Path]:
    """The files that a copy may have looked for in vain. `original` gives a path at home."""
    reads, source = list(reads), b"".join(snapshot.code.values())
    own = {read.path for read in reads if read.stamp == REWRITTEN}
    for read in (each for each in reads if each.path not in own):
        if read.stamp is None:
            yield from islice(files_under(original(read.path)), MAX_READS)
        elif read.path.endswith("/"):
            files = [each for each in files_under(original(read.path), 1) if each.suffix]
            # In its own folder it is likely to look for one kind of file, among many others.
            places = {str(original(read.path)), os.path.normpath(read.path)}
            is_crowded = places & {snapshot.root, snapshot.home}
            yield from (f for f in files if not is_crowded or os.fsencode(f.suffix) in source)


@cache
def watch_reads() -> None:
    library_folders()  # Finding them may itself open files.
    listen("open", _for_robots(_on_open))
    listen("os.rename", _for_robots(lambda robot, _, to, *__: _on_open(robot, to, "", os.O_WRONLY)))
    listen("pickle.find_class", _for_robots(_on_unpickling))
    for event in ("os.listdir", "os.scandir"):
        listen(event, _for_robots(_on_listing))


@contextmanager
def watching_searches() -> Iterator[None]:
    """Note the files that robots test for as well, which Python reports to no hook."""
    stat, note = os.stat, _for_robots(_on_search)

    def watched(path: Any, **options: Any) -> os.stat_result:
        try:
            return stat(path, **options)
        except FileNotFoundError:
            note(path)
            raise

    os.stat = watched
    try:
        yield
    finally:
        os.stat = stat


def _for_robots(listener: Callable[..., None]) -> Callable[..., None]:
    """Call `listener` only while a user's robot runs, and not for what it does itself."""

    def on_event(*arguments: object) -> None:
        if robot := files_in_use(bool(parent_process())):
            before = set_files_in_use(None)
            try:
                with suppress(OSError, ValueError, TypeError):
                    listener(robot, *arguments)
            finally:
                set_files_in_use(before)

    return on_event


def _note(robot: Snapshot, path: str, stamp: str | None) -> None:
    known, read = noted.setdefault(robot.place, {}), Read(robot.place, path, stamp)
    is_own = path not in _written or stamp == REWRITTEN
    if not is_own or path.endswith(LITTER) or is_installed(path, robot):
        return
    if read not in known and len(known) < MAX_READS:
        known[read] = None
        # Logged to a file rather than sent to the parent, so that it survives a crash.
        if (parent := parent_process()) and parent.read_log >= 0:
            os.write(parent.read_log, f"{json.dumps(read)}\n".encode())


def _full(path: str | bytes) -> str:
    return os.path.abspath(os.fsdecode(path))  # noqa: PTH100


def _on_search(robot: Snapshot, path: str | bytes) -> None:
    _note(robot, _full(path), None)


def _on_unpickling(robot: Snapshot, module: str, _name: str) -> None:
    if module_files(Path(robot.root), module.partition(".")[0]):
        unpicklers.add(robot.place)


def _on_listing(robot: Snapshot, folder: str | bytes | None) -> None:
    if "importlib" not in sys._getframe(2).f_code.co_filename:  # Imports list folders too.
        path = _full(folder or ".").rstrip("/") + "/"
        _note(robot, path, stamp_of(path))


def _on_open(robot: Snapshot, file: str | bytes, _mode: object, flags: int) -> None:
    path = _full(file)
    stamp = stamp_of(path)
    if flags & (os.O_WRONLY | os.O_TRUNC) or (flags & os.O_CREAT and not stamp):
        _written.add(path)
        if any(read.path == path for read in noted_for(robot)):
            _note(robot, path, REWRITTEN)
    elif path.endswith(".pyc"):  # An import that finds this opens no source.
        _note(robot, source_from_cache(path), stamp_of(source_from_cache(path)))
    elif stamp or not os.path.lexists(path):
        _note(robot, path, stamp)
