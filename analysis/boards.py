"""One stored board, read back into tables that the core can replay, and told in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from trickwise.analysis.database import Connection
from trickwise.core import diagram
from trickwise.core.deal import Deal
from trickwise.core.errors import UsageError, brief
from trickwise.core.game import Game
from trickwise.core.notation import Term
from trickwise.core.rules import Rules
from trickwise.core.seats import Seat
from trickwise.core.table import Table
from trickwise.tournament.encoding import SEAT_COLUMNS, opening_actions


class StoredHand(NamedTuple):
    deal: Deal[Any]
    conditions: int
    actions: list[Term]


class Fault(NamedTuple):
    seat: Seat
    kind: str
    detail: str


@dataclass(frozen=True)
class StoredTable:
    game: Game
    rules: Rules
    board: int
    pairing: tuple[str, str]
    number: int
    names: Sequence[str]
    """By seat."""
    hands: Sequence[StoredHand]
    fault: Fault | None
    margin: float | None
    """On a board's first table only."""

    def replayed(self) -> Iterator[Table]:
        """The table as each hand left it."""
        table = Table(self.game.rulebook(self.rules))
        for number, hand in enumerate(self.hands, 1):
            table.start(hand.deal, hand.conditions, number)
            for action in hand.actions:
                table.apply(action)
            yield table


def stored_tables(
    connection: Connection, game: Game, rules: Rules, board: int
) -> list[StoredTable]:
    if type(board) is not int:
        raise UsageError(f"a board is a whole number, not {brief(board)}")
    # A number in the text, unlike a parameter, lets the scan skip the other boards' files.
    found = connection.execute(
        f"FROM stored.decoded WHERE board = {max(0, min(board, 2**31 - 1))} "
        "ORDER BY robot, opponent, table_no, hand"
    )
    names = [column[0] for column in found.description or ()]
    rows = [dict(zip(names, row, strict=True)) for row in found.fetchall()]
    tables = groupby(rows, itemgetter("robot", "opponent", "table_no"))
    return [_table(game, rules, list(hands)) for _, hands in tables]


def _table(game: Game, rules: Rules, rows: list[dict[str, Any]]) -> StoredTable:
    first, last = rows[0], rows[-1]
    hands = [
        StoredHand(
            Deal(map(game.hand, row["hands"]), row["dealer"]),
            game.conditions_code(row),
            [*opening_actions(game, row["opening"]), *map(game.card, row["play"])],
        )
        for row in rows
    ]
    fault = None
    if last["fault_kind"]:
        fault = Fault(Seat(last["fault_seat"]), last["fault_kind"], last["fault_detail"])
    return StoredTable(
        game=game,
        rules=rules,
        board=first["board"],
        pairing=(first["robot"], first["opponent"]),
        number=first["table_no"],
        names=[first[column] for column in SEAT_COLUMNS],
        hands=hands,
        fault=fault,
        margin=first["margin"],
    )


def describe_board(tables: Sequence[StoredTable], unit: str) -> str:
    texts: list[str] = []
    shown = None
    for (robot, opponent), pairing in groupby(tables, attrgetter("pairing")):
        margin = 0.0
        for stored in pairing:
            margin += stored.margin or 0
            title = f"Board {stored.board}, table {stored.number}: {_seating(stored.names)}"
            texts.append(f"{title}\n{'=' * min(len(title), 100)}")
            for table in stored.replayed():
                texts.append(diagram.heading(stored.game, table))
                if table.deal != shown:  # Most tables play the deal of the one before.
                    texts.append(diagram.dealt_hands(table))
                    shown = table.deal
                texts.append(diagram.proceedings(stored.game, table))
            if fault := stored.fault:
                culprit = stored.names[fault.seat]
                texts.append(f"Fault by {culprit} in seat {fault.seat} ({fault.kind}):")
                texts.append(fault.detail)
        winner, loser = (robot, opponent) if margin >= 0 else (opponent, robot)
        gain = f"{winner} gains {abs(margin):g} {unit} on {loser}."
        texts.append(gain if margin else f"{robot} and {opponent} tie the board.")
    return diagram.paragraphs(*texts)


def _seating(names: Sequence[str]) -> str:
    seats = {name: [seat for seat in Seat if names[seat] == name] for name in names}
    return " against ".join(f"{name} ({'-'.join(held)})" for name, held in seats.items())
