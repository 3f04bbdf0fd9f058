"""Notes the files that robots really read, whatever way they came by their names."""

import os
import stat
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib.util import source_from_cache
from types import FrameType
from typing import NamedTuple

from trickwise.core.cache import cache_folder
from trickwise.robots.audit import listen
from trickwise.robots.bundle import INSTALLED, OUTPUT_SUFFIXES, Bundle
from trickwise.robots.failures import PACKAGE

MAX_READS = 1000
"""For each robot."""
SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/run", "/sys", "/usr/lib", "/usr/share", "/System")
# Python does not see what is read by way of these.
HIDDEN_READS = {
    "subprocess.Popen": "starts other programs",
    "os.system": "starts other programs",
    "os.posix_spawn": "starts other programs",
    "socket.connect": "makes connections",
    "sqlite3.connect": "opens a database",
}
REWRITTEN, UNSEEN = "rewritten", "unseen"


class Read(NamedTuple):
    """A file as a robot found it. With the stamp UNSEEN, `path` says what hides its reading."""

    owner: str
    """The `place` of the robot's bundle."""
    path: str
    stamp: str
    """The file's size and time, or REWRITTEN if the robot has since written to it."""


noted: dict[str, dict[Read, None]] = {}
"""By owner, in order."""
report: Callable[[Read], object] | None = None
"""Tells a parent process of each new read."""

_written: set[str] = set()
_loading: Bundle | None = None


def stamp_of(path: str) -> str | None:
    """A regular file's size and time, or None if there is no such file."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG((facts := os.stat(path)).st_mode):  # noqa: PTH116
            return f"{facts.st_size} {facts.st_mtime_ns}"
    return None


def note(bundle: Bundle, path: str, stamp: str) -> None:
    known = noted.setdefault(bundle.place, {})
    if len(known) >= MAX_READS:
        path, stamp = f"reads more than {MAX_READS:,} files", UNSEEN
    if (read := Read(bundle.place, path, stamp)) not in known:
        known[read] = None
        if report:
            report(read)


@contextmanager
def attributed_to(bundle: Bundle | None) -> Iterator[None]:
    """Name the owner of reads that no frame of a robot's accounts for, as compiled code's."""
    global _loading
    earlier, _loading = _loading, bundle
    try:
        yield
    finally:
        _loading = earlier


@cache
def watch_reads() -> None:
    _library_folders()  # Finding them may itself open files.
    listen("open", _on_open)
    listen("os.rename", lambda _, target, *__: _on_open(target, "w", os.O_WRONLY))
    for event, what in HIDDEN_READS.items():
        listen(event, partial(_on_hidden_read, what))


def _on_hidden_read(what: str, *_: object) -> None:
    if bundle := _running_robot():
        note(bundle, what, UNSEEN)


def _on_open(file: str | bytes | int, _mode: object, flags: int) -> None:
    if isinstance(file, int) or not (bundle := _running_robot()):
        return
    with suppress(OSError, ValueError):
        path = os.path.abspath(os.fsdecode(file))  # noqa: PTH100
        is_writing = flags & (os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        if path.endswith(".pyc") and not is_writing:  # An import that finds this opens no source.
            path = source_from_cache(path)
        if path in _written or path.endswith(OUTPUT_SUFFIXES) or _is_installed(path):
            return
        if is_writing:
            _written.add(path)
            if any(read.path == path for read in list(noted.get(bundle.place, ()))):
                note(bundle, path, REWRITTEN)
        elif stamp := stamp_of(path):
            note(bundle, path, stamp)


def _running_robot() -> Bundle | None:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals is globals():
        frame = frame.f_back
    while frame and not frame.f_code.co_filename.startswith(PACKAGE):
        if isinstance(bundle := getattr(frame.f_globals.get("__loader__"), "bundle", None), Bundle):
            return bundle
        frame = frame.f_back
    return _loading


def _is_installed(path: str) -> bool:
    """Whether it belongs to the machine, to Python or to a library."""
    return path.startswith(_library_folders()) or any(f"/{name}/" in path for name in INSTALLED)


@cache
def _library_folders() -> tuple[str, ...]:
    folders = *SYSTEM_FOLDERS, sysconfig.get_path("stdlib"), cache_folder(), PACKAGE
    return tuple(f"{str(folder).rstrip('/')}/" for folder in folders)
