"""Robots' files on a cluster's node: one copy for a run, which all the node's workers share.

Each worker holds a shared lock on the run's folder, so a folder that nobody holds can be removed.
"""

import fcntl
import os
import shutil
import socket
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from trickwise.core.errors import TrickwiseError
from trickwise.robots.lookup.entrant import Entrant, InputFile, Part
from trickwise.tournament.pools.watchdog import watchdog

_HELD, _UNPACKING, _DRAFT = "held", "unpacking", "draft"


class NodeFiles:
    def __init__(self, run: str, driver_folder: str) -> None:
        self._folder = _folder_of(run)
        self.working_folder = self._copy_of(driver_folder)
        self._stack = ExitStack()
        remove_unheld()
        try:
            self._stack.enter_context(watchdog(__name__))
            self._stack.enter_context(_held(self._folder))
            self.working_folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            self.close()
            raise self._refusal(error) from None

    def unpack(self, entrant: Entrant, fetch: Callable[[str], bytes]) -> Entrant:
        """The entrant with its files on this node. `fetch` gives the content for a digest."""
        try:
            with (self._folder / _UNPACKING).open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                return replace(entrant, parts=tuple(self._part(p, fetch) for p in entrant.parts))
        except OSError as error:
            raise self._refusal(error) from None

    def close(self) -> None:
        self._stack.close()
        remove_unheld()

    def _part(self, part: Part, fetch: Callable[[str], bytes]) -> Part:
        def write(original: str, digest: str, code: bytes | None = None) -> str:
            if not (path := self._copy_of(original)).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                (self._folder / _DRAFT).write_bytes(fetch(digest) if code is None else code)
                (self._folder / _DRAFT).replace(path)
            return str(path)

        inputs = {name: InputFile(write(*file), file.digest) for name, file in part.inputs.items()}
        if bundle := part.bundle:
            for name, digest in bundle.digests.items():
                write(f"{bundle.root}/{name}", digest, bundle.code.get(name))
            bundle = replace(bundle, root=str(self._copy_of(bundle.root)))
        return replace(part, bundle=bundle, inputs=inputs)

    def _copy_of(self, original: str) -> Path:
        """The node mirrors the driver's tree, so that relative paths still hold."""
        return self._folder / "tree" / os.path.normpath(original).lstrip("/")

    def _refusal(self, error: OSError) -> TrickwiseError:
        return TrickwiseError(
            f"the node {socket.gethostname()} cannot keep robots' files in {self._folder.parent}: "
            f"{error.strerror}. Start Ray there with TMPDIR on a local disk that has room."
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
