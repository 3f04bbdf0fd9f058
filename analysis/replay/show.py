"""A stored board, told in words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

from trickwise.analysis.database.dataset import Dataset
from trickwise.core.deal import Deal
from trickwise.core.game import Game, Say
from trickwise.core.table import TableState
from trickwise.core.text import diagram
from trickwise.core.text.words import counted, visible
from trickwise.core.visibility import scores_text
from trickwise.tournament.store.notes import in_words
from trickwise.tournament.store.stored_tables import UNNAMED, StoredHand, StoredTable


def describe_board(dataset: Dataset, tables: Sequence[StoredTable]) -> str:
    query = f"SELECT robot, opponent, margin FROM stored.margins WHERE board = {tables[0].board}"
    margins = defaultdict(list)
    for robot, opponent, margin in dataset.connection.execute(query).fetchall():
        margins[robot, opponent].append(margin)
    texts: list[str] = []
    told: dict[object, list[str]] = {}
    shown = None
    for (robot, opponent), pairing in groupby(tables, attrgetter("pairing")):
        for stored in pairing:
            title = f"Board {stored.board}, table {stored.number}{seating(stored.names)}"
            texts.append(f"{title}\n{'=' * min(len(title), 100)}")
            # Cache the text: in a large field many tables have identical play.
            course = [(hand.deal, *hand.actions, *(hand.scores or ())) for hand in stored.hands]
            key = id(stored) if stored.fault or stored.tags is not None else (shown, *course)
            if key not in told:
                told[key] = list(_hands_told(stored, shown))
            texts += told[key]
            texts.append(_notes_told(stored))
            shown = stored.hands[-1].deal
            if stored.fault:
                texts.append(stored.fault.detail)
            texts.append("\n".join(stored.remarks))
        for margin in margins[robot, opponent]:
            winner, loser = (robot, opponent) if margin >= 0 else (opponent, robot)
            gain = f"{winner} gains {round(abs(margin), 3):g} {dataset.unit} on {loser}."
            texts.append(gain if margin else f"{robot} and {opponent} tie the board.")
    return diagram.paragraphs(*texts)


def _hands_told(stored: StoredTable, shown: Deal[Any] | None) -> Iterator[str]:
    """`shown` is the deal of the table before, whose hands need not be printed again."""
    for hand, table in zip(stored.hands, stored.replayed(), strict=True):
        yield diagram.board_text(
            stored.game,
            table,
            title=heading(stored.game, hand, table),
            hands=diagram.dealt_hands(table) if hand.deal != shown else {},
            calls=hand.recorded_calls,
            ending=outcome(stored, hand, table),
        )
        shown = hand.deal


def _notes_told(stored: StoredTable) -> str:
    if not any(hand.notes for hand in stored.hands):
        return ""
    lines = ["Notes"]
    for hand, table in zip(stored.hands, stored.replayed(), strict=True):
        start = f"Hand {table.hand_no}, move" if stored.hands[1:] else "Move"
        for move, (seat, _, action) in enumerate(table.moves, 1):
            if values := hand.notes.get(move):
                lines.append(f"  {start} {move}, {seat} {action}: {visible(in_words(values))}")
    return "\n".join(lines)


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
            return f"{text} {title}: {scores_text(game, stored.rules, table.totals, say)}."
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


def seating(names: list[str]) -> str:
    seats = defaultdict(list)
    for seat, name in zip("NESW", names, strict=False):
        seats[name].append(seat)
    if seats.keys() == {UNNAMED}:
        return ""
    sitting = [f"{name} ({'-'.join(held)})" for name, held in seats.items()]
    return ": " + (" against " if len(sitting) == 2 else ", ").join(sitting)
