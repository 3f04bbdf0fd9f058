"""A child process that runs robots, with its time and memory limits enforced by the parent."""

import json
import math
import os
import pickle
import re
import select
import signal
import socket
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import platformdirs
import psutil

from trickwise.core.errors import ERRORS, TrickwiseError
from trickwise.core.version import VERSION
from trickwise.robots.loading.interpreters import own_environment
from trickwise.robots.runtime.clock import Notice
from trickwise.robots.runtime.faults import PACKAGE, how_it_ended
from trickwise.robots.runtime.launcher import ProcessGroup
from trickwise.robots.runtime.pauses import running_time
from trickwise.robots.runtime.printing import unmarked
from trickwise.tournament.workers.output import OutputFile
from trickwise.tournament.workers.process_settings import ProcessSettings

CHILD = "trickwise.tournament.workers.child_main"
POLL_SECONDS = 0.025
MAX_REPLY = 1 << 26
LENT = PACKAGE.rstrip(os.sep), str(Path(platformdirs.__file__).parent)
"""The packages that a child needs, and borrows from us if it runs on another Python."""
_NOT_YET = object()


class Death(Exception):
    """The child died, or was killed for a hang or, if `bloated`, for its size."""

    def __init__(self, kind: str, cause: str, stack: str, moment: object, bloated: bool) -> None:
        self.kind, self.moment, self.bloated = kind, moment, bloated
        self.detail = f"{cause}\n{stack}".strip()


@cache
def _holder_of(kind: Any) -> Any:
    """A struct of one value. msgspec would analyse any other type again for each move."""
    return msgspec.defstruct("Reply", [("value", kind)], array_like=True)


def borrowing(python: str, name: str) -> list[str]:
    """The command that starts a child on another interpreter, which messages call `name`."""
    script = Path(__file__).with_name("other_python.py")
    suffix = sysconfig.get_config_var("EXT_SUFFIX")
    return [python, "-u", str(script), name, VERSION, suffix, *LENT]


