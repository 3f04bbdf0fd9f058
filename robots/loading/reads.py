"""Notes the files that robots really read, however they worked out the paths."""

import json
import os
import stat
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from hashlib import sha256
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from trickwise.core.files import cache_folder
from trickwise.robots.loading.bundle import INSTALLED, OUTPUT_SUFFIXES, Bundle, module_files
from trickwise.robots.runtime.audit_hooks import listen
from trickwise.robots.runtime.faults import PACKAGE
from trickwise.robots.runtime.parent import parent_process

MAX_READS = 1000
"""The most reads that are noted for one robot."""
SYSTEM_FOLDERS = ("/etc", "/proc", "/sys", "/usr/lib", "/usr/share", "/System")
# Python does not see what is read by way of these.
HIDDEN_READS = {
    "subprocess.Popen": "starts other programs",
    "os.system": "starts other programs",
    "os.posix_spawn": "starts other programs",
    "socket.connect": "makes connections",
    "sqlite3.connect": "opens a database",
}
FILE_FINDERS = ("glob", "os", "pathlib")
REWRITTEN, UNSEEN = "rewritten", "unseen"


class Read(NamedTuple):
    """A robot's read of a file. With the stamp UNSEEN, `path` is what hides reads from Python."""

    owner: str
    """The `place` of the robot's bundle."""
    path: str
    stamp: str
    """The file's size and time, or REWRITTEN if the robot has since written to it."""


noted: dict[str, dict[Read, None]] = {}
"""Each bundle's reads in order, by its `place`."""
unpicklers: set[str] = set()
"""The owners that have unpickled a class from their own folder, which imports it by name."""

_written: set[str] = set()
_loading: Bundle | None = None


def stamp_of(path: str) -> str | None:
    """A file's size and time, or None. For a path that ends in a slash, its files' names hashed."""
    with suppress(OSError, ValueError):
        if path.endswith("/"):
            names = [each.name for each in os.scandir(path) if each.is_file()]
            kept = sorted(n for n in names if n[0] != "." and not n.endswith(OUTPUT_SUFFIXES))
            return sha256(repr(kept).encode()).hexdigest()
        if stat.S_ISREG((facts := os.stat(path)).st_mode):  # noqa: PTH116
            return f"{facts.st_size} {facts.st_mtime_ns}"
    return None


def note(bundle: Bundle, path: str, stamp: str) -> None:
    known = noted.setdefault(bundle.place, {})
    if len(known) >= MAX_READS:
        path, stamp = f"reads more than {MAX_READS:,} files", UNSEEN
    if (read := Read(bundle.place, path, stamp)) not in known:
        known[read] = None
        # Logged to a file rather than sent to the parent, so that it survives a crash.
        if (parent := parent_process()) and parent.read_log >= 0:
            os.write(parent.read_log, f"{json.dumps(read)}\n".encode())


@contextmanager
def attributed_to(bundle: Bundle | None) -> Iterator[None]:
    """Attribute to `bundle` the reads with no robot's frame on the stack, as in compiled code."""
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
    listen("pickle.find_class", _on_unpickling)
    for event in ("os.listdir", "os.scandir"):
        listen(event, _on_listing)
    for event, what in HIDDEN_READS.items():
        listen(event, partial(_on_hidden_read, what))


def _on_hidden_read(what: str, *_: object) -> None:
    if bundle := _running_robot():
        note(bundle, what, UNSEEN)


def _on_unpickling(module: str, _name: str) -> None:
    if (bundle := _running_robot()) and module_files(Path(bundle.root), module.partition(".")[0]):
        unpicklers.add(bundle.place)


def _on_listing(folder: str | bytes | int | None) -> None:
    """Note a robot's own listing of a folder. Those that imports make do not count."""
    frame: FrameType | None = sys._getframe(1)
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] in FILE_FINDERS:
        frame = frame.f_back
    if frame and not isinstance(folder, int) and (bundle := _bundle_of(frame)):
        path = os.path.abspath(os.fsdecode(folder or ".")).rstrip("/") + "/"  # noqa: PTH100
        if not is_installed(path, bundle) and (stamp := stamp_of(path)):
            note(bundle, path, stamp)


def _on_open(file: str | bytes | int, _mode: object, flags: int) -> None:
    if isinstance(file, int) or not (bundle := _running_robot()):
        return
    with suppress(OSError, ValueError):
        path = os.path.abspath(os.fsdecode(file))  # noqa: PTH100
        is_writing = flags & (os.O_WRONLY | os.O_TRUNC) or (
            flags & os.O_CREAT and not stamp_of(path)
        )
        if path.endswith(".pyc") and not is_writing:  # An import that finds this opens no source.
            path = source_from_cache(path)
        if path in _written or path.endswith(OUTPUT_SUFFIXES) or is_installed(path, bundle):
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
        if bundle := _bundle_of(frame):
            return bundle
        frame = frame.f_back
    return _loading


def _bundle_of(frame: FrameType) -> Bundle | None:
    bundle = getattr(frame.f_globals.get("__loader__"), "bundle", None)
    return bundle if isinstance(bundle, Bundle) else None


def is_installed(path: str, bundle: Bundle) -> bool:
    """Whether the file belongs to the machine, to Python or to a library, and not to the robot."""
    folders = tuple(each for each in _library_folders() if not bundle.root.startswith(each))
    return path.startswith(folders) or any(f"/{name}/" in path for name in INSTALLED)


@cache
def _library_folders() -> tuple[str, ...]:
    folders = *SYSTEM_FOLDERS, sysconfig.get_path("stdlib"), cache_folder(), PACKAGE
    return tuple(f"{str(folder).rstrip('/')}/" for folder in folders)
