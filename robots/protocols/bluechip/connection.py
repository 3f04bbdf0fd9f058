"""Lines of text over TCP, with limits on time and length so that a peer cannot hang us."""

import re
import select
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from trickwise.robots.runtime.faults import SeatFault
from trickwise.robots.runtime.pauses import running_time

MAX_LINE = 16_384
_END = re.compile(rb"[\r\n]")
_HANG_UP = getattr(select, "POLLRDHUP", select.POLLHUP)
_QUICKACK = getattr(socket, "TCP_QUICKACK", None)


class Line:
    """A connection that raises `SeatFault` for any failure. After a timeout, reading can go on."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket, self._unread = connection, b""
        self._limit = self._deadline = 0.0
        self.delay = 0.0
        """A pause before each line sent."""
        self.trace: Callable[[bool, str], None] | None = None
        """Called for each line, with whether it is outgoing and its text."""
        connection.setblocking(False)
        with suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def allow(self, seconds: float) -> None:
        """Set a deadline, `seconds` from now, that all further reads share."""
        self._limit, self._deadline = seconds, running_time() + seconds

    def send(self, text: str) -> None:
        if self.delay:
            time.sleep(self.delay)
            self._deadline += self.delay
        if self.trace:
            self.trace(True, text)
        try:
            self._socket.sendall(text.encode(errors="surrogateescape") + b"\r\n")
        except BlockingIOError:
            raise SeatFault("illegal", "does not read what it asks for") from None
        except OSError:
            raise SeatFault("crash", "dropped the line") from None

    def read(self, awaited: str) -> str:
        """The next line that is not blank. `awaited` names it in a fault."""
        while True:
            line, *rest = _END.split(self._unread.lstrip(b"\r\n"), maxsplit=1)
            if len(line) > MAX_LINE:
                raise SeatFault("illegal", f"sent a line of more than {MAX_LINE:,} bytes")
            if not rest:
                self._unread = line
                self._unread += self._receive(awaited)
                continue
            self._unread = rest[0]
            # A team's name must go back in the bytes that it came in, whatever their encoding.
            if text := line.decode(errors="surrogateescape").strip(" \t\0\ufeff"):
                if self.trace:
                    self.trace(False, text)
                return text

    @property
    def is_dropped(self) -> bool:
        """Whether the peer has disconnected, as far as can be told without reading."""
        try:
            return self._poll(_HANG_UP, 0) or not self._socket.recv(1, socket.MSG_PEEK)
        except BlockingIOError:
            return False
        except (OSError, ValueError):
            return True

    def close(self, last_words: str = "") -> None:
        """Send `last_words`, if any, and disconnect. This also wakes a thread that is reading."""
        with suppress(OSError):
            if last_words:
                self._socket.send(last_words.encode(errors="surrogateescape") + b"\r\n")
                if self.trace:
                    self.trace(True, last_words)
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()

    def _poll(self, events: int, seconds: float) -> bool:
        poll = select.poll()
        poll.register(self._socket, events)
        return bool(poll.poll(1000 * min(seconds, 3600)))

    def _receive(self, awaited: str) -> bytes:
        while (seconds := self._deadline - running_time()) > 0:
            if _QUICKACK:  # Else a client that writes twice in a row waits 40 ms for the ACK.
                with suppress(OSError):
                    self._socket.setsockopt(socket.IPPROTO_TCP, _QUICKACK, 1)
            try:
                self._poll(select.POLLIN, seconds)
                if data := self._socket.recv(4096):
                    return data
            except BlockingIOError:
                continue
            except (OSError, ValueError):
                pass
            raise SeatFault("crash", f"dropped the line instead of sending {awaited}")
        raise SeatFault("timeout", f"took more than {self._limit:g} s to send {awaited}")
