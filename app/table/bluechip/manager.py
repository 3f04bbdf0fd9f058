"""Plays a match here, a board at a time, with outside programs in some of the seats."""

import time
from contextlib import suppress
from dataclasses import replace

from trickwise.core.conventions import ConventionCard
from trickwise.core.errors import TrickwiseError
from trickwise.core.game import game_named
from trickwise.core.log import log
from trickwise.core.seats import Seat
from trickwise.robots.bridge.bluechip.guest import Guest, GuestPlace
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.instances import ENDING, OVER
from trickwise.robots.protocols.bluechip.messages import name
from trickwise.robots.runtime.faults import SeatFault
from trickwise.robots.runtime.pauses import running_time
from trickwise.robots.runtime.python_seat import PythonSeat
from trickwise.table.bluechip.teams import Listeners
from trickwise.tournament.engine.job import Job, Played, PlaySettings
from trickwise.tournament.engine.relay import SeatServer
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.separate_processes import SeparateWorker


class GuestSeat:
    """A connected program's seat, which answers a referee as a robot's process does."""

    def __init__(self, settings: PlaySettings, place: GuestPlace, table: list[GuestPlace]) -> None:
        def make() -> Guest:
            guest = Guest()
            guest.place, guest.table = place, table
            return guest

        game = game_named(settings.game)
        rulebook = game.rulebook(settings.rules)
        robot = PythonSeat(make, {**game.phases, OVER: ENDING}, rulebook)
        self.ask = SeatServer(rulebook, robot, robot)._decide

    def start(self) -> None:
        pass

    def close(self) -> None:
        pass


class Manager(SeparateWorker):
    """The worker of `serve`. Our own robot has its own processes, so a crash is only its fault."""

    def __init__(
        self,
        settings: PlaySettings,
        process_settings: ProcessSettings,
        listeners: Listeners,
        wait: float,
    ) -> None:
        super().__init__(replace(settings, isolate=True), process_settings)
        self._listeners, self._wait = listeners, wait
        self._has_begun = self._is_between_boards = False
        patience = max(wait, settings.move_time)
        self._places = {
            (team.name, seat): GuestPlace(chair, move_time=settings.move_time, patience=patience)
            for team in listeners.teams
            for seat, chair in team.chairs.items()
        }

    def process_for_seat(
        self, entrant: Entrant, seat: Seat, cards: tuple[ConventionCard | None, ...]
    ) -> object:
        if seat is Seat.NORTH:
            self._table: list[GuestPlace] = []
        for chair in (seat, seat.left):  # A pair's second table is turned by a seat.
            if place := self._places.get((entrant.name, chair)):
                self._table.append(place)
                return GuestSeat(self.settings, place, self._table)
        return super().process_for_seat(entrant, seat, cards)

    def play(self, *jobs: Job) -> Played:
        """Play only the job's first board, so that each is stored before anybody is waited for."""
        job = jobs[0]
        board, self._is_between_boards = job.shard.first, False
        self.seat(job)
        if self._has_begun:
            self.end_open_boards()
            self._wait_for_return(board)
        else:
            self._wait_for_all()
        for place in self._places.values():
            place.board = board
        played = super().play(job._replace(shard=job.shard._replace(last=board)))
        self._is_between_boards = True
        return played

    def close(self) -> None:
        super().close()
        if self._is_between_boards:  # Not if Ctrl-C interrupted a board: that must be quick.
            with suppress(KeyboardInterrupt):
                self.end_open_boards()

    def end_open_boards(self) -> None:
        """Bring every program to the end of its board."""
        for (team, seat), place in self._places.items():
            if place.session and not place.session.is_closed:
                try:
                    place.ready_session()
                except SeatFault as fault:
                    log.warning("%s of %s %s.", name(seat), team, fault.detail)

    def _wait_for_all(self) -> None:
        self._listeners.open()
        while self._empty_seats() or any(place.chair.is_free for place in self._places.values()):
            time.sleep(0.02)
        self._has_begun = True

    def _wait_for_return(self, board: int) -> None:
        deadline = running_time() + self._wait
        if self._empty_seats():
            # Programs often disconnect together. Notice them all now, to forfeit only one board.
            for place in self._places.values():
                if place.session and place.session.line.is_dropped:
                    place.session.close()
            log.warning("Waiting %g s for %s to connect again.", self._wait, self._empty_seats())
        while empty := self._empty_seats():
            if running_time() > deadline:
                raise TrickwiseError(
                    f"{empty} did not come back, so the match has stopped before board {board}. "
                    "The same command carries on."
                )
            time.sleep(0.02)

    def _empty_seats(self) -> str:
        """Seat those who have arrived, and name the rest."""
        empty = []
        for (team, seat), place in self._places.items():
            if place.session is not (latest := place.chair.session):
                if place.session:
                    place.session.close()
                place.session = latest
            if not place.session or place.session.is_closed:
                empty.append(f"{name(seat)} of {team}")
        return ", ".join(empty)
