"""All that a seat knows and may do, in plain words that suit a language model's prompt."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from trickwise.core.game import Game, game_with
from trickwise.core.seats import Seat
from trickwise.core.visibility import arranged, calls_heard

TASKS = {
    "bid": "make a call",
    "play": "play a card",
    "pass_card": "choose a card to pass",
    "blind_nil": "bid blind nil, or look at your cards",
    "declare": "declare, or play on",
}
NOTATION = {
    "french": "A card is its suit (S spades, H hearts, D diamonds, C clubs) and then its rank. "
    "T is ten.",
    "german": "A card is its suit (E Eichel, G Gras, H Herz, S Schellen) and then its rank. "
    "T is ten, U is Unter and O is Ober.",
    "plain": "A card is its suit's letter and then its rank.",
}


def view_text(view: Any, phase: int) -> str:
    game = game_with(type(view.rules))
    return "\n".join(filter(None, _lines(game, view, game.phases.get(phase))))


def _say(term: Any) -> str:
    """Seats by name, and all else as it must be typed."""
    return term.name.title() if isinstance(term, Seat) else str(term)


def _lines(game: Game, view: Any, method: str | None) -> Iterator[str]:
    seats = game.seats(view.rules)
    roles = game.display.roles(view) if method == "play" and not game.in_python else {}
    partner = getattr(view, "partner", None)
    you = view.partner if getattr(view, "is_dummy", False) and view.legal else view.seat
    yield f"You are {_say(you)}, in a game of {game.name.replace('_', ' ').title()}."
    yield f"Play goes {', '.join(map(_say, seats))}. {_say(view.dealer)} dealt."
    yield f"Your partner is {_say(view.seat if you != view.seat else partner)}." if partner else ""
    yield NOTATION[game.display.pattern]
    yield from _rules(view.rules)
    yield f"{game.situation(view, _say)}."
    for seat, hand in game.faced(view).items():
        whose = "Your cards" if seat == you else f"{_say(seat)}'s cards"
        held = "; ".join(map(" ".join, arranged(game, hand, view)))
        yield f"{whose}: {held or 'none that you have seen'}."
    calls = ", ".join(f"{_say(seat)} {call}" for seat, call in calls_heard(game, view))
    yield f"Calls so far: {calls or 'none'}."
    yield from game.display.further(view, _say)
    yield from game.story(view, _say) if game.story else ()
    yield " ".join(f"{_say(seat)}: {role}." for seat, role in roles.items())
    if view.trumps and not game.in_python:
        trumps = (card for suit in arranged(game, view.trumps, view) for card in suit)
        yield f"Trumps, from the highest: {' '.join(trumps)}."
    for number, trick in enumerate(view.tricks, 1):
        yield f"Trick {number}: {_plays(trick)}. {_say(trick.winner)} won it."
    if not view.trick.is_empty:
        yield f"This trick: {_plays(view.trick)}. {_say(view.trick.winner)} is winning it."
    yield game.progress(view, _say)
    if not (view.legal and method):
        yield "It is not your turn."
        return
    task = "lead a card" if method == "play" and view.trick.is_empty else TASKS[method]
    task += f" from {_say(view.seat)}'s hand" if you != view.seat else ""
    detail = game.display.detail(view)
    yield f"You must now {task}{detail and f' ({detail})'}."
    yield f"Choose one of: {', '.join(view.legal)}"


def _rules(rules: Any) -> Iterator[str]:
    for rule in fields(rules):
        value = getattr(rules, rule.name)
        shown = ("yes" if value else "no") if isinstance(value, bool) else value
        yield f"Rule {rule.name} = {shown}: {rule.metadata['meaning']}".removesuffix(": ")


def _plays(trick: Any) -> str:
    return ", ".join(f"{_say(seat)} {card}" for seat, card in trick.plays)