class Child:
    """A process for robots, on our own interpreter or else on `python`."""

    heeds_notices = True

    def __init__(
        self,
        settings: ProcessSettings,
        output: OutputFile,
        sheet_file: int = -1,
        read_log: int = -1,
        python: str | None = None,
    ) -> None:
        self.settings, self.python = settings, python
        self.output, self.stack = output, OutputFile()
        self.line, far_line = socket.socketpair()
        for end in (self.line, far_line):
            end.setblocking(True)  # Whatever default timeout the caller has set.
        descriptors = [far_line.fileno(), self.stack.descriptor, sheet_file, read_log]
        try:
            self.process = self._start(descriptors)
        except OSError as error:
            raise TrickwiseError(f"cannot start {error.filename}: {error.strerror}") from None
        finally:
            far_line.close()
        self.replies, self._unread = select.poll(), bytearray()
        self.replies.register(self.line, select.POLLIN)
        self.family = [psutil.Process(self.process.pid)]
        self.base_size = 0
        self.measured_at = self.counted_at = running_time()
        self._send(() if python else settings.search_path)

    def prepare(
        self, what: str, memory: int, method: str, *arguments: object, returns: Any = Any
    ) -> Any:
        """Make a call that loads robots. No board is at stake, so a death is only an error."""
        size = self._size()
        try:
            # What earlier boards leaked is not this call's doing.
            memory += max(0, size - self.base_size)
            reply = self.call(method, arguments, self.settings.setup_time, memory, returns=returns)
        except Death as death:
            printed = unmarked(self._printed()).decode(errors="replace")[-1000:]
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
        returns: Any = Any,
    ) -> Any:
        """Call a method of the child's `LoadedRobots`, whose result has the type `returns`.

        `moment` identifies the move in progress, and each move may take `seconds`. While it gives
        None no robot is running, and the limit is that of a set-up.
        """
        self._send((method, arguments))
        seen, waited, polled_at = moment(), 0.0, running_time()
        setup_time, is_stopped, stood = self.settings.setup_time, False, 0.0
        while True:
            has_news = b"\n" in self._unread or self.replies.poll(1000 * POLL_SECONDS)
            now, latest = running_time(), moment()
            if self._exceeds_memory(memory, now):
                cause = f"took more than {memory / 1e6:,.0f} MB of memory"
                raise self._kill("crash", cause, latest, bloated=True)
            gap = now - polled_at
            if is_stopped and stood < setup_time:
                stood, gap = stood + gap, 0.0
            waited = waited + gap if latest == seen else 0.0
            if has_news or self.process.poll() is not None:
                if isinstance(reply := self._reply(moment, returns, bool(has_news)), Notice):
                    if self.heeds_notices:
                        is_stopped = reply.is_stopped
                        stood = stood if latest == seen else 0.0
                        waited -= reply.extra
                        if not (reply.is_stopped or reply.extra):  # A program has just started.
                            self.counted_at = -math.inf
                elif reply is not _NOT_YET:
                    return reply
            seen, polled_at = latest, now
            if self.settings.while_waiting:
                self.settings.while_waiting()
            if waited > (setup_time if latest is None else seconds):
                cause = f"took more than {seconds:g} s over a move"
                raise self._kill("timeout", cause, latest)

    def close(self) -> None:
        self.process.end()
        self.line.close()

    def _start(self, descriptors: Sequence[int]) -> ProcessGroup:
        words, variables = [sys.executable, "-P", "-u", "-m", CHILD], self.settings.environment
        if self.python:
            words, variables = borrowing(self.python, self.python), own_environment(variables)
        return self._spawn([*words, *map(str, descriptors)], descriptors, variables)

    def _spawn(
        self, words: Sequence[str], descriptors: Sequence[int], variables: Mapping[str, str]
    ) -> ProcessGroup:
        return ProcessGroup(
            words,
            stdin=subprocess.DEVNULL,
            stdout=self.output.descriptor,
            stderr=self.output.descriptor,
            pass_fds=[descriptor for descriptor in descriptors if descriptor >= 0],
            cwd=self.settings.working_folder,
            # A fixed hash seed makes a robot's sets iterate alike in every process.
            env={"PYTHONHASHSEED": "0", **variables},
        )

    def _printed(self) -> bytes:
        return self.output.peek()

    def _send(self, message: object) -> None:
        with suppress(OSError):  # A death shows when the reply is read.
            self.line.sendall(pickle.dumps(message))

    def _reply(self, moment: Callable[[], object], returns: Any, has_news: bool) -> Any:
        if b"\n" not in self._unread:
            text = b""
            with suppress(OSError):
                if has_news or self.replies.poll(0):
                    text = os.read(self.line.fileno(), 1 << 16)
            if not text:
                raise self._death(moment)
            self._unread += text
            if b"\n" not in text and len(self._unread) <= MAX_REPLY:
                return _NOT_YET
        line, _, self._unread = self._unread.partition(b"\n")
        try:
            kind, value = json.loads(line)
            kinds = {"reply": returns, "notice": Notice, **dict.fromkeys(ERRORS, str)}
            reply = msgspec.convert([value], _holder_of(kinds[kind])).value
        except (ValueError, TypeError, KeyError, RecursionError):
            cause = "the process wrote on its line to the referee"
            raise self._kill("crash", cause, moment()) from None
        if kind in ERRORS:
            raise ERRORS[kind](reply)
        return reply

    def _death(self, moment: Callable[[], object]) -> Death:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.close()
        cause = f"the process {how_it_ended(self._status())}"
        return Death("crash", cause, self._stack(), moment(), False)

    def _status(self) -> int:
        return self.process.returncode

    def _ask_for_stack(self) -> None:
        self.process.send_signal(signal.SIGUSR2)

    def _kill(self, kind: str, cause: str, moment: object, bloated: bool = False) -> Death:
        self._ask_for_stack()
        for _ in range(200):
            time.sleep(0.005)
            if b"in <module>" in self.stack.peek() or self.process.poll() is not None:
                break
        self.close()
        return Death(kind, cause, self._stack(), moment, bloated)

    def _stack(self) -> str:
        """The robot's frames, oldest first, from the dump that the child left."""
        dump = self.stack.take()[:20_000].decode(errors="replace")
        frames = re.findall(r'^  File "(.{0,500})", line (\S+) in (.*)', dump, re.MULTILINE)
        lines: list[str] = []
        for file, line, name in frames:
            if file.endswith(("workers/loaded_robots.py", "workers/child_main.py")):
                break
            lines.insert(0, f'  File "{os.path.split(file)[1]}", line {line}, in {name}')
        return "\n".join(["Stack (most recent call last):", *lines] if lines else [])

    def _exceeds_memory(self, memory: int, now: float) -> bool:
        if now - self.measured_at < POLL_SECONDS:
            return False
        self.output.trim()
        if now - self.counted_at > 1:  # Listing processes costs far more than measuring them.
            self.counted_at = now
            self._count_family()
        size = self._size()
        # However long that took, there is now time to catch up with the child's notices.
        self.measured_at = running_time()
        return size - self.base_size > memory

    def _count_family(self) -> None:
        with suppress(psutil.Error):
            self.family[1:] = self.family[0].children(recursive=True)

    def _size(self) -> int:
        """The size of the largest process: a sum would count what forks share many times."""
        size = 0
        for member in self.family:
            with suppress(psutil.Error):
                size = max(size, member.memory_info().rss)
        return size
