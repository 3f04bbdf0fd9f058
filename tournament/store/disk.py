"""Writes a file so that it is whole on the disk, or else not there at all."""

import fcntl
import mmap
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from trickwise.core.files import UNSUPPORTED, replacing, sync

BLOCK = 1 << 12
"""A write that bypasses the page cache must be aligned to this many bytes."""
LEAST_DIRECT = 1 << 20
"""Smaller files go through the page cache, since they are soon read again to be merged."""
CHUNK = 1 << 22


class Writer:
    def __init__(self, partial: Path) -> None:
        """`partial` is the path at which each file is written until it is whole."""
        self._partial = partial
        self._aligned = memoryview(mmap.mmap(-1, CHUNK, mmap.MAP_PRIVATE))

    def place(self, path: Path, content: bytes) -> None:
        with replacing(path, self._partial) as draft, draft.open("wb") as file:
            rest = memoryview(content).cast("B")
            file.write(rest[self._write_directly(file.fileno(), rest) :])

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
            if error.errno not in UNSUPPORTED:
                raise
        fcntl.fcntl(descriptor, fcntl.F_SETFL, flags)
        return done


def place_all(writers: Sequence[Writer], files: Mapping[Path, bytes]) -> None:
    """Place files side by side, a thread for each writer, since a disk serves several at once."""
    if len(files) == 1:
        writers[0].place(*next(iter(files.items())))
    elif files:
        from concurrent.futures import ThreadPoolExecutor  # Deferred, for a quicker start.

        def write_share(at: int) -> None:
            for path, content in list(files.items())[at :: len(writers)]:
                writers[at].place(path, content)

        with ThreadPoolExecutor(len(writers)) as pool:
            list(pool.map(write_share, range(min(len(writers), len(files)))))
    for folder in {path.parent for path in files}:
        sync(folder)  # The new files must be durable before a merge removes the old ones.
