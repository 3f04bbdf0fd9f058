"""A stored board, told in words."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter

from trickwise.analysis.dataset.dataset import Dataset
from trickwise.analysis.dataset.stored_tables import UNNAMED, StoredHand, StoredTable
from trickwise.core.game import Game, Say
from trickwise.core.seats import Seat
from trickwise.core.table import TableState
from trickwise.core.text import diagram
from trickwise.core.text.words import counted
from trickwise.core.visibility import scores_text


def describe_board(dataset: Dataset, tables: Sequence[StoredTable]) -> str:
    query = f"SELECT robot, opponent, margin FROM stored.margins WHERE board = {tables[0].board}"
    margins = dataset.connection.execute(query).fetchall()
    texts: list[str] = []
    shown = None
    for (robot, opponent), pairing in groupby(tables, attrgetter("pairing")):
        for stored in pairing:
            title = f"Board {stored.board}, table {stored.number}{_seating(stored.names)}"
            texts.append(f"{title}\n{'=' * min(len(title), 100)}")
            for hand, table in zip(stored.hands, stored.replayed(), strict=True):
                # Most tables play the deal of the one before.
                hands = diagram.dealt_hands(table) if table.deal != shown else {}
                text = partial(diagram.board_text, stored.game, table, calls=hand.recorded_calls)
                title, ending = heading(stored.game, hand, table), outcome(stored, hand, table)
                texts.append(text(title=title, hands=hands, ending=ending))
                shown = table.deal
            if stored.fault:
                texts.append(stored.fault.detail)
            texts.append("\n".join(stored.remarks))
        for margin in (row[2] for row in margins if row[:2] == (robot, opponent)):
            winner, loser = (robot, opponent) if margin >= 0 else (opponent, robot)
            gain = f"{winner} gains {round(abs(margin), 3):g} {dataset.unit} on {loser}."
            texts.append(gain if margin else f"{robot} and {opponent} tie the board.")
    return diagram.paragraphs(*texts)


def heading(game: Game, hand: StoredHand, table: TableState, say: Say = str) -> str:
    if game.conditions and hand.details[game.conditions] is None:
        return f"Dealer {say(hand.deal.dealer)}."
    return diagram.heading(game, table, say)


def outcome(stored: StoredTable, hand: StoredHand, table: TableState, say: Say = str) -> str:
    """A hand's result in words. It is the stored one, since a claim cannot be replayed."""
    game = stored.game
    if hand.scores is not None:
        text = f"{game.outcome(hand.details, hand.scores, say)}."
        if table.rulebook.max_hands > 1:
            title = "Score after this hand" if table.plays_on else "Final score"
            return f"{text} {title}: {scores_text(game, table.totals, say)}."
        if not table.is_over and (view := table.view()).played:
            return f"{text} Claimed, or not recorded, after {counted(len(view.tricks), 'trick')}."
        return text
    if fault := stored.fault:
        return f"Fault by {stored.names[fault.seat]} in seat {say(fault.seat)} ({fault.kind})."
    known = ", ".join(
        f"{name} {say(value)}"
        for name, value in hand.details.items()
        if value is not None and name != game.conditions
    )
    return f"Not scored{f': {known}' if known else ''}."


def _seating(names: list[str]) -> str:
    seats = {name: [seat for seat in Seat if names[seat] == name] for name in names}
    if seats.keys() == {UNNAMED}:
        return ""
    sitting = [f"{name} ({'-'.join(held)})" for name, held in seats.items()]
    return ": " + (" against " if len(sitting) == 2 else ", ").join(sitting)
