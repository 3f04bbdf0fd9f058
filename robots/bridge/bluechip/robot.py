"""`bluechip`: a robot whose moves are made by a program that it starts."""

import re
import shlex
import shutil
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import ClassVar

from trickwise.core.bridge.views import BidView, BridgeView, PlayView
from trickwise.core.errors import UsageError, brief, unknown
from trickwise.core.seats import Seat
from trickwise.robots.bridge.robot import BridgeRobot
from trickwise.robots.protocols.bluechip.lobby import LOOPBACK, Chair, Lobby
from trickwise.robots.protocols.bluechip.messages import name
from trickwise.robots.protocols.bluechip.profiles import profile_named
from trickwise.robots.protocols.bluechip.session import NOT_ITS_OWN, Session
from trickwise.robots.runtime import clock
from trickwise.robots.runtime.faults import SeatFault
from trickwise.robots.runtime.parent import parent_process
from trickwise.robots.runtime.pauses import running_time
from trickwise.robots.runtime.programs import Program, check_seconds

MAX_DELAY = 5
MAX_FALSE_STARTS = 2
"""A program that has never connected is not restarted after this many start-up timeouts."""
_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
_PLACEHOLDERS = ("host", "port", "seat", "seat_letter", "file")


class BlueChip(clock.WatchesClock, BridgeRobot):
    """An outside program that speaks the Blue Chip protocol. `command` starts one for a seat."""

    _words: ClassVar[list[str]]
    _seated: ClassVar[dict[Seat, tuple[Program, Session]]]
    _false_starts: ClassVar[list[SeatFault]]
    _has_started: ClassVar[bool]

    def __init__(
        self,
        command: str,
        profile: str = "standard",
        file: str = "",
        start_time: float = 60,
        delay: float = 0,
    ) -> None:
        self._profile, self._file = profile_named(profile), str(file)
        self._start_time, self._delay = start_time, delay
        self._seat: Seat | None = None

    @classmethod
    def setup(cls, command: str, profile: str, file: str, start_time: float, delay: float) -> None:
        profile_named(profile)
        check_seconds("start_time", start_time)
        check_seconds("delay", delay, 0, MAX_DELAY)
        _check_file(str(file))
        cls._words = _read_command(str(command), str(file))
        cls._seated, cls._false_starts, cls._has_started = {}, [], False

    def bid(self, view: BidView) -> str:
        if self._seat is None:
            self._ready_session(view.seat).begin(view, _standard_board_number(view))
            self._seat = view.seat
        with self._turn() as session:
            return session.ask(view, self._move_timeout)

    def play(self, view: PlayView) -> str:
        with self._turn() as session:
            return session.ask(view, self._move_timeout)

    def _see_ending(self, view: BridgeView) -> None:
        if self._seat is not None:  # Otherwise another robot has bid for it.
            with self._turn() as session:
                session.finish(view, self._move_time)

    @property
    def _move_timeout(self) -> float:
        """Seconds to wait for a move. Longer under a parent process, which reports the timeout."""
        return self._move_time + 1 if parent_process() else self._move_time

    @contextmanager
    def _turn(self) -> Iterator[Session]:
        if self._seat is None:
            raise SeatFault("exception", NOT_ITS_OWN)
        program, session = self._seated[self._seat]
        try:
            yield session
        except SeatFault:
            program.end()  # The next board gets a new one.
            raise

    def _ready_session(self, seat: Seat) -> Session:
        if seat in self._seated:
            program, session = self._seated[seat]
            if not program.was_ended:
                with suppress(SeatFault):  # A program that cannot finish its board is replaced.
                    if not session.is_between_boards:
                        with clock.stopped():
                            session.end_open_board(self._start_time)
                    return session
            session.close()
            program.end()
            del self._seated[seat]
        with clock.stopped():
            self._seated[seat] = self._start(seat)
        return self._seated[seat][1]

    def _start(self, seat: Seat) -> tuple[Program, Session]:
        if len(self._false_starts) >= MAX_FALSE_STARTS and not self._has_started:
            raise SeatFault(*self._false_starts[-1].facts)
        chair = Chair(seat, self._profile, delay=self._delay)
        lobby_reports: deque[str] = deque(maxlen=1)
        with closing(Lobby([chair], LOOPBACK, 0, lobby_reports.append, self._start_time)) as lobby:
            lobby.open()
            given = LOOPBACK, str(lobby.port), name(seat), seat.value, self._file
            values = dict(zip(_PLACEHOLDERS, given, strict=True))
            program = Program([_PLACEHOLDER.sub(lambda at: values[at[1]], w) for w in self._words])
            deadline = running_time() + self._start_time
            while not chair.session and program.status is None and running_time() < deadline:
                time.sleep(0.01)
        if chair.session:
            type(self)._has_started = True
            return program, chair.session
        status = program.status
        program.end()
        if status is None:
            kind, cause = "timeout", f"had not taken its seat after {self._start_time:g} s"
        else:
            kind, cause = "crash", f"ended with status {status} before taking its seat"
        fault = SeatFault(kind, " ".join([f"the program {cause}: see robots.log.", *lobby_reports]))
        if status is None:
            self._false_starts.append(fault)
        raise fault


def _standard_board_number(view: BridgeView) -> int:
    """The board of 1 to 16 with this dealer and vulnerability: no robot is told the real one."""
    return 1 + view.dealer.code + 4 * ((view.vulnerability.code - view.dealer.code) % 4)


def _check_file(file: str) -> None:
    """Refuse a missing file. Loading has already made the path of an existing one absolute."""
    if file and not (Path(file).is_absolute() and Path(file).is_file()):
        hint = f": write a name with no ending as ./{file}" if not re.search("[./]", file) else ""
        raise UsageError(f"cannot find the file {brief(file)}{hint}")


def _read_command(command: str, file: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"cannot read the command {brief(command)}: {error}") from None
    used = _PLACEHOLDER.findall(command)
    for placeholder in used:
        if placeholder not in _PLACEHOLDERS:
            raise UsageError(unknown("placeholder", placeholder, _PLACEHOLDERS))
    if "port" not in used:
        raise UsageError(f"the command {brief(command)} must hold {{port}}, to say where to call")
    if "file" in used and not file:
        raise UsageError("the command holds {file}, so the parameter file is needed")
    if not shutil.which(program := words[0].replace("{file}", file)):
        raise UsageError(f"there is no program {brief(program)} to run")
    return words
