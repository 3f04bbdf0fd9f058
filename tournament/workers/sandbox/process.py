"""A child process in a sandbox. Nothing that comes out of it is trusted."""

import os
import pickle
import signal
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import psutil

from trickwise.core.errors import TrickwiseError
from trickwise.core.files import cache_folder, new_file
from trickwise.robots.loading import compiling
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.named_files import INSTALLED
from trickwise.robots.runtime.launcher import ProcessGroup
from trickwise.robots.runtime.printing import marked, unmarked
from trickwise.tournament.workers.child_process import Child, borrowing
from trickwise.tournament.workers.node_files import NodeFiles
from trickwise.tournament.workers.output import OutputFile
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.sandbox import bubblewrap, installed, system_calls

ROBOT = "/robot"
"""Where a sandbox shows the robot's files, each under its full path."""
BUILD_MEMORY = 2 * 10**9
SEND_SECONDS = 20
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class SandboxedChild(Child):
    """A sandbox for one entrant. Give the child `entrant`, whose paths are as it sees them."""

    _processes: Path | None = None
    _python_process: psutil.Process | None = None

    def __init__(
        self,
        settings: ProcessSettings,
        log: OutputFile,
        entrant: Entrant,
        memory: int,
        *,
        builds: bool = True,
    ) -> None:
        bubblewrap.check_available()
        self._log, self._memory, self._last_printed = log, memory, b""
        self._mounts = dict(_binaries(settings, entrant)) if builds else {}
        self._given = entrant
        # A stranger's Python shares the process that sends notices, and could stop its own clock.
        self.heeds_notices = not entrant.code
        key = sha256(repr([os.getuid(), *(part.key for part in entrant.parts)]).encode())
        self._files = NodeFiles(key.hexdigest()[:16], settings.working_folder, ROBOT)
        try:
            self.entrant = self._files.unpack(entrant)
            # Its output is its own file, since partners could talk through a shared one.
            super().__init__(replace(settings, search_path=()), OutputFile(), python=entrant.python)
        except BaseException:
            self._files.close()
            raise
        try:
            self._find_processes()
        except BaseException:
            self.close()
            raise

    def call(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().call(*arguments, **options)
        finally:
            self._pass_on_output()

    def close(self) -> None:
        if not self.process.was_ended:
            super().close()
            self._files.close()

    def _start(self, descriptors: Sequence[int]) -> ProcessGroup:
        line, stack, *_ = descriptors
        python = installed.located(self.python) if self.python else sys.executable
        if not python:
            raise TrickwiseError(f"there is no Python {self.python} on {socket.gethostname()}")
        programs = [each for part in self._given.parts for each in installed.executables_of(part)]
        shown = installed.visible_paths([python, *programs], installed.trickwise_folders())
        mounts = {path: path for path in shown} | {ROBOT: str(self._files.tree)} | self._mounts
        path = [*(str(Path(program).parent) for program in programs), *installed.SYSTEM_PATH]
        variables = {"PATH": os.pathsep.join(path), "HOME": "/tmp", "LANG": "C.UTF-8"}
        variables |= {"USER": "robot", "LOGNAME": "robot"} | _ONE_THREAD
        # A generous rlimit: it counts untouched memory, and only backs up the polling in `_size`.
        limits = 2 * self._memory + 2 * 10**9, bubblewrap.MAX_PROCESSES
        given = [line, stack, -1, -1]
        self.line.settimeout(SEND_SECONDS)
        with bubblewrap.filter_file() as seccomp:
            words = bubblewrap.sandbox_words(mounts, self._files.working_folder, seccomp, *limits)
            words += [*borrowing(python, self.python or ""), *map(str, given)]
            return self._spawn(words, [*given, seccomp], variables)

    def _find_processes(self) -> None:
        """Wait for the child's first answer, before any robot has run, and find its /proc."""
        try:
            self.prepare(
                "Python did not start in it", BUILD_MEMORY, "call", system_calls.hide_memory
            )
            first, *_, last = self.family[0].children(recursive=True)
            self._processes = Path(f"/proc/{first.pid}/root/proc")
            next(self._processes.iterdir())
        except (TrickwiseError, OSError, psutil.Error) as error:
            if self.python and isinstance(error, TrickwiseError):
                raise
            raise bubblewrap.no_sandbox(str(error)) from None
        self._python_process, self.base_size = last, self._size()

    def _send(self, message: object) -> None:
        try:
            self.line.sendall(pickle.dumps(message))
        except TimeoutError:  # It has stopped reading.
            self.process.kill()
        except OSError:
            pass  # A death shows when the reply is read.

    def _pass_on_output(self) -> None:
        if os.fstat(self.output.descriptor).st_size:
            text = unmarked(self.output.take())  # It may not print under another's name.
            self._last_printed = (self._last_printed + text)[-4000:]
            os.write(self._log.descriptor, marked(self._given.name, text))
            self._log.trim()

    def _printed(self) -> bytes:
        return self._last_printed

    def _status(self) -> int:
        """bubblewrap reports a signal as a shell does."""
        status = self.process.returncode
        return 128 - status if 128 < status < 128 + signal.NSIG else status

    def _ask_for_stack(self) -> None:
        with suppress(psutil.Error):
            if self._python_process:
                self._python_process.send_signal(signal.SIGUSR2)

    def _count_family(self) -> None:
        """The sandbox's own /proc lists its processes, even those that have left their parent."""

    def _size(self) -> int:
        """The sum over the sandbox's processes, so that forking cannot evade the limit."""
        if not self._processes:
            return 0
        pages = 0
        with suppress(OSError):
            for entry in os.scandir(self._processes):
                if entry.name.isdigit():
                    with suppress(OSError, IndexError):
                        pages += int(Path(entry.path, "statm").read_bytes().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE")


def _binaries(settings: ProcessSettings, entrant: Entrant) -> Iterator[tuple[str, str]]:
    """Where a sandbox shows each of the entrant's Cython modules, and where that is kept.

    Each is compiled once, in a sandbox, and is kept apart from those that run without one.
    """
    for part in entrant.parts:
        if not part.code or Path(part.code.root).name in INSTALLED:
            continue
        for source in (name for name in part.code.code if name.endswith(".pyx")):
            shown = compiling.prebuilt(part.code, source)
            python = sha256(os.fsencode(entrant.python or sys.executable)).hexdigest()[:8]
            kept = cache_folder() / "sandboxed" / f"{python}-{shown.name}"
            if not kept.exists():
                if not (binary := _compiled(settings, replace(entrant, parts=(part,)), source)):
                    continue
                kept.parent.mkdir(exist_ok=True)
                with new_file(kept) as draft:
                    draft.write_bytes(binary)
                    draft.chmod(0o644)
            yield str(shown), str(kept)


def _compiled(settings: ProcessSettings, entrant: Entrant, source: str) -> bytes:
    with closing(
        SandboxedChild(settings, OutputFile(), entrant, BUILD_MEMORY, builds=False)
    ) as child:
        work = compiling.compiled_text, child.entrant.parts[0].code, source
        with suppress(TrickwiseError):  # If the robot imports it, that will say what is wrong.
            return bytes(child.prepare("compiling it", BUILD_MEMORY, "call", *work, returns=bytes))
    return b""
