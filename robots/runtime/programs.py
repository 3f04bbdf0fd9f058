"""Programs that robots start. None outlives this process, however that ends."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from threading import Thread

from trickwise.robots.runtime.printing import marked
from trickwise.robots.runtime.python_seat import running_robot

# A watcher in the program's process group reads a pipe that only this process can write to.
_WATCHED = """
exec 3<&0 </dev/null
( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & )
exec "$@" 3<&-
"""

_running: set["Program"] = set()


class Program:
    """An outside program, started as a child process. What it prints goes to our stderr."""

    def __init__(self, words: Sequence[str]) -> None:
        self._process = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHED, "sh", *words],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        name = None if os.isatty(2) else running_robot()
        self._copier = Thread(target=self._copy_output, args=[os.dup(2), name], daemon=True)
        self._copier.start()
        _running.add(self)

    def _copy_output(self, descriptor: int, name: str | None) -> None:
        assert self._process.stdout
        with self._process.stdout as output, open(descriptor, "wb", buffering=0) as log:
            while text := output.read(1 << 16):
                with suppress(OSError):
                    log.write(marked(name, text))

    @property
    def status(self) -> int | None:
        """The exit status, or None while the program runs, or what it left behind on success."""
        status = self._process.poll()
        return None if status == 0 and self._group_size() > 1 else status  # One is the watcher.

    def _group_size(self) -> int:
        import psutil  # Few runs need it, and robots' processes should start fast.

        size = 0
        for pid in psutil.pids():
            with suppress(OSError):
                size += os.getpgid(pid) == self._process.pid
        return size

    @property
    def was_ended(self) -> bool:
        return self not in _running

    def end(self) -> None:
        """Kill it, and all that it started."""
        if not self.was_ended:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            assert self._process.stdin
            self._process.stdin.close()
            self._process.wait()
            self._copier.join(1)  # One that has left its group may still hold the pipe.
            _running.remove(self)


def end_programs() -> None:
    for program in list(_running):
        program.end()
