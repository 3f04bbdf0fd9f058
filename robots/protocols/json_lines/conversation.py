"""Exchanges lines with one running program, and diagnoses why a reply does not come."""

import fcntl
import os
import select
import subprocess
import sys
import termios
from collections.abc import Sequence
from contextlib import suppress

from trickwise.core.text.words import visible
from trickwise.robots.runtime import clock
from trickwise.robots.runtime.faults import SeatFault, how_it_ended
from trickwise.robots.runtime.pauses import running_time
from trickwise.robots.runtime.programs import Program

MAX_LINE = 1 << 16
MAX_LOGGED = 1 << 16
"""The bytes of a program's stderr that are kept for one move."""
PING = b'{"type":"ping"}\n'
TICK = 0.01
BUSY_POLLS = 20
WATCHED_TABLES = 3
"""Tables at which to wait for stray output. By the third, every kind of message has been sent."""
DIAGNOSIS_SECONDS = 0.5
"""How long each step may take in finding out why a program is silent."""


class Unheard(SeatFault):
    """The program reads nothing, or does not flush what it writes."""


def shown(line: bytes) -> str:
    text = visible(line[:200].decode(errors="replace").strip())
    return f"{text}…" if len(line) > 200 else text


class Conversation(Program):
    """A program with pipes to its standard streams. After any `SeatFault`, end it."""

    def __init__(self, words: Sequence[str], folder: str) -> None:
        # Keep the read end of its stdin open, to measure how much it has yet to read.
        self._unread, self._input = os.pipe()
        self._output, far_output = os.pipe()
        self._errors, far_errors = os.pipe()
        self._descriptors = [self._unread, self._input, self._output, self._errors]
        try:
            super().__init__(words, folder, (self._unread, far_output, far_errors))
        finally:
            os.close(far_output)
            os.close(far_errors)
        os.set_blocking(self._input, False)
        self._events = select.poll()
        # In this order, whatever was logged before a reply is seen with it.
        self._events.register(self._output, select.POLLIN)
        self._events.register(self._errors, select.POLLIN)
        self._heard = self._stderr_tail = b""
        self._logged, self._tables, self._is_closed = 0, 0, False

    def greet(self, message: bytes, seconds: float) -> None:
        """Send a first message, and wait for the program to have started and read it."""
        self.tell(message, seconds)
        if not self._reads_within(seconds):
            self._check_running()
            cause = f"the program had read nothing {seconds:g} s after it was started"
            raise Unheard("timeout", self._with_stderr(cause))

    def tell(self, message: bytes, move_time: float) -> None:
        deadline = 0.0
        while True:
            try:
                message = message[os.write(self._input, message) :]
                if not message:
                    return
            except BlockingIOError:
                pass
            if not deadline:
                deadline = running_time() + move_time
                clock.allow(DIAGNOSIS_SECONDS)
            self._listen(TICK)
            self._check_running()
            if running_time() > deadline:
                raise SeatFault("timeout", "the program has stopped reading its input")

    def ask(self, message: bytes, move_time: float) -> bytes:
        """Send a message, and return the one line that answers it."""
        self._logged = 0
        if self._heard or self._events.poll(0):
            self._listen(0)
            self.check_quiet()
        start, is_slow = running_time(), False
        self.tell(message, move_time)
        # Poll without blocking first: a sleep and wake-up takes longer than a quick move.
        for _ in range(BUSY_POLLS):
            if self._events.poll(0):
                break
        self._listen(min(TICK, move_time / 2))
        while b"\n" not in (heard := self._heard.lstrip())[: MAX_LINE + 1]:
            if len(self._heard) > MAX_LINE:
                cause = f"the program's reply had not ended after {MAX_LINE:,} bytes"
                raise SeatFault("illegal", f"{cause}: {shown(heard)}")
            if not is_slow:
                is_slow = True
                clock.allow(4 * DIAGNOSIS_SECONDS)
            if (left := start + move_time - running_time()) < 0:
                raise self._diagnose_silence(move_time)
            if not self._listen(min(TICK, left)):
                self._check_running()
        line, _, self._heard = heard.partition(b"\n")
        if is_slow and running_time() - start > move_time:
            raise SeatFault("timeout", f"{_too_slow(move_time)}, and then replied: {shown(line)}")
        return line

    def wait_for_strays(self) -> None:
        """Wait briefly for extra output, to catch a program that replies to every message."""
        self._tables += 1
        if self._tables <= WATCHED_TABLES and not self._heard:
            self._reads_within(DIAGNOSIS_SECONDS)
            self._listen(2 * TICK)

    def check_quiet(self) -> None:
        if self._heard.strip():
            cause = "the program wrote a line that was not asked for"
            raise SeatFault("illegal", f"{cause}: {shown(self._heard.strip().splitlines()[0])}")
        self._heard = b""

    def end(self) -> None:
        super().end()
        while self._descriptors:
            os.close(self._descriptors.pop())

    def _listen(self, seconds: float) -> bool:
        """Read the program's stdout and stderr, and return whether stdout had anything."""
        has_spoken = False
        for descriptor, _ in self._events.poll(1000 * seconds):
            if not (text := os.read(descriptor, MAX_LINE)):
                self._events.unregister(descriptor)
                self._is_closed |= descriptor == self._output
            elif descriptor == self._errors:
                self._log(text)
            elif len(self._heard) <= MAX_LINE:
                self._heard, has_spoken = self._heard + text, True
        return has_spoken

    def _log(self, text: bytes) -> None:
        self._stderr_tail = (self._stderr_tail + text)[-2000:]
        if self._logged < MAX_LOGGED:
            self._logged += len(text)
            with suppress(OSError, ValueError):
                sys.stderr.write(text.decode(errors="replace"))

    def _reads_within(self, seconds: float) -> bool:
        deadline = running_time() + seconds
        while any(fcntl.ioctl(self._unread, termios.FIONREAD, bytes(4))):
            if running_time() > deadline or self._has_ended():
                return False
            self._listen(0.001)
        return True

    def _has_ended(self) -> bool:
        return self._is_closed or self.process.poll() is not None

    def _check_running(self) -> None:
        if not self._has_ended() or self._listen(0):
            return
        try:
            cause = f"the program {how_it_ended(self.process.wait(DIAGNOSIS_SECONDS))}"
        except subprocess.TimeoutExpired:
            cause = "the program closed its output"
        self._listen(0)
        if self._heard.strip():
            cause += f", having written: {shown(self._heard)}"
        raise SeatFault("crash", self._with_stderr(cause))

    def _with_stderr(self, cause: str) -> str:
        lines = self._stderr_tail.decode(errors="replace").strip().splitlines()[-25:]
        return "\n".join([cause, "The last that it wrote to stderr:", *lines]) if lines else cause

    def _diagnose_silence(self, move_time: float) -> SeatFault:
        """Tell a slow program from one that is waiting for input, with its reply unsent."""
        if self._heard.strip():
            return SeatFault(
                "timeout", f"{_too_slow(move_time)}, not ending the line: {shown(self._heard)}"
            )
        is_idle = self._reads_within(0)
        if is_idle:
            self.tell(PING, move_time)
            is_idle = self._reads_within(DIAGNOSIS_SECONDS)
            self._listen(TICK)
        if self._heard.strip():
            return SeatFault(
                "timeout", f"{_too_slow(move_time)}, and then replied: {shown(self._heard)}"
            )
        if not is_idle:
            return SeatFault("timeout", _too_slow(move_time))
        # Most languages flush when a program ends, as it should when its input does.
        self._descriptors.remove(self._input)
        os.close(self._input)
        deadline = running_time() + DIAGNOSIS_SECONDS
        while not (self._heard or self._is_closed) and running_time() < deadline:
            self._listen(TICK)
        if self._heard.strip():
            cause = "the program must flush its output after each line"
            sign = f"this reply came only when its input was closed: {shown(self._heard)}"
            return Unheard("timeout", f"{cause}, for {sign}")
        cause = f"the program read the request, and had not replied after {move_time:g} s"
        return SeatFault("timeout", f"{cause}. If it wrote a reply, it must also flush its output.")


def _too_slow(move_time: float) -> str:
    return f"the program took more than {move_time:g} s over a move"
