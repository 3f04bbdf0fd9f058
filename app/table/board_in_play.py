"""A board in progress with its four players. Moves can be undone."""

from contextlib import suppress
from functools import partial
from typing import Any

from trickwise.core.errors import UsageError
from trickwise.core.game import Game
from trickwise.core.positions.position import Position, position_of
from trickwise.core.seats import SEATS, Seat
from trickwise.core.table import TableState
from trickwise.table.player import Player


class BoardInPlay:
    def __init__(self, game: Game, table: TableState, players: list[Player], seed: str) -> None:
        self.game, self.table, self.players, self.seed = game, table, players, seed
        self.history: list[TableState] = []
        """The table before each choice of this board."""
        self.earlier_hands: list[TableState] = []
        self._opening = table.copy()
        self.seats = SEATS[: table.rulebook.seats]
        self._stale_seats = set(self.seats)
        """Seats whose robots must replay their earlier turns before they are asked to move."""
        self.show_cards()

    @classmethod
    def at(
        cls, position: Position, players: list[Player], *, is_exact: bool = True
    ) -> "BoardInPlay":
        """The board at a position. Unless `is_exact`, stateless robots skip their earlier moves."""
        in_play = cls(position.game, next(position.steps()), players, position.seed)
        position.table()  # Raises an error that names any illegal action.
        in_play.table.assign(position.actions[: position.assigned])
        for action in position.actions[position.assigned :]:
            in_play.take(action)
        if not is_exact:
            in_play._stale_seats = {seat for seat in in_play.seats if players[seat].remembers}
        return in_play

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy has new robots, which must catch up."""
        vars(self).update(state)
        self._stale_seats |= {seat for seat in self.seats if self.players[seat].remembers}

    def position(self, **more: Any) -> Position:
        robots = tuple(player.reference for player in self.players[: len(self.seats)])
        return position_of(self.game, self.table, **{"seed": self.seed, "robots": robots} | more)

    def reseat(self, seat: Seat) -> None:
        self._stale_seats.add(seat)
        self.show_cards()

    def show_cards(self) -> None:
        for table in (self.table, self._opening, *self.history):
            table.convention_cards = tuple(each.convention_card for each in self.players)

    def seat_to_act(self) -> Seat:
        if (seat := self.table.to_act) is None:
            raise UsageError("the hand is over")
        return seat

    def catch_up(self) -> Player:
        """The player of the seat to act, with the memory and random numbers of this moment."""
        seat = self.seat_to_act()
        if seat in self._stale_seats:
            self.table.take_randoms(self._replay_turns(self.players[seat], seat), seat)
            self._stale_seats.remove(seat)
        return self.players[seat]

    def ask(self, *, checked: bool = False, waits: bool = True) -> tuple[Any, TableState]:
        """The answer of the seat to act, and the table as it was before it was asked."""
        player, before = self.catch_up(), self.table.copy()
        ask = player.move if checked else partial(player.decide, waits=waits)
        return ask(self.game.phases[self.table.phase], self.table.view()), before

    def advice(self, adviser: Player) -> Any:
        """What a robot would do now, had it sat in this seat all along. Nothing changes."""
        return self._decision(adviser, self._replay_turns(adviser, self.seat_to_act()))

    def hint(self, adviser: Player) -> Any:
        """`advice` as a legal action. A robot may answer otherwise, as with a bool to blind nil."""
        twin = self.table.copy()
        twin.apply(self.advice(adviser))
        return twin.moves[-1][2]

    def take(self, action: object, before: TableState | None = None) -> Any:
        """Take an action. `before` is from `ask`, since asking a robot uses up random numbers."""
        before = before or self.table.copy()
        self.table.apply(action)
        self.history.append(before)
        if self.table.is_over:
            for seat in self.seats:
                if self.players[seat].sees_endings and seat not in self._stale_seats:
                    self.players[seat].see_ending(self.table.view(seat))
        return self.table.moves[-1][2]

    def next_hand(self) -> None:
        finished = self.table.copy()
        self.table.start_board(self.table.board, self.table.hand_no + 1)
        self.earlier_hands.append(finished)

    def undo(self) -> None:
        if not self.history:
            raise UsageError("there is nothing to undo")
        self.table = self.history.pop()
        self.earlier_hands = [t for t in self.earlier_hands if t.hand_no < self.table.hand_no]
        self._stale_seats |= {seat for seat in self.seats if self.players[seat].remembers}

    def assign(self, answer: object) -> None:
        """Start the board again, with a contract in place of its auction."""
        table = self._opening.copy()
        table.assign(self.game.checked_assigning().calls(table.deal, answer))
        self.table, self.history, self._stale_seats = table, [], set(self.seats)

    def _decision(self, player: Player, table: TableState) -> Any:
        return player.decide(self.game.phases[table.phase], table.view())

    def _replay_turns(self, player: Player, seat: Seat) -> TableState:
        """Ask a new robot the seat's earlier moves, to restore its memory and random numbers."""
        player.new_table()
        turns = [past for past in self.history if past.to_act == seat and player.is_replayable]
        latest = None
        for past in (*turns, self.table):
            twin = past.copy()
            if latest and latest.hand_no == twin.hand_no:
                twin.take_randoms(latest, seat)
            elif latest and player.sees_endings:
                for hand in self.earlier_hands:
                    if hand.hand_no == latest.hand_no:
                        player.see_ending(hand.view(seat))
            if past is not self.table:
                with suppress(Exception):  # A failure on a replayed turn is not a fault.
                    self._decision(player, twin)
            latest = twin
        assert latest
        return latest
