"""Plays a match here, a board at a time, with outside programs in some of the seats."""

import logging
import time
from contextlib import suppress

from trickwise.core.conventions import ConventionCard
from trickwise.core.errors import TrickwiseError
from trickwise.core.game import game_named
from trickwise.core.seats import Seat
from trickwise.robots.adapter import PythonSeat
from trickwise.robots.bridge.bluechip.guest import Guest, Place
from trickwise.robots.bridge.bluechip.messages import name
from trickwise.robots.bridge.bluechip.venue import Venue
from trickwise.robots.entrant import Entrant
from trickwise.robots.failures import SeatFault
from trickwise.robots.loading import ENDING, OVER
from trickwise.robots.pauses import running_time
from trickwise.tournament.isolation import Isolator, Seating
from trickwise.tournament.pool import OwnProcess
from trickwise.tournament.relay import Sitter
from trickwise.tournament.shard import Conditions, Job, Played, Shard

log = logging.getLogger("trickwise")


class GuestSeat:
    """Answers a referee as a seat's process does."""

    def __init__(self, conditions: Conditions, place: Place) -> None:
        def make() -> Guest:
            guest = Guest()
            guest.place = place
            return guest

        game = game_named(conditions.game)
        rulebook = game.rulebook(conditions.rules)
        robot = PythonSeat(make, {**game.phases, OVER: ENDING}, rulebook)
        self.ask = Sitter(rulebook, robot, robot)._decide

    def start(self) -> None:
        pass

    def close(self) -> None:
        pass


class Manager(Isolator):
    """Our own robot keeps to its processes, so that its crash or hang is only its fault."""

    def __init__(self, conditions: Conditions, venue: Venue, wait: float) -> None:
        super().__init__(conditions)
        self._venue, self._wait, self._has_begun = venue, wait, False
        patience = max(wait, conditions.move_time)
        self._places = {
            (team.name, seat): Place(chair, move_time=conditions.move_time, patience=patience)
            for team in venue.teams
            for seat, chair in team.chairs.items()
        }

    def new_seat(
        self, entrant: Entrant, seat: Seat, cards: tuple[ConventionCard | None, ...]
    ) -> Seating:
        for chair in (seat, seat.left):  # A pair's second table is turned by a seat.
            if place := self._places.get((entrant.name, chair)):
                return GuestSeat(self.conditions, place)
        return super().new_seat(entrant, seat, cards)

    def play(self, job: Job) -> Played:
        """One board, so that each is stored before anybody is waited for."""
        board = job.shard.first
        self.seat(job)
        if self._has_begun:
            self.settle()
            self._wait_for_return(board)
        else:
            self._wait_for_all()
        for place in self._places.values():
            place.board = board
        return super().play(job._replace(shard=job.shard._replace(last=board)))

    def settle(self) -> None:
        """Bring every program to the end of its board."""
        for (team, seat), place in self._places.items():
            if place.session and not place.session.is_closed:
                try:
                    place.settled_session()
                except SeatFault as fault:
                    log.warning("%s of %s %s.", name(seat), team, fault.detail)

    def _wait_for_all(self) -> None:
        self._venue.open()
        while self._empty_seats() or any(place.chair.is_free for place in self._places.values()):
            time.sleep(0.02)
        self._has_begun = True

    def _wait_for_return(self, board: int) -> None:
        deadline = running_time() + self._wait
        if self._empty_seats():
            # Programs often go together, and that should cost one board, not one each.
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


class ServingPool(OwnProcess):
    def __init__(self, manager: Manager) -> None:
        super().__init__(manager.conditions, manager)
        self._manager, self._is_sound = manager, False

    def collect(self) -> tuple[Shard, Played]:
        self._is_sound = False
        answer = super().collect()
        self._is_sound = True
        return answer

    def close(self) -> None:
        super().close()
        if self._is_sound:  # After Ctrl-C nobody wants to wait.
            with suppress(KeyboardInterrupt):
                self._manager.settle()
