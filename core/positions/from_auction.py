"""A position made from one hand and the calls so far, as a player would type them."""

import re
from typing import Any

from trickwise.core.errors import UsageError
from trickwise.core.game import Game
from trickwise.core.notation import Term
from trickwise.core.positions.hidden_hands import deal_around, fitted
from trickwise.core.positions.position import Position
from trickwise.core.rules import Rules
from trickwise.core.seats import SEATS, Seat

MAX_TEXT = 5000


def read_calls(kind: type[Term], text: str) -> list[Term]:
    """Calls separated by spaces, commas or dashes. Brackets and alert marks are ignored."""
    if len(text) > MAX_TEXT:
        raise UsageError(f"an auction's text has at most {MAX_TEXT} characters")
    words, calls = re.sub(r"[-\u2013\u2014,;:/()!*?]", " ", text).split(), []
    while words:
        # "Blind Nil" and "1 NT" are one call, but "1 2" and "X X" are two.
        size = next((n for n in (3, 2) if len(words) >= n and _is_one_call(kind, words[:n])), 1)
        calls.append(kind(" ".join(words[:size])))
        del words[:size]
    return calls


def _is_one_call(kind: type[Term], words: list[str]) -> bool:
    call = kind._find(" ".join(words))
    return bool(call and (" " in call or not all(map(kind._find, words))))


def position_with(
    game: Game, rules: Rules, hand_text: str, auction: str, dealer: Seat, **more: Any
) -> Position:
    """The position after an auction, with this hand to call and the others dealt at random."""
    if game.in_python:
        raise UsageError(f"one hand and its calls make no position in {game.name}: give a record")
    hand, calls = game.hand(hand_text), read_calls(game.call, auction)
    pack = game.rulebook(rules).pack

    def held_by(seat: Seat, actions: list[Term]) -> Position:
        deal, hidden = deal_around({seat: hand}, dealer, game, pack), frozenset(SEATS) - {seat}
        return Position(
            game=game, rules=rules, deal=deal, hidden=hidden, actions=(*actions,), **more
        )

    opener = held_by(Seat.NORTH, []).table().to_act or dealer
    turns = sum(call not in game.keeps_turn for call in calls)
    position = held_by(SEATS[(opener.code + turns) % 4], calls)
    try:
        position = fitted(position)
        table = position.table()
    except UsageError as error:
        raise UsageError(f"in the auction, {error}") from None
    if table.is_over or not isinstance(table.legal[0], game.call):
        raise UsageError("that auction is over")
    return position
