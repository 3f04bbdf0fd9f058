"""One stored board, read back into tables that the core can replay, and told in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from trickwise.analysis.statements import Connection
from trickwise.core import diagram
from trickwise.core.bridge.files.record import is_finished, shortest_auction
from trickwise.core.deal import Deal
from trickwise.core.errors import UsageError, brief
from trickwise.core.game import Game
from trickwise.core.notation import Term
from trickwise.core.rules import Rules
from trickwise.core.seats import Seat
from trickwise.core.table import Table
from trickwise.tournament.encoding import SEAT_COLUMNS, opening_actions

UNNAMED = "?"


class StoredHand(NamedTuple):
    deal: Deal[Any]
    conditions: int
    actions: list[Term]
    details: dict[str, Any]
    scores: Sequence[int] | None
    recorded_calls: list[Term] | None
    """Set if an imported play lacks its whole auction. `actions` then begins with a stand-in."""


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
    names: list[str]
    """By seat."""
    hands: Sequence[StoredHand]
    fault: Fault | None
    remarks: Sequence[str]

    def seats_all(self, names: Sequence[str]) -> bool:
        return set(names) <= {*self.pairing, *self.names}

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
    return tables_where(connection, game, rules, f"board = {max(0, min(board, 2**31 - 1))}")


def tables_where(
    connection: Connection, game: Game, rules: Rules, condition: str
) -> list[StoredTable]:
    found = connection.execute(
        f"FROM stored.decoded WHERE {condition} ORDER BY board, robot, opponent, table_no, hand"
    )
    names = [column[0] for column in found.description or ()]
    rows = [dict(zip(names, row, strict=True)) for row in found.fetchall()]
    tables = groupby(rows, itemgetter("board", "robot", "opponent", "table_no"))
    return [_table(game, rules, list(hands)) for _, hands in tables]


def _table(game: Game, rules: Rules, rows: list[dict[str, Any]]) -> StoredTable:
    first, last = rows[0], rows[-1]
    fault = None
    if last["fault_kind"]:
        fault = Fault(Seat(last["fault_seat"]), last["fault_kind"], last["fault_detail"])
    return StoredTable(
        game=game,
        rules=rules,
        board=first["board"],
        pairing=(first["robot"], first["opponent"]),
        number=first["table_no"],
        names=[first[column] or UNNAMED for column in SEAT_COLUMNS],
        hands=[_hand(game, row) for row in rows],
        fault=fault,
        remarks=_remarks(first),
    )


def _hand(game: Game, row: dict[str, Any]) -> StoredHand:
    deal = Deal(map(game.hand, row["hands"]), row["dealer"])
    details: dict[str, Any] = {
        name: labels[labels.index(row[name])] if labels and row[name] else row[name]
        for name, labels in game.details.items()
    }
    codes, calls = row["opening"], None
    if "tags" in row and row["play"] and not is_finished(bytes(codes)):
        calls = opening_actions(game, codes)
        declarer = details["declarer"].code
        codes = shortest_auction(deal.dealer.code, details["contract"].code, declarer)
    is_known = game.conditions is None or row[game.conditions]
    return StoredHand(
        deal,
        game.conditions_code(row) if is_known else 0,
        [*opening_actions(game, codes), *map(game.card, row["play"])],
        details,
        row["scores"],
        calls,
    )


def _remarks(row: dict[str, Any]) -> list[str]:
    """What an imported record says besides its moves."""
    if "tags" not in row:
        return []
    moves = [*row["auction"], *row["play"]]
    tags = [f"{name}: {text}" for name, text in row["tags"].items() if text and "\n" not in text]
    return [
        *(f"{moves[at - 1]}: {note}" for at, note in row["notes"].items()),
        *row["comments"],
        "; ".join([*tags, f"from {row['file']}:{row['line']}"]),
    ]


def describe_board(
    tables: Sequence[StoredTable], margins: Sequence[tuple[str, str, float]], unit: str
) -> str:
    texts: list[str] = []
    shown = None
    for (robot, opponent), pairing in groupby(tables, attrgetter("pairing")):
        for stored in pairing:
            title = f"Board {stored.board}, table {stored.number}{_seating(stored.names)}"
            texts.append(f"{title}\n{'=' * min(len(title), 100)}")
            for hand, table in zip(stored.hands, stored.replayed(), strict=True):
                texts.append(heading(stored.game, hand, table))
                if table.deal != shown:  # Most tables play the deal of the one before.
                    texts.append(diagram.dealt_hands(table))
                    shown = table.deal
                texts += _proceedings(stored, hand, table)
            if fault := stored.fault:
                culprit = stored.names[fault.seat]
                texts.append(f"Fault by {culprit} in seat {fault.seat} ({fault.kind}):")
                texts.append(fault.detail)
            texts.append("\n".join(stored.remarks))
        for margin in (row[2] for row in margins if row[:2] == (robot, opponent)):
            winner, loser = (robot, opponent) if margin >= 0 else (opponent, robot)
            gain = f"{winner} gains {round(abs(margin), 3):g} {unit} on {loser}."
            texts.append(gain if margin else f"{robot} and {opponent} tie the board.")
    return diagram.paragraphs(*texts)


def heading(game: Game, hand: StoredHand, table: Table) -> str:
    if game.conditions and hand.details[game.conditions] is None:
        return f"Dealer {hand.deal.dealer}."
    return diagram.heading(game, table)


def _proceedings(stored: StoredTable, hand: StoredHand, table: Table) -> list[str]:
    game = stored.game
    if hand.recorded_calls is None:
        calls = diagram.calls_grid(diagram.open_calls(game, table))
    else:
        calls = diagram.auction_grid(hand.deal.dealer, hand.recorded_calls)
    # From what is stored, since a claim or a solver gives a result that no replay reaches.
    if hand.scores is not None:
        outcome = f"{game.outcome(hand.details, hand.scores)}."
    else:
        known = ", ".join(
            f"{name} {value}"
            for name, value in hand.details.items()
            if value is not None and name != game.conditions
        )
        outcome = "" if stored.fault else f"Not scored{f': {known}' if known else ''}."
    return [calls, diagram.card_play(game, table), outcome]


def _seating(names: list[str]) -> str:
    seats = {name: [seat for seat in Seat if names[seat] == name] for name in names}
    if seats.keys() == {UNNAMED}:
        return ""
    sitting = [f"{name} ({'-'.join(held)})" for name, held in seats.items()]
    return ": " + (" against " if len(sitting) == 2 else ", ").join(sitting)
