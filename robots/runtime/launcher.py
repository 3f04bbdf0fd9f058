"""Starts processes that cannot outlive this one, even if it is killed."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

# The subshell waits for a line, and runs the command if the pipe closes without one. It is
# orphaned at once, so it survives when a whole tree of processes is ended.
_WAIT_FOR_PIPE = 'exec 3<&0; (read -r _ <&3 || "$@") &'


class Watchdog:
    """A shell that runs a command if this process dies before it has dismissed the shell."""

    def __init__(self, *command: str) -> None:
        shell = subprocess.Popen(
            ["/bin/sh", "-c", _WAIT_FOR_PIPE, "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        shell.wait()
        assert shell.stdin
        self._pipe = shell.stdin

    @classmethod
    def for_module(cls, module: str, *arguments: str) -> Self:
        return cls(sys.executable, "-P", "-m", module, *arguments)

    def dismiss(self) -> None:
        with self._pipe, suppress(OSError):
            self._pipe.write(b"\n")


class ProcessGroup(subprocess.Popen[bytes]):
    """A process and all that it starts. They are killed together by `end`, or by our death."""

    was_ended = False

    def __init__(self, words: Sequence[str], **options: Any) -> None:
        super().__init__(words, start_new_session=True, **options)
        self._watchdog = Watchdog("kill", "-s", "KILL", "--", f"-{self.pid}")

    @property
    def has_members(self) -> bool:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, 0)
            return True
        return False

    def end(self) -> None:
        if not self.was_ended:
            self.was_ended = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            self._watchdog.dismiss()
            self.wait()
