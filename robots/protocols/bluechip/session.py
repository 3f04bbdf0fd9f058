"""The table manager's side of the exchange with one seated program.

Before its move, a program is told all that it has not yet heard. Only the move itself is timed.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from trickwise.core.bridge.calls import Call, Vulnerability
from trickwise.core.bridge.views import BidView, BridgeView, PlayView
from trickwise.core.cards import Card
from trickwise.core.seats import SEATS, Seat
from trickwise.robots.protocols.bluechip import messages
from trickwise.robots.protocols.bluechip.connection import Line
from trickwise.robots.protocols.bluechip.message_queue import Steps
from trickwise.robots.protocols.bluechip.messages import name, plain
from trickwise.robots.protocols.bluechip.profiles import Profile
from trickwise.robots.protocols.bluechip.seen_board import SeenBoard
from trickwise.robots.runtime import clock
from trickwise.robots.runtime.faults import SeatFault
from trickwise.robots.runtime.pauses import running_time

NOT_ITS_OWN = "a Blue Chip program must have made all of its seat's earlier calls and cards itself"
MIN_REPLY_SECONDS = 10.0
"""The fewest seconds that a program has for a line that is not a move, such as `ready for deal`."""
_IGNORED = re.compile(r"\w+ (received dummy|ready to start)")
_MOVE = re.compile(r"\w+ (plays|bids|passes|doubles|redoubles)\b").match


class Session:
    """A program that believes it sits in `seat`. If it plays another, the board is rotated."""

    def __init__(self, line: Line, seat: Seat, profile: Profile) -> None:
        self.line, self.seat, self._profile = line, seat, profile
        self.is_closed = False
        self._seen: SeenBoard | None = None
        """The open board, as the program knows it once the steps are done."""
        self._steps = Steps(line)
        self._is_restarting = False
        self._real_seat, self._rotation = seat, 0
        self._dummy_line = ""
        self._has_asked_for_dummy = self._has_dummy = False
        self._board_seconds = self._total_seconds = 0.0

    @property
    def is_between_boards(self) -> bool:
        return not self._seen and not self._steps

    def begin(self, view: BridgeView, number: int) -> None:
        self._real_seat, self._rotation = view.seat, self.seat.code - view.seat.code
        self._seen = SeenBoard(view.dealer, view.vulnerability, {view.seat: view.hand})
        self._dummy_line, self._board_seconds = "", 0.0
        self._has_asked_for_dummy = self._has_dummy = False
        vulnerability = view.vulnerability
        if self._rotation % 2 and vulnerability in ("NS", "EW"):
            vulnerability = Vulnerability("EW" if vulnerability == "NS" else "NS")
        self._steps.add(partial(self.line.send, messages.START))
        board = messages.write_board(number, self._rotated(view.dealer), vulnerability)
        if self._is_restarting:
            self._steps.add(partial(self._restart, board))
        else:
            self._send_on_request(board, "deal")
        self._is_restarting = False
        self._send_on_request(messages.write_hand(name(self.seat), view.hand), "cards")

    def ask(self, view: BidView | PlayView, move_time: float) -> Call | Card:
        """The program's move, which is legal."""
        assert self._seen
        if not self._catch_up(view):
            raise SeatFault("exception", NOT_ITS_OWN)
        if isinstance(view, PlayView) and view.trick.is_empty:
            is_named = view.is_dummy and self._profile.prompts_dummy_by_name
            leader = "Dummy" if is_named else name(self.seat)
            self._steps.add(partial(self.line.send, f"{leader} to lead"))
        try:
            self._finish_telling(move_time)
        finally:  # A program that was late to listen will still make its move.
            self._steps.add(partial(self._hear_move, view))
        start = running_time()
        with self._closing_on_fault():
            self._steps.finish(move_time)
        self._board_seconds += running_time() - start
        self._total_seconds += running_time() - start
        return self._seen.plays[-1][1] if isinstance(view, PlayView) else self._seen.calls[-1]

    def tell(self, view: BridgeView, move_time: float) -> None:
        """Send the program the new moves in `view`, which may be any seat's, without waiting."""
        if self._seen and not self.is_closed and self._catch_up(view):
            self._steps.start(max(move_time, MIN_REPLY_SECONDS))

    def finish(self, view: BridgeView, move_time: float) -> None:
        """Tell how the board ended. It stays open if it was not played, or not by this program."""
        if self._catch_up(view) and (not view.contract or len(view.played) == 52):
            self._seen = None
            self._steps.add(self._send_timing)
        self._finish_telling(move_time)

    def end_open_board(self, seconds: float) -> None:
        """Bring an open board to an end, allowing `seconds` for each line.

        The protocol has no way to abandon one, so most programs play it out against made-up cards.
        """
        if self._profile.restarts and self._seen:
            with self._closing_on_fault():
                self._steps.drop()
            if self._seen.imagine().is_over:  # It will read one line as the timing line.
                self._steps.add(partial(self.line.send, messages.START))
            self._seen, self._is_restarting = None, True
        with self._closing_on_fault():
            self._steps.finish(seconds)
        if not self._seen:
            return
        table = self._seen.imagine()
        while not table.is_over:
            view = table.view()
            assert isinstance(view, BidView | PlayView)
            is_asked = table.to_act == self._real_seat
            table.apply(self.ask(view, seconds) if is_asked else view.legal[0])
        view = table.view(self._real_seat)
        assert isinstance(view, BridgeView)
        self.finish(view, seconds)

    def close(self, last_words: str = messages.END) -> None:
        if not self.is_closed:
            self.is_closed = True
            self.line.close(last_words)
            self._steps.close()

    def _rotated(self, seat: Seat) -> Seat:
        return SEATS[(seat.code + self._rotation) % 4]

    def _catch_up(self, view: BridgeView) -> bool:
        """Queue the moves not yet told. False if one was made in the program's place, or undone."""
        seen = self._seen
        assert seen
        if len(view.auction) < len(seen.calls) or len(view.played) < len(seen.plays):
            return False
        for call in view.auction[len(seen.calls) :]:
            caller = self._rotated(SEATS[(view.dealer.code + len(seen.calls)) % 4])
            if caller == self.seat:
                return False
            self._send_on_request(messages.write_move(caller, call), f"{name(caller)}'s bid")
            seen.calls.append(call)
        if not isinstance(view, PlayView):
            return True
        plays = [play for trick in (*view.tricks, view.trick) for play in trick.plays]
        dummy = view.declarer.opposite
        for at, (seat, card) in enumerate(plays):
            if at >= len(seen.plays):
                if self._real_seat == (view.declarer if seat == dummy else seat):
                    return False
                owners = [name(self._rotated(seat))]
                if dummy in (seat, self._real_seat):  # Some dummies ask so for every card.
                    owners.insert(0 if seat == dummy else 1, "dummy")
                requests = [f"{owner}'s card to trick {at // 4 + 1}" for owner in owners]
                self._send_on_request(messages.write_move(self._rotated(seat), card), *requests)
                seen.plays.append((seat, card))
            if not self._dummy_line and view.dummy is not None:
                seen.hands[dummy] = view.dummy | [card for by, card in plays if by == dummy]
                self._dummy_line = messages.write_hand("Dummy", seen.hands[dummy])
                if self._real_seat != dummy:
                    self._steps.add(self._show_dummy)
        return True

    def _send_on_request(self, news: str, *requests: str) -> None:
        self._steps.add(partial(self._answer, news, *requests))

    def _finish_telling(self, move_time: float) -> None:
        with clock.stopped(), self._closing_on_fault():
            self._steps.finish(max(move_time, MIN_REPLY_SECONDS))

    @contextmanager
    def _closing_on_fault(self) -> Iterator[None]:
        if self.is_closed:
            raise SeatFault("crash", "had left the table")
        try:
            yield
        except SeatFault as fault:
            if fault.kind != "timeout":  # A slow program may yet answer, and play the next board.
                self.close(f"Error: {name(self.seat)} {fault.detail}")
            raise

    def _restart(self, board: str) -> None:
        """Give the next board to a program that was left in the middle of one."""
        wanted = messages.write_request(self.seat, "deal")
        while plain(text := self.line.read(repr(wanted))) != plain(wanted):
            if _MOVE(plain(text)):  # It mistook "Start of board" for its cue to lead.
                self.line.send(messages.START)
        self.line.send(board)

    def _hear(self, awaited: str) -> str:
        """The next line that matters. An early request for dummy is answered once it is known."""
        for_dummy, for_deal = (messages.write_request(self.seat, it) for it in ("dummy", "deal"))
        while True:
            text = self.line.read(awaited)
            if plain(text) == plain(for_dummy) and not self._has_asked_for_dummy:
                self._has_asked_for_dummy = True
                if awaited == repr(for_dummy):
                    return text
                if self._dummy_line:
                    self._show_dummy()
            elif plain(text) == plain(for_deal) and self._profile.restarts:
                if awaited == repr(for_deal):  # After a restart, it may ask more than once.
                    return text
            elif not _IGNORED.fullmatch(plain(text)):
                return text

    def _expect(self, *requests: str) -> None:
        wanted = [messages.write_request(self.seat, request) for request in requests]
        if plain(text := self._hear(repr(wanted[0]))) not in map(plain, wanted):
            raise messages.unexpected(text, repr(wanted[0]))

    def _answer(self, news: str, *requests: str) -> None:
        self._expect(*requests)
        self.line.send(news)

    def _show_dummy(self) -> None:
        if not self._has_asked_for_dummy:
            self._expect("dummy")
        if not self._has_dummy:
            self._has_dummy = True
            self.line.send(self._dummy_line)

    def _hear_move(self, view: BidView | PlayView) -> None:
        assert self._seen
        seat = self._rotated(view.seat)
        move: Call | Card
        if isinstance(view, PlayView):
            names = ("dummy", name(self.seat)) if view.is_dummy else ()
            move = messages.read_card(self._hear("a card"), seat, *names)
        else:
            move = messages.read_call(self._hear("a call"), seat)
        if move not in view.legal:
            self.close("Illegal card" if isinstance(move, Card) else "Illegal bid")
            raise SeatFault("illegal", f"chose {move}; legal: {', '.join(view.legal)}")
        if isinstance(move, Card):
            self._seen.plays.append((view.seat, move))
        else:
            self._seen.calls.append(move)

    def _send_timing(self) -> None:
        """Send the timing line. Only this seat's time is known, so the other side's is zero."""
        if self._profile.timing:
            ours = _times(self._board_seconds, self._total_seconds)
            times = _times(0, 0) + ours if self.seat.code % 2 else ours + _times(0, 0)
            self.line.send("Timing - " + self._profile.timing.format(*times))


def _times(board_seconds: float, total_seconds: float) -> list[str]:
    board, total = round(board_seconds), round(total_seconds)
    return [
        f"{board // 60:02}:{board % 60:02}",
        f"{total // 3600}:{total // 60 % 60:02}:{total % 60:02}",
    ]
