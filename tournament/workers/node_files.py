"""Copies of robots' files on this machine: a cluster's run has one, and so has a sandboxed robot.

All who use a copy hold a shared lock on its folder, so a folder that nobody holds can be removed.
That is `flock`'s own, since `filelock` has no shared lock on a plain file.
"""

import fcntl
import os
import shutil
import socket
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from filelock import FileLock

from trickwise.core.errors import TrickwiseError
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.snapshot import make_folder
from trickwise.robots.runtime.launcher import Watchdog

_HELD, _UNPACKING = "held", "unpacking"


class NodeFiles:
    """`tree` mirrors the driver's, so that relative paths hold. Robots may see it as `seen_as`."""

    def __init__(self, run: str, driver_folder: str, seen_as: str | None = None) -> None:
        self._folder = _folder_of(run)
        self.tree = self._folder / "tree"
        self._seen_as = seen_as or str(self.tree)
        self.working_folder = os.path.normpath(self._seen_as + driver_folder)
        self._stack = ExitStack()
        remove_unheld()
        try:
            self._stack.callback(Watchdog.for_module(__name__).dismiss)
            self._stack.callback(remove_unheld)  # Under the watchdog, since Ray may kill it midway.
            self._stack.enter_context(_held(self._folder))
            make_folder(self.tree / driver_folder.lstrip("/"))
        except OSError as error:
            self.close()
            raise self._refusal(error) from None

    def unpack(self, entrant: Entrant, fetch: Callable[[str], bytes] | None = None) -> Entrant:
        """The entrant with its files on this node. `fetch` gives the content for a digest."""
        try:
            with FileLock(self._folder / _UNPACKING):
                for snapshot in entrant.snapshots:
                    snapshot.copy("/", self.tree, fetch)
        except OSError as error:
            raise self._refusal(error) from None
        return entrant.with_snapshots(lambda snapshot: snapshot.under(self._seen_as))

    def close(self) -> None:
        self._stack.close()

    def _refusal(self, error: OSError) -> TrickwiseError:
        return TrickwiseError(
            f"the node {socket.gethostname()} cannot keep robots' files in {self._folder.parent}: "
            f"{error.strerror}. Set TMPDIR there, for Ray too, to a local disk that has room."
        )


def remove(run: str) -> None:
    """Remove a finished run's files, although idle workers may still hold them."""
    shutil.rmtree(_folder_of(run), ignore_errors=True)


def remove_unheld() -> None:
    """Remove the files of every run that has no living worker on this node."""
    pattern = _folder_of("*")
    for folder in pattern.parent.glob(pattern.name):
        with suppress(OSError):
            if _is_ours(folder):
                with (folder / _HELD).open("a") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    # A worker that arrives meanwhile must find no folder, rather than half of one.
                    shutil.rmtree(folder.rename(_folder_of(os.urandom(8).hex())))


def _folder_of(run: str) -> Path:
    # The temporary folder may be shared with other hosts, whose locks cannot be seen from here.
    return Path(tempfile.gettempdir()).resolve() / f"trickwise-robots-{socket.gethostname()}.{run}"


def _is_ours(folder: Path) -> bool:
    return folder.lstat().st_uid == os.getuid()


def _held(folder: Path) -> IO[str]:
    """Make the folder if need be, and return its lock, held."""
    while True:
        folder.mkdir(mode=0o700, exist_ok=True)
        with suppress(FileNotFoundError), ExitStack() as stack:
            if not _is_ours(folder):
                raise PermissionError(0, f"{folder.name} belongs to another user")
            lock = stack.enter_context((folder / _HELD).open("a+"))
            fcntl.flock(lock, fcntl.LOCK_SH)
            if os.path.samestat(os.fstat(lock.fileno()), (folder / _HELD).stat()):
                stack.pop_all()
                return lock


if __name__ == "__main__":
    remove_unheld()
