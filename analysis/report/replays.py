"""The biggest swings, replayed by the core into all that viewer.js shows. It knows no rules."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from trickwise.analysis.boards import StoredHand, StoredTable, heading, tables_where
from trickwise.analysis.report.overview import Row
from trickwise.analysis.report.pairs import Pair, one_of
from trickwise.analysis.results import Results
from trickwise.core.cards import Card
from trickwise.core.game import game_named
from trickwise.core.seats import SEATS
from trickwise.core.sight import arranged
from trickwise.core.table import Table

MAX_HANDS = 20
"""Of one game."""


def replays(results: Results, pairs: Sequence[Pair]) -> Row:
    game = game_named(results.game)
    wanted = [
        f"board = {swing['board']} AND {one_of([pair.match.robots, pair.match.robots[::-1]])}"
        for pair in pairs
        for swing in pair.swings
    ]
    found: dict[tuple[int, frozenset[str]], dict[int, StoredTable]] = {}
    if wanted:
        boards = ", ".join(str(swing["board"]) for pair in pairs for swing in pair.swings)
        condition = f"board IN ({boards}) AND ({' OR '.join(wanted)})"
        rules = results._manifest.conditions.rules
        for table in tables_where(results._for_figures, game, rules, condition):
            found.setdefault((table.board, frozenset(table.pairing)), {})[table.number] = table
    return {
        "pack": "french" if game.card is Card else "german",
        "pairs": [
            [
                _board(swing, found[swing["board"], frozenset(pair.match.robots)])
                for swing in pair.swings
            ]
            for pair in pairs
        ],
    }


def _board(swing: Row, tables: dict[int, StoredTable]) -> Row:
    """A scene is one deal at a table and at its mirror, where each seat has the other robot."""
    mirror = len(tables[1].game.seatings) // 2
    longest = max(len(table.hands) for table in tables.values())
    scenes, weights = [], []
    for number in range(1, mirror + 1):
        both = tables[number], tables[number + mirror]
        hands = [list(islice(_hands(table), MAX_HANDS)) for table in both]
        for at in range(max(map(len, hands))):
            partings = [
                {key: row[key] for key in ("move", "seat", "robot", "opponent")}
                | {"actions": [row["robot_action"], row["opponent_action"]]}
                for row in swing["partings"]
                if (row["table_no"] - 1) % mirror + 1 == number and row["hand"] == at + 1
            ]
            alone = f"{SEATS[number - 1].name.title()} alone"
            scenes.append(
                {
                    "title": alone if mirror > 1 else f"Hand {at + 1}",
                    "tables": [
                        {"number": table.number, "names": table.names}
                        | (own[at] if at < len(own) else {})
                        for table, own in zip(both, hands, strict=True)
                    ],
                    "parting": partings[0] if partings else None,
                }
            )
            one, other = ((table.hands[0].scores or [0] * 4)[number - 1] for table in both)
            weights.append((bool(partings), abs(one - other)))
    return {
        "board": swing["board"],
        "scenes": scenes,
        "opening": weights.index(max(weights)),
        "omitted": max(0, longest - MAX_HANDS),
    }


def _hands(stored: StoredTable) -> Iterator[Row]:
    for hand, table in zip(stored.hands, stored.replayed(), strict=True):
        view: Any = table.view()
        yield {
            "heading": heading(stored.game, hand, table),
            "order": " ".join(map(",".join, arranged(_pack(stored, table), view))),
            "hands": [" ".join(cards) for cards in table.deal],
            "moves": _moves(stored, hand, table),
            "winners": "".join(trick.winner for trick in view.tricks),
            "outcome": _outcome(stored, hand),
        }


def _pack(stored: StoredTable, table: Table) -> Any:
    return stored.game.hand(card for cards in table.deal for card in cards)


def _moves(stored: StoredTable, hand: StoredHand, table: Table) -> list[str]:
    """Each is a seat, then c for a call, g for a card given or p for one played, then the action."""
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


def _outcome(stored: StoredTable, hand: StoredHand) -> str:
    if hand.scores is not None:
        return f"{stored.game.outcome(hand.details, hand.scores)}."
    if fault := stored.fault:
        return f"Fault by {stored.names[fault.seat]} in seat {fault.seat} ({fault.kind})."
    return "Not scored."
