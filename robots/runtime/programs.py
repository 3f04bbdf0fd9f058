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
( (read -r _ <"$0"; kill -s KILL 0) </dev/null >/dev/null 2>&1 & )
exec "$@"
"""

_running: set["Program"] = set()


class Program:
    """An outside program, started as a child process.

    `streams` are its stdin, stdout and stderr. Without them, what it prints goes to our stderr.
    """

    def __init__(
        self, words: Sequence[str], folder: str | None = None, streams: Sequence[int] = ()
    ) -> None:
        stdin, stdout, stderr = streams or (subprocess.DEVNULL, subprocess.PIPE, subprocess.STDOUT)
        far_lifeline, self._lifeline = os.pipe()
        try:
            self.process = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHED, f"/dev/fd/{far_lifeline}", *words],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                pass_fds=[far_lifeline],
                cwd=folder,
                bufsize=0,
                start_new_session=True,
            )
        finally:
            os.close(far_lifeline)
        self._copier: Thread | None = None
        if not streams:
            name = None if os.isatty(2) else running_robot()
            self._copier = Thread(target=self._copy_output, args=[os.dup(2), name], daemon=True)
            self._copier.start()
        _running.add(self)

    def _copy_output(self, descriptor: int, name: str | None) -> None:
        assert self.process.stdout
        with self.process.stdout as output, open(descriptor, "wb", buffering=0) as log:
            while text := output.read(1 << 16):
                with suppress(OSError):
                    log.write(marked(name, text))

    @property
    def status(self) -> int | None:
        """The exit status, or None while the program runs, or what it left behind on success."""
        status = self.process.poll()
        return None if status == 0 and self._group_size() > 1 else status  # One is the watcher.

    def _group_size(self) -> int:
        import psutil  # Few runs need it, and robots' processes should start fast.

        size = 0
        for pid in psutil.pids():
            with suppress(OSError):
                size += os.getpgid(pid) == self.process.pid
        return size

    @property
    def was_ended(self) -> bool:
        return self not in _running

    def end(self) -> None:
        """Kill it, and all that it started."""
        if not self.was_ended:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            os.close(self._lifeline)
            self.process.wait()
            if self._copier:
                self._copier.join(1)  # One that has left its group may still hold the pipe.
            _running.remove(self)


def end_programs() -> None:
    for program in list(_running):
        program.end()
