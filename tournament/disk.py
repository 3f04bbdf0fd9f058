"""Writes a file so that it is whole on the disk, or else not there at all."""

import errno
import fcntl
import mmap
import os
from contextlib import suppress
from pathlib import Path

BLOCK = 1 << 12
"""A direct write begins and ends on a multiple of this, in memory and in the file."""
LEAST_DIRECT = 1 << 20
"""Smaller files are soon read again, to be merged."""
CHUNK = 1 << 22


def sync_folder(path: Path) -> None:
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


class Writer:
    def __init__(self, partial: Path) -> None:
        """`partial` is each file's name until it is whole."""
        self._partial = partial
        self._aligned = memoryview(mmap.mmap(-1, CHUNK, mmap.MAP_PRIVATE))

    def place(self, path: Path, content: bytes) -> None:
        try:
            with self._partial.open("wb") as file:
                rest = memoryview(content).cast("B")
                file.write(rest[self._write_directly(file.fileno(), rest) :])
                file.flush()
                os.fsync(file.fileno())
            self._partial.replace(path)
        finally:
            with suppress(OSError):
                self._partial.unlink()
        sync_folder(path.parent)  # The new name must last before a merge removes the old ones.

    def _write_directly(self, descriptor: int, content: memoryview) -> int:
        """Write what can go past the page cache, and return its size.

        The file must reach the disk at once anyway, and filling the cache would be most of the
        driver's work.
        """
        done = 0
        if len(content) < LEAST_DIRECT or not hasattr(os, "O_DIRECT"):
            return done
        flags = fcntl.fcntl(descriptor, fcntl.F_GETFL)
        try:
            fcntl.fcntl(descriptor, fcntl.F_SETFL, flags | os.O_DIRECT)
            while size := min(CHUNK, (len(content) - done) // BLOCK * BLOCK):
                self._aligned[:size] = content[done : done + size]
                done += os.write(descriptor, self._aligned[:size])
        except OSError as error:
            if error.errno != errno.EINVAL:  # Which says that this file system cannot.
                raise
        fcntl.fcntl(descriptor, fcntl.F_SETFL, flags)
        return done
