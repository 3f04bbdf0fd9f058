"""Listens on a port and seats the programs that connect. A silent client blocks no other."""

import os
import select
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from trickwise.core.errors import TrickwiseError, UsageError, brief
from trickwise.core.seats import Seat
from trickwise.robots.protocols.bluechip import messages
from trickwise.robots.protocols.bluechip.connection import Line
from trickwise.robots.protocols.bluechip.messages import name, plain
from trickwise.robots.protocols.bluechip.profiles import Profile
from trickwise.robots.protocols.bluechip.session import Session
from trickwise.robots.runtime.faults import SeatFault

LOOPBACK = "127.0.0.1"
GREETING_SECONDS = 60
MAX_UNSEATED = 32


@dataclass(eq=False)
class Chair:
    """A seat that waits for one program to connect."""

    seat: Seat
    profile: Profile
    opponent: str = "Trickwise"
    delay: float = 0.0
    trace: Callable[[bool, str], None] | None = None
    line: Line | None = None
    """The connection that has claimed this seat."""
    session: Session | None = None
    """Set once the program has said that it is ready to start."""

    @property
    def is_free(self) -> bool:
        return not self.line or self.line.is_dropped

    def dismiss(self) -> None:
        if self.session:
            self.session.close()
        elif self.line:
            self.line.close()


class Lobby:
    """A listening port. Its threads tell `report` who was seated or turned away."""

    def __init__(
        self,
        chairs: Sequence[Chair],
        host: str,
        port: int,
        report: Callable[[str], object],
        greeting_time: float = GREETING_SECONDS,
    ) -> None:
        self._chairs, self._report, self._greeting_time = chairs, report, greeting_time
        self._unseated: list[Line] = []
        self._lock = threading.Lock()
        self._is_closed = False
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._listener = socket.create_server((host, port), family=family)
        except (TypeError, UnicodeError):
            raise UsageError(f"{brief(host)} is not a host's name or address") from None
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise TrickwiseError(f"cannot listen on {host}:{port}: {cause}") from None
        self._listener.setblocking(False)
        self.port: int = self._listener.getsockname()[1]
        self._acceptor = threading.Thread(target=self._accept, daemon=True)

    def open(self) -> None:
        """Begin to accept connections. Until then, the port is only reserved."""
        self._acceptor.start()

    def close(self) -> None:
        """Stop listening. Programs that are already seated stay connected."""
        self._is_closed = True
        if self._acceptor.is_alive():
            self._acceptor.join()
        self._listener.close()
        for line in list(self._unseated):
            line.close()

    def _accept(self) -> None:
        poll = select.poll()
        poll.register(self._listener, select.POLLIN)
        while not self._is_closed:
            with suppress(OSError):
                if poll.poll(20):
                    line = Line(self._listener.accept()[0])
                    with self._lock:
                        self._unseated.append(line)
                        if len(self._unseated) > MAX_UNSEATED:
                            self._unseated.pop(0).close()
                    threading.Thread(target=self._greet, args=[line], daemon=True).start()

    def _greet(self, line: Line) -> None:
        try:
            line.allow(self._greeting_time)
            greeting = line.read("'Connecting ...'")
            team, seat = messages.read_connecting(greeting)
            chair = self._claim(line, seat)
            if chair.trace:
                line.trace = chair.trace
                line.trace(False, greeting)
            line.send(messages.write_seated(team, chair.seat))
            _expect(line, messages.write_request(chair.seat, "teams"))
            line.send(messages.write_teams(team, chair.seat, messages.team_name(chair.opponent)))
            _expect(line, messages.write_ready(chair.seat))
            line.delay = chair.delay
            self._report(f"{brief(team)} sits {name(chair.seat)}.")
            chair.session = Session(line, chair.seat, chair.profile)
        except SeatFault as fault:
            if not self._is_closed:
                self._report(f"Turned away a program that {fault.detail}.")
            line.close(f"Error: this program {fault.detail}")
        finally:
            with self._lock, suppress(ValueError):
                self._unseated.remove(line)

    def _claim(self, line: Line, seat: Seat | None) -> Chair:
        with self._lock:
            free = [chair for chair in self._chairs if chair.is_free]
            for chair in free:
                if seat in (None, chair.seat):
                    chair.line, chair.session = line, None
                    with suppress(ValueError):
                        self._unseated.remove(line)
                    return chair
        is_taken = any(seat in (None, chair.seat) for chair in self._chairs)
        raise SeatFault(
            "illegal",
            f"asked for {name(seat) if seat else 'any seat'}, which is "
            f"{'taken' if is_taken else 'not on offer'} "
            f"(free: {', '.join(name(chair.seat) for chair in free) or 'none'})",
        )


def _expect(line: Line, wanted: str) -> None:
    if plain(text := line.read(repr(wanted))) != plain(wanted):
        raise messages.unexpected(text, repr(wanted))
