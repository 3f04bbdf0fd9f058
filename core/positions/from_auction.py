"""A position made from one hand and the calls so far, as a player would type them."""

import random
import re
from typing import Any

from trickwise.core.deal import Deal
from trickwise.core.errors import UsageError, brief
from trickwise.core.game import Game
from trickwise.core.notation import Term
from trickwise.core.positions.position import Position
from trickwise.core.rules import Rules
from trickwise.core.seats import SEATS, Seat

MAX_TEXT = 5000
TRIES = 2000
"""The deals tried for an auction: a call may be legal only with some hands, as a Sauspiel is."""


def read_calls(kind: type[Term], text: str) -> list[Term]:
    """Calls apart by spaces, commas or dashes. Brackets and alert marks are ignored."""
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
    hand, calls = game.hand(hand_text), read_calls(game.call, auction)
    pack = hand._with_mask(game.rulebook(rules).pack)
    size = len(pack) // 4
    if len(hand) != size or hand - pack:
        problem = f"{len(hand)} cards, not {size}" if hand <= pack else "a card not in the pack"
        raise UsageError(f"the hand {brief(hand_text)} has {problem}")
    rest, rng = list(pack - hand), random.Random(0)

    def dealt(seat: Seat, actions: list[Term]) -> Position:
        rng.shuffle(rest)
        hands = [game.hand(rest[at * size :][:size]) for at in range(3)]
        hands.insert(seat.code, hand)
        deal = Deal(hands, dealer)
        return Position(game=game, rules=rules, deal=deal, actions=tuple(actions), **more)

    opener = dealt(Seat.NORTH, []).table().to_act or dealer
    seat = SEATS[(opener.code + len(calls)) % 4]
    for tries_left in range(TRIES, -1, -1):
        position = dealt(seat, calls)
        try:
            table = position.table()
        except UsageError as error:
            if not tries_left:
                raise UsageError(f"in the auction, {error}") from None
            continue
        if table.to_act in (seat, None):
            break
        seat = table.to_act  # Not every call passes the turn on: Look does not.
    if table.is_over or not isinstance(table.legal[0], game.call):
        raise UsageError("that auction is over")
    return position
