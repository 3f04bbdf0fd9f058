"""Outside programs that robots start."""

import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from threading import Thread

from trickwise.core.errors import UsageError, brief
from trickwise.robots.runtime.launcher import ProcessGroup
from trickwise.robots.runtime.printing import marked
from trickwise.robots.runtime.python_seat import running_robot

_running: set["Program"] = set()


def check_seconds(key: str, value: object, low: float = 0.1, high: float = 250) -> None:
    """Check a parameter in seconds. The default range is that of `start_time`."""
    if not isinstance(value, int | float) or not low <= value <= high:
        raise UsageError(f"{key} must be from {low} to {high} seconds, not {brief(value)}")


class Program:
    """`streams` are its stdin, stdout and stderr. Without them, it prints to our stderr."""

    def __init__(
        self, words: Sequence[str], folder: str | None = None, streams: Sequence[int] = ()
    ) -> None:
        stdin, stdout, stderr = streams or (subprocess.DEVNULL, subprocess.PIPE, subprocess.STDOUT)
        # Through a shell, a program that cannot be started fails as any other does: with a status.
        line = ["/bin/sh", "-c", 'exec "$@"', "sh", *words]
        self.process = ProcessGroup(
            line, stdin=stdin, stdout=stdout, stderr=stderr, cwd=folder, bufsize=0
        )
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
        """The exit status, or None while the program or a daemon that it started is running."""
        status = self.process.poll()
        return None if status == 0 and self.process.has_members else status

    @property
    def was_ended(self) -> bool:
        return self.process.was_ended

    def end(self) -> None:
        self.process.end()
        if self._copier:
            self._copier.join(1)  # A process that has left the group may still hold the pipe.
        _running.discard(self)


def end_programs() -> None:
    for program in list(_running):
        program.end()
