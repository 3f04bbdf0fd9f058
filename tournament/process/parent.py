"""A child process that runs robots, and the watch kept on it."""

import os
import re
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

import psutil

from trickwise.core.errors import TrickwiseError
from trickwise.robots.runtime.clock import Notice
from trickwise.robots.runtime.pauses import running_time
from trickwise.robots.runtime.printing import unmarked
from trickwise.tournament.process.output import OutputFile

CHILD = "trickwise.tournament.process.child"
POLL_SECONDS = 0.025
SETUP_SECONDS = 600

search_path: list[str] = []
"""Further folders from which child processes import."""
working_folder: str | None = None
environment: Mapping[str, str] = os.environ
"""Children's environment: in the driver, a copy from before any robot's code ran there."""


class Death(Exception):
    """The child died, or was killed for a hang or for its size."""

    def __init__(self, kind: str, cause: str, stack: str, moment: object, bloated: bool) -> None:
        self.kind, self.moment, self.bloated = kind, moment, bloated
        self.detail = f"{cause}\n{stack}".strip()


class Child:
    def __init__(self, output: OutputFile, sheet_file: int = -1, read_log: int = -1) -> None:
        self.output, self.stack = output, OutputFile()
        self.line, far_line = Pipe()
        far_lifeline, self.lifeline = os.pipe()
        descriptors = [far_line.fileno(), far_lifeline, self.stack.descriptor, sheet_file, read_log]
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", CHILD, *map(str, descriptors)],
            stdin=subprocess.DEVNULL,
            stdout=output.descriptor,
            stderr=output.descriptor,
            pass_fds=[descriptor for descriptor in descriptors if descriptor >= 0],
            cwd=working_folder,
            # A fixed hash seed makes a robot's sets iterate alike in every process.
            env={"PYTHONHASHSEED": "0", **environment},
            start_new_session=True,
        )
        far_line.close()
        os.close(far_lifeline)
        self.replies = select.poll()
        self.replies.register(self.line, select.POLLIN)
        self.family = [psutil.Process(self.process.pid)]
        self.base_size = 0
        self.weighed_at = self.counted_at = running_time()
        self._send(search_path)

    def prepare(self, what: str, memory: int, method: str, *arguments: object) -> Any:
        """Make a call that loads robots. No board is at stake, so a death is only an error."""
        size = self._size()
        try:
            # What earlier boards leaked is not this call's doing.
            reply = self.call(
                method, arguments, SETUP_SECONDS, memory + max(0, size - self.base_size)
            )
        except Death as death:
            printed = unmarked(self.output.peek()).decode(errors="replace")[-1000:]
            raise TrickwiseError(f"{what}: {death.detail}\n{printed}".strip()) from None
        self.base_size += max(0, self._size() - size)
        return reply

    def call(
        self,
        method: str,
        arguments: tuple[object, ...],
        seconds: float,
        memory: int,
        moment: Callable[[], object] = lambda: 0,
    ) -> Any:
        """Call a method of the child's `Host`. `seconds` count from the last change of `moment`.

        While that is None no robot is running, and the limit is that of a set-up.
        """
        self._send((method, arguments))
        seen, waited, polled_at = moment(), 0.0, running_time()
        is_stopped, stood = False, 0.0
        while True:
            has_replied = self.replies.poll(1000 * POLL_SECONDS)
            now, latest = running_time(), moment()
            if self._is_over(memory, now):
                cause = f"took more than {memory / 1e6:,.0f} MB of memory"
                raise self._put_down("crash", cause, latest, bloated=True)
            gap = now - polled_at
            if is_stopped and stood < SETUP_SECONDS:
                stood, gap = stood + gap, 0.0
            if has_replied or self.process.poll() is not None:
                if not isinstance(reply := self._reply(moment), Notice):
                    return reply
                is_stopped, stood = reply.is_stopped, stood * (latest == seen)
            waited = waited + gap if latest == seen else 0.0
            seen, polled_at = latest, now
            if waited > (SETUP_SECONDS if latest is None else seconds):
                cause = f"took more than {seconds:g} s over a move"
                raise self._put_down("timeout", cause, latest)

    def close(self) -> None:
        if not self.line.closed:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.line.close()
            os.close(self.lifeline)

    def _send(self, message: object) -> None:
        with suppress(OSError):  # A death shows when the reply is read.
            self.line.send(message)

    def _reply(self, moment: Callable[[], object]) -> Any:
        try:
            if not self.line.poll():
                raise EOFError
            reply = self.line.recv()
        except (EOFError, OSError):
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
            self.close()
            status = self.process.returncode
            cause = f"the process ended with status {status}"
            if status < 0:
                cause = f"the process was killed by signal {-status} ({signal.strsignal(-status)})"
            raise Death("crash", cause, self._stack(), moment(), False) from None
        if isinstance(reply, TrickwiseError):
            raise reply
        return reply

    def _put_down(self, kind: str, cause: str, moment: object, bloated: bool = False) -> Death:
        self.process.send_signal(signal.SIGUSR2)  # Asks for its stack.
        for _ in range(200):
            time.sleep(0.005)
            if b"in <module>" in self.stack.peek() or self.process.poll() is not None:
                break
        self.close()
        return Death(kind, cause, self._stack(), moment, bloated)

    def _stack(self) -> str:
        """The robot's frames, oldest first, from the dump that the child left."""
        frames = re.findall(r'  File "(.*)", line (\S+) in (.*)', self.stack.take().decode())
        lines: list[str] = []
        for file, line, name in frames:
            if file.endswith((f"process{os.sep}host.py", f"process{os.sep}child.py")):
                break
            lines.insert(0, f'  File "{os.path.split(file)[1]}", line {line}, in {name}')
        return "\n".join(["Stack (most recent call last):", *lines] if lines else [])

    def _is_over(self, memory: int, now: float) -> bool:
        if now - self.weighed_at < POLL_SECONDS:
            return False
        self.weighed_at = now
        self.output.trim()
        if now - self.counted_at > 1:  # Listing processes costs far more than weighing them.
            self.counted_at = now
            with suppress(psutil.Error):
                self.family[1:] = self.family[0].children(recursive=True)
        return self._size() - self.base_size > memory

    def _size(self) -> int:
        """The size of the largest process: a sum would count what forks share many times."""
        size = 0
        for member in self.family:
            with suppress(psutil.Error):
                size = max(size, member.memory_info().rss)
        return size
