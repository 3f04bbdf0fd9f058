"""Cleaning up after a process even if it is killed."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# The subshell is nobody's child, so it survives when a whole tree of processes is ended.
_SCRIPT = 'exec 3<&0; (read -r _ <&3 || exec "$0" -P -m "$@") &'


@contextmanager
def watchdog(module: str, *arguments: str) -> Iterator[None]:
    """Have a shell run a Python module if this process dies within. Until then it costs nothing."""
    shell = subprocess.Popen(
        ["/bin/sh", "-c", _SCRIPT, sys.executable, module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    )
    shell.wait()
    assert shell.stdin
    with shell.stdin:
        try:
            yield
        finally:
            # An interpreter that is exiting closes this generator, with nothing cleaned up.
            if not isinstance(sys.exception(), GeneratorExit):
                with suppress(OSError):
                    shell.stdin.write(b"\n")
