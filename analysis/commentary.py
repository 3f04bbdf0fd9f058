"""A stored board, told in words."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from trickwise.analysis.archive import Archive
from trickwise.analysis.boards import UNNAMED, StoredHand, StoredTable
from trickwise.core import diagram
from trickwise.core.game import Game
from trickwise.core.seats import Seat
from trickwise.core.table import Table


def describe_board(archive: Archive, tables: Sequence[StoredTable]) -> str:
    query = f"SELECT robot, opponent, margin FROM stored.margins WHERE board = {tables[0].board}"
    margins = archive.connection.execute(query).fetchall()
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
            if stored.fault:
                texts.append(stored.fault.detail)
            texts.append("\n".join(stored.remarks))
        for margin in (row[2] for row in margins if row[:2] == (robot, opponent)):
            winner, loser = (robot, opponent) if margin >= 0 else (opponent, robot)
            gain = f"{winner} gains {round(abs(margin), 3):g} {archive.unit} on {loser}."
            texts.append(gain if margin else f"{robot} and {opponent} tie the board.")
    return diagram.paragraphs(*texts)


def heading(game: Game, hand: StoredHand, table: Table) -> str:
    if game.conditions and hand.details[game.conditions] is None:
        return f"Dealer {hand.deal.dealer}."
    return diagram.heading(game, table)


def outcome(stored: StoredTable, hand: StoredHand) -> str:
    """From what is stored, since a claim or a solver gives a result that no replay reaches."""
    if hand.scores is not None:
        return f"{stored.game.outcome(hand.details, hand.scores)}."
    if fault := stored.fault:
        return f"Fault by {stored.names[fault.seat]} in seat {fault.seat} ({fault.kind})."
    known = ", ".join(
        f"{name} {value}"
        for name, value in hand.details.items()
        if value is not None and name != stored.game.conditions
    )
    return f"Not scored{f': {known}' if known else ''}."


def _proceedings(stored: StoredTable, hand: StoredHand, table: Table) -> list[str]:
    if hand.recorded_calls is None:
        calls = diagram.calls_grid(diagram.open_calls(stored.game, table))
    else:
        calls = diagram.auction_grid(hand.deal.dealer, hand.recorded_calls)
    return [calls, diagram.card_play(stored.game, table), outcome(stored, hand)]


def _seating(names: list[str]) -> str:
    seats = {name: [seat for seat in Seat if names[seat] == name] for name in names}
    if seats.keys() == {UNNAMED}:
        return ""
    sitting = [f"{name} ({'-'.join(held)})" for name, held in seats.items()]
    return ": " + (" against " if len(sitting) == 2 else ", ").join(sitting)
