"""The biggest swings, replayed by the core into all that viewer.js shows. It knows no rules."""

from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any

from trickwise.analysis.dataset.dataset import Dataset, Row
from trickwise.analysis.dataset.stored_tables import StoredHand, StoredTable
from trickwise.analysis.matches.causes import MatchAnalysis, one_of
from trickwise.analysis.replay.show import heading, outcome
from trickwise.core.seats import SEATS
from trickwise.core.table import TableState
from trickwise.core.visibility import arranged

MAX_HANDS = 20
"""The most hands of one game that can be replayed."""


def replays(dataset: Dataset, pairs: Sequence[MatchAnalysis]) -> Row:
    wanted = [
        f"board = {swing['board']} AND {one_of([pair.match.robots, pair.match.robots[::-1]])}"
        for pair in pairs
        for swing in pair.swings
    ]
    found: dict[tuple[int, frozenset[str]], list[StoredTable]] = {}
    if wanted:
        boards = ", ".join(str(swing["board"]) for pair in pairs for swing in pair.swings)
        condition = f"board IN ({boards}) AND ({' OR '.join(wanted)})"
        for table in dataset.tables_where(condition):
            found.setdefault((table.board, frozenset(table.pairing)), []).append(table)
    return {
        "pack": dataset.game.display.pattern,
        "pairs": [
            [
                _board(swing, found[swing["board"], frozenset(pair.match.robots)])
                for swing in pair.swings
            ]
            for pair in pairs
        ],
    }


def _board(swing: Row, tables: list[StoredTable]) -> Row:
    """One swing for the viewer. A scene is a deal at a table and at its mirror, robots swapped."""
    mirror = len(tables[0].game.seatings) // 2
    couples = list(zip(tables, tables[mirror:], strict=False))
    partings = {((row["table_no"] - 1) % mirror, row["hand"]): row for row in swing["partings"]}
    if is_repeated := len(tables) != 2 * mirror:  # Imported records: no table has a fixed mirror.
        scored = [table for table in tables if table.hands[0].scores is not None]
        couples, partings = list(zip(scored[::2], scored[1::2], strict=False))[:MAX_HANDS], {}
    scenes, weights = [], []
    for at, both in enumerate(couples):
        hands = zip_longest(*(islice(_hands(table), MAX_HANDS) for table in both), fillvalue={})
        one, other = ((table.hands[0].scores or [0] * 4)[at % mirror] for table in both)
        for number, shown in enumerate(hands, 1):
            title = f"{SEATS[at].name.title()} alone" if mirror > 1 else f"Hand {number}"
            scenes.append(
                {
                    "title": f"Tables {both[0].number} and {both[1].number}"
                    if is_repeated
                    else title,
                    "hand": number,
                    "tables": [
                        {"number": table.number, "names": table.names} | hand
                        for table, hand in zip(both, shown, strict=True)
                    ],
                    "parting": partings.get((at, number)),
                }
            )
            weights.append(((at, number) in partings, abs(one - other)))
    return {
        "board": swing["board"],
        "scenes": scenes,
        "opening": weights.index(max(weights)),
        "omitted": max(0, *(len(table.hands) - MAX_HANDS for table in tables)),
    }


def _hands(stored: StoredTable) -> Iterator[Row]:
    for hand, table in zip(stored.hands, stored.replayed(), strict=True):
        view: Any = table.view()
        yield {
            "heading": heading(stored.game, hand, table),
            "orders": [_order(stored, table, each) for each in (table.first_view, view)],
            "hands": [" ".join(cards) for cards in table.deal],
            "moves": _moves(stored, hand, table),
            "winners": "".join(trick.winner for trick in view.tricks),
            "outcome": outcome(stored, hand),
        }


def _order(stored: StoredTable, table: TableState, view: object) -> str:
    """The whole pack as it would be held, which changes once trumps are known."""
    pack = stored.game.hand(card for cards in table.deal for card in cards)
    return " ".join(map("".join, arranged(stored.game, pack, view)))


def _moves(stored: StoredTable, hand: StoredHand, table: TableState) -> list[str]:
    """The moves, each as a seat, a letter (c call, g card given, p card played) and the action."""
    game = stored.game
    kinds = {"play": "p", "pass_card": "g"}
    moves = [
        f"{seat}{kinds.get(game.phases[phase], 'c')}{action}" for seat, phase, action in table.moves
    ]
    if hand.recorded_calls is None:
        return moves
    calls = enumerate(hand.recorded_calls, hand.deal.dealer.code)
    played = [move for move in moves if move[1] == "p"]
    return [*(f"{SEATS[turn % 4]}c{call}" for turn, call in calls), *played]
