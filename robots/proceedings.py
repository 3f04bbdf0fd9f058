"""A board in progress with its four occupants. It can go back as well as on."""

from contextlib import suppress
from typing import Any

from trickwise.core.errors import UsageError
from trickwise.core.game import Game
from trickwise.core.position import Position, position_of
from trickwise.core.seats import SEATS, Seat
from trickwise.core.table import Table
from trickwise.robots.occupant import Occupant


class Proceedings:
    def __init__(self, game: Game, table: Table, occupants: list[Occupant], seed: str) -> None:
        self.game, self.table, self.occupants, self.seed = game, table, occupants, seed
        self.history: list[Table] = []
        """The table before each choice of this board."""
        self.earlier_hands: list[Table] = []
        self._opening = table.copy()
        self._behind = set(SEATS)
        """Seats whose robots have yet to be brought up to this moment."""
        self.show_cards()

    @classmethod
    def at(
        cls, position: Position, occupants: list[Occupant], *, is_exact: bool = True
    ) -> "Proceedings":
        """Unless `is_exact`, robots that remember nothing are spared their earlier moves."""
        proceedings = cls(position.game, next(position.steps()), occupants, position.seed)
        position.table()  # It names an action that is wrong.
        proceedings.table.assign(position.actions[: position.assigned])
        for action in position.actions[position.assigned :]:
            proceedings.take(action)
        if not is_exact:
            proceedings._behind = {seat for seat in SEATS if occupants[seat].remembers}
        return proceedings

    def position(self, **more: Any) -> Position:
        robots = tuple(occupant.reference for occupant in self.occupants)
        return position_of(self.game, self.table, **{"seed": self.seed, "robots": robots} | more)

    def reseat(self, seat: Seat) -> None:
        self._behind.add(seat)
        self.show_cards()

    def show_cards(self) -> None:
        for table in (self.table, self._opening, *self.history):
            table.convention_cards = tuple(each.convention_card for each in self.occupants)

    def seat_to_act(self) -> Seat:
        if (seat := self.table.to_act) is None:
            raise UsageError("the hand is over")
        return seat

    def catch_up(self) -> Occupant:
        """The occupant of the seat to act, with the memory and random numbers of this moment."""
        seat = self.seat_to_act()
        if seat in self._behind:
            self.table.take_randoms(self._rehearse(self.occupants[seat], seat), seat)
            self._behind.remove(seat)
        return self.occupants[seat]

    def ask(self) -> tuple[Any, Table]:
        """The answer of the seat to act, and the table as it was before it was asked."""
        occupant = self.catch_up()
        before = self.table.copy()
        return self._decision(occupant, self.table), before

    def advice(self, adviser: Occupant) -> Any:
        """What a robot would do now, had it sat in this seat all along. Nothing changes."""
        return self._decision(adviser, self._rehearse(adviser, self.seat_to_act()))

    def take(self, action: object, before: Table | None = None) -> Any:
        """`before` comes from `ask`, since a robot's answer uses up random numbers."""
        before = before or self.table.copy()
        self.table.apply(action)
        self.history.append(before)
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
        self._behind |= {seat for seat in SEATS if self.occupants[seat].remembers}

    def assign(self, answer: object) -> None:
        """Start the board again, with a contract in place of its auction."""
        table = self._opening.copy()
        table.assign(self.game.checked_assigning().calls(table.deal, answer))
        self.table, self.history, self._behind = table, [], set(SEATS)

    def _decision(self, occupant: Occupant, table: Table) -> Any:
        return occupant.decide(self.game.phases[table.phase], table.view())

    def _rehearse(self, occupant: Occupant, seat: Seat) -> Table:
        """Ask a new robot the seat's earlier moves, to restore its memory and random numbers."""
        occupant.new_table()
        turns = [past for past in self.history if past.to_act == seat and occupant.is_replayable]
        latest = None
        for past in (*turns, self.table):
            twin = past.copy()
            if latest and latest.hand_no == twin.hand_no:
                twin.take_randoms(latest, seat)
            if past is not self.table:
                with suppress(Exception):  # Only the move now due is its own to answer for.
                    self._decision(occupant, twin)
            latest = twin
        assert latest
        return latest
