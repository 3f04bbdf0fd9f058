"""A table in progress: what a seat sees of it, and what a finished hand came to."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import sub
from typing import Any

from trickwise.core.deal import Deal
from trickwise.core.game import Game, Say, ScoreLine
from trickwise.core.rules import Rules
from trickwise.core.seats import SEATS, Seat
from trickwise.core.statistics import FinishedHand
from trickwise.core.table import TableState
from trickwise.core.text import diagram


def finished_hand(
    game: Game, table: TableState, assigner: Callable[[Deal[Any]], object] | None = None
) -> FinishedHand:
    details = game.read_details(table.detail_codes)
    scores: Sequence[int] = table.scores or ()
    if not scores and (adjudicate := game.adjudicator(table.rulebook.rules, {})):
        [ruling] = adjudicate(table.deal, [details]).tables
        assert ruling
        details, scores = details | dict(ruling[0]), ruling[1]
    advice = None
    if game.assigning:
        advice = game.assigning.checked((assigner or game.assigning.standard)(table.deal))
    return FinishedHand(details, scores, dict(diagram.open_calls(game, table)), advice)


def result_text(game: Game, table: TableState, say: Say = str) -> str:
    if not table.is_over:
        return ""
    hand = finished_hand(game, table)
    return f"{game.outcome(hand.details, hand.scores, say)}."


def score_lines(game: Game, table: TableState) -> list[ScoreLine]:
    """How the hand's score comes about. Nothing while it is being played."""
    return [*game.score_lines(table, finished_hand(game, table).details)] if table.is_over else []


def scores_text(game: Game, rules: Rules, scores: Sequence[int], say: Say = str) -> str:
    """Each side's score, from each seat's."""
    sides = ("N-S", "E-W") if game.has_partners(rules) else map(say, SEATS)
    return ", ".join(f"{side} {score}" for side, score in zip(sides, scores, strict=False))


def hands_seen(game: Game, table: TableState, seat: Seat | None) -> dict[Seat, Any]:
    """The hands that a seat sees, or all with no seat. When the hand is over, all as dealt."""
    if table.is_over:
        return diagram.dealt_hands(table)
    if seat is None:
        return dict(zip(SEATS, table.hands, strict=False))
    # A player who may bid blind has not yet seen the cards that it holds.
    faced = game.faced(table.view(seat)).items()
    return {seen: hand for seen, hand in faced if hand or not table.hands[seen.code]}


def moves_seen(game: Game, table: TableState, seat: Seat) -> list[tuple[Seat, str, Any]]:
    """Each of `table.moves` with its phase's name, as the whole table heard or saw it.

    The action is None where it was neither a call of the auction nor a card to a trick.
    """
    view: Any = table.view(seat)
    calls, seen = list(view.auction), []
    for mover, phase, action in table.moves:
        method = game.phases[phase]
        if method == "bid" or (isinstance(action, game.call) and calls[:1] == [action]):
            seen.append((mover, method, calls.pop(0)))
        else:
            seen.append((mover, method, action if method == "play" else None))
    return seen


def calls_heard(game: Game, view: Any) -> list[tuple[Seat, Any]]:
    """A view's calls, each with its seat."""
    if game.in_python:
        return [*view.calls]
    first = view.dealer.code + game.first_caller
    return [(SEATS[turn % 4], call) for turn, call in enumerate(view.auction, first)]


def arranged(game: Game, hand: Any, view: Any) -> list[list[Any]]:
    """A hand as a player holds it: trumps, then each plain suit, the highest card first."""
    strength = getattr(view, "strength", lambda card: (card.rank.code, card.suit.code))
    first = game.display.held_first(hand, view)
    groups = [first, *(hand.suit(suit) - first for suit in game.display.suit_order)]
    groups.insert(1, reduce(sub, groups, hand))  # The cards of no suit.
    return [sorted(group, key=strength, reverse=True) for group in groups if group]


def table_text(
    game: Game,
    table: TableState,
    seat: Seat | None,
    names: tuple[str, ...],
    tricks: int = diagram.MOST_TRICKS,
) -> str:
    """The table as a seat sees it, or with open cards. Only the latest `tricks` are listed."""
    view: Any = table.view(seat or table.to_act or Seat.NORTH)
    return diagram.board_text(
        game,
        table,
        title=f"Board {table.board}. {diagram.heading(game, table, is_current=True)}",
        hands=hands_seen(game, table, seat),
        names=names,
        calls=view.auction if seat else None,
        viewer=view.seat if seat is None else seat,
        tricks=tricks,
        ending=result_text(game, table) or game.progress(view, str),
    )
