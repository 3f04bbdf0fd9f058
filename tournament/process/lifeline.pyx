"""Ends a playing process when its parent dies, even while a robot hangs holding the GIL."""

from libc.errno cimport EINTR, errno
from libc.signal cimport SIGKILL
from posix.signal cimport kill
from posix.unistd cimport getpgrp, getpid, read


def _die_with_pipe(int descriptor):
    """Wait for the pipe to close, then kill this process and all that it started."""
    cdef char byte
    if getpgrp() != getpid():
        raise RuntimeError("only the leader of a process group may end it")
    with nogil:
        while read(descriptor, &byte, 1) < 0 and errno == EINTR:
            pass
        kill(0, SIGKILL)
