"""Keeps what robots print away from the results, and within bounds."""

import ctypes
import fcntl
import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress

from trickwise.robots.runtime.printing import marking_stream

MAX_BYTES = 256 << 10
_LIBC = ctypes.CDLL(None)

whole_process = threading.RLock()
"""Held by whatever takes over this process's output, clock or Ray, so that threads take turns."""


def scratch_file() -> int:
    """A nameless file, in memory where possible, so that a full disk cannot fail a robot."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create("trickwise")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


class OutputFile:
    """A nameless file that collects output. Unlike a pipe, it never makes the writer wait."""

    def __init__(self) -> None:
        self.descriptor = scratch_file()
        fcntl.fcntl(self.descriptor, fcntl.F_SETFL, os.O_APPEND)

    def trim(self) -> None:
        if os.fstat(self.descriptor).st_size > MAX_BYTES:
            os.ftruncate(self.descriptor, MAX_BYTES)

    def peek(self) -> bytes:
        return os.pread(self.descriptor, MAX_BYTES, 0)

    def take(self) -> bytes:
        text = self.peek()
        os.ftruncate(self.descriptor, 0)
        return text

    def __del__(self) -> None:
        os.close(self.descriptor)

    @contextmanager
    def own_output(self) -> Iterator[None]:
        """Collect this process's own output. At a terminal it goes to stderr, so that pdb works."""
        with whole_process:
            is_watched = os.isatty(0) and os.isatty(2)
            with (
                redirected(2 if is_watched else self.descriptor, 1, 2),
                open(2, "w", buffering=1, errors="backslashreplace", closefd=False)
                if is_watched
                else marking_stream(2) as stream,
                redirect_stdout(stream),
                redirect_stderr(stream),
            ):
                yield


@contextmanager
def redirected(target: int, *descriptors: int) -> Iterator[None]:
    """Send all that is written to some file descriptors to `target`, for a while."""
    flush_output()
    saved = {each: os.dup(each) for each in descriptors}
    for each in descriptors:
        os.dup2(target, each)
    try:
        yield
    finally:
        flush_output()
        for each, copy in saved.items():
            os.dup2(copy, each)
            os.close(copy)


def flush_output() -> None:
    for stream in (sys.stdout, sys.__stdout__, sys.stderr):
        with suppress(Exception):  # A robot may have closed or replaced it.
            stream.flush()  # type: ignore[union-attr]
    _LIBC.fflush(None)
