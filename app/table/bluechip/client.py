"""Seats a robot at someone else's table manager."""

import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from queue import SimpleQueue
from typing import Any, NamedTuple

from trickwise.core.bridge.calls import Call
from trickwise.core.bridge.game import GAME
from trickwise.core.bridge.views import BidView, PlayView
from trickwise.core.cards import Card
from trickwise.core.errors import IllegalActionError, TrickwiseError, UsageError, brief
from trickwise.core.log import log
from trickwise.core.seats import Seat
from trickwise.core.table import TableState
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.protocols.bluechip import messages
from trickwise.robots.protocols.bluechip.connection import Line
from trickwise.robots.protocols.bluechip.messages import name, plain
from trickwise.robots.protocols.bluechip.seen_board import SeenBoard
from trickwise.robots.runtime.faults import SeatFault
from trickwise.table.player import Player, seated

DIAL_SECONDS = 10
"""How long to keep calling a table manager, which may have been started at the same moment."""

_thinking = threading.Lock()
"""Seats have a thread each, but a robot's code may count on running alone."""


class Outcome(NamedTuple):
    board: int
    seat: Seat
    contract: str
    declarer: str | None
    tricks: int | None
    score: int


class _NewBoard(Exception):
    pass


class _SessionOver(Exception):
    pass


def play_seats(
    entrant: Entrant,
    seats: Sequence[Seat],
    address: tuple[str, int],
    *,
    team: str,
    seed: str,
    patience: float,
) -> Iterator[Outcome]:
    """Each seat's finished boards, until the session ends or one of the seats fails."""
    news: SimpleQueue[Outcome | BaseException | None] = SimpleQueue()

    def play(client: Client) -> None:
        try:
            for outcome in client.play(team):
                news.put(outcome)
            news.put(None)
        except BaseException as error:
            news.put(error)

    with ExitStack() as lines:
        for seat in seats:
            robot = seated(entrant, GAME)
            line = lines.enter_context(closing(_dial(*address, min(patience, DIAL_SECONDS))))
            client = Client(line, seat, robot, seed, patience)
            threading.Thread(target=play, args=[client], daemon=True).start()
        log.info("Connected to %s:%d.", *address)
        for _ in seats:
            while (item := news.get()) is not None:
                if isinstance(item, BaseException):
                    raise item
                yield item


def _dial(host: str, port: int, seconds: float) -> Line:
    deadline = time.monotonic() + seconds
    while True:
        try:
            return Line(socket.create_connection((host, port), seconds))
        except (TypeError, UnicodeError):
            raise UsageError(f"{brief(host)} is not a host's name or address") from None
        except OSError as error:
            if not isinstance(error, ConnectionRefusedError) or time.monotonic() > deadline:
                cause = error.strerror or error
                raise TrickwiseError(f"no table manager at {host}:{port}: {cause}") from None
        time.sleep(0.05)


class Client:
    """One seat's connection to a table manager, which may stay silent for `patience` seconds."""

    def __init__(self, line: Line, seat: Seat, robot: Player, seed: str, patience: float) -> None:
        self._line, self._seat, self._robot = line, seat, robot
        self._seed, self._patience = seed, patience
        self._number = 0

    def play(self, team: str) -> Iterator[Outcome]:
        """Each finished board, until the session ends."""
        try:
            self._sit_down(messages.team_name(team))
            self._await_board()
            while True:
                with suppress(_NewBoard):  # The manager has abandoned the board.
                    yield self._play_board()
                    self._await_board()
        except _SessionOver:
            return
        except (SeatFault, IllegalActionError) as error:
            cause = error.detail if isinstance(error, SeatFault) else f"broke the rules: {error}"
            raise TrickwiseError(f"{self._where}: the table manager {cause}") from None

    @property
    def _where(self) -> str:
        return name(self._seat) + (f", board {self._number}" if self._number else "")

    def _sit_down(self, team: str) -> None:
        self._line.send(messages.write_connecting(team, self._seat))
        self._line.allow(self._patience)
        reply = self._line.read("its welcome")
        if not plain(reply).startswith(name(self._seat).lower()) or "seated" not in plain(reply):
            raise SeatFault("illegal", f"refused the seat: {brief(reply, 200)}")
        self._line.send(messages.write_request(self._seat, "teams"))
        if not plain(reply := self._line.read("the teams")).startswith("teams"):
            raise messages.unexpected(reply, "the teams")
        self._line.send(messages.write_ready(self._seat))

    def _await_board(self) -> None:
        awaited = repr(messages.START)
        with suppress(_NewBoard):
            raise messages.unexpected(self._hear(awaited), awaited)

    def _hear(self, awaited: str) -> str:
        self._line.allow(self._patience)
        while plain(text := self._line.read(awaited)).startswith("timing"):
            pass
        if plain(text) == plain(messages.START):
            raise _NewBoard
        if plain(text) == plain(messages.END):
            raise _SessionOver
        return text

    def _ask_for(self, news: str) -> str:
        self._line.send(messages.write_request(self._seat, news))
        return self._hear(news)

    def _play_board(self) -> Outcome:
        self._number, dealer, vulnerability = messages.read_board(self._ask_for("deal"))
        hand = messages.read_hand(self._ask_for("cards"), name(self._seat))
        seen = SeenBoard(dealer, vulnerability, {self._seat: hand})
        table = self._table_from(seen)
        self._robot.new_table()
        while not table.is_over:
            view: Any = table.view()
            is_ours = table.to_act == self._seat
            move = self._make_move(view) if is_ours else self._hear_move(view)
            if isinstance(move, Call):
                seen.calls.append(move)
                table.apply(move)
                continue
            seen.plays.append((view.seat, move))
            if (dummy := view.declarer.opposite) not in seen.hands:
                seen.hands[dummy] = messages.read_hand(self._ask_for("dummy"), "Dummy", name(dummy))
                table = self._table_from(seen)
            elif move in view.legal:
                table.apply(move)
            else:  # The guessed hidden hands had this card in another seat.
                table = self._table_from(seen)
        details, scores = GAME.read_details(table.detail_codes), table.scores
        assert scores
        contract, declarer, tricks = details["contract"], details["declarer"], details["tricks"]
        return Outcome(self._number, self._seat, contract, declarer, tricks, scores[self._seat])

    def _table_from(self, seen: SeenBoard) -> TableState:
        # Each table needs random numbers of its own, or the robot would draw the same again.
        return seen.imagine(f"{self._seed} {len(seen.plays)}", self._number % 2**32)

    def _hear_move(self, view: BidView | PlayView) -> Call | Card:
        if isinstance(view, BidView):
            return messages.read_call(self._ask_for(f"{name(view.seat)}'s bid"), view.seat)
        owner = "dummy" if view.is_dummy else name(view.seat)
        text = self._ask_for(f"{owner}'s card to trick {len(view.tricks) + 1}")
        return messages.read_card(text, view.seat, owner)

    def _make_move(self, view: BidView | PlayView) -> Call | Card:
        is_play = isinstance(view, PlayView)
        if is_play and view.trick.is_empty:
            prompt = self._hear("the prompt to lead")
            if not plain(prompt).endswith(" to lead"):
                raise messages.unexpected(prompt, "the prompt to lead")
        try:
            with _thinking:
                answer = self._robot.move("play" if is_play else "bid", view)
        except SeatFault as fault:
            failed = f"{self._where}: {self._robot.name} failed, and has left the table"
            raise TrickwiseError(f"{failed}:\n{fault.detail}") from None
        move = Card(answer) if is_play else Call(answer)
        self._line.send(messages.write_move(view.seat, move))
        return move
