"""What people are told of a game in Python. All of it comes from a view's history."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from trickwise.core.game import Say
from trickwise.core.python_games.history import Event
from trickwise.core.python_games.outline import NOTHING_TO_DECLARE
from trickwise.core.python_games.pack import TWIN
from trickwise.core.seats import SEATS, Seat
from trickwise.core.text.spelling import SIGNS, spelled
from trickwise.core.text.words import counted

PHASES = {
    "pass_card": {"question": "Pass a card", "to_do": "pass a card", "does": "passes a card"},
    "declare": {"question": "Declare, or play on", "to_do": "declare", "does": "declares nothing"},
}
_PILES = {
    "stock": "the stock",
    "kitty": "the kitty",
    "aside": "the discards",
    "turned": "the table",
}


class _Suit(str):
    """A suit's letter, which a game's `spell` can tell from other text."""


def speller(pattern: str) -> Say:
    signs = SIGNS if pattern == "french" else {}
    return lambda term: signs.get(term, str(term)) if isinstance(term, _Suit) else spelled(term)


def situation(view: Any, say: Say) -> str:
    so_far = f". Score so far: {_by_seat(view.scores, say)}" if any(view.scores) else ""
    return f"Hand {view.hand_no}{so_far}"


def outcome(details: Mapping[str, Any], scores: Sequence[int], say: Say) -> str:
    trumps = f"Trumps: {say(_Suit(details['trumps']))}. " if details["trumps"] else ""
    return f"{trumps}Scores: {_by_seat([f'{score:+}' for score in scores], say)}"


def progress(view: Any, say: Say) -> str:
    stock = view.size_of("stock")
    parts = [
        view.trumps and f"Trumps: {_trumps(view, say)}",
        view.turned and f"Face up: {_cards(view.turned, say)}",
        stock and f"Stock: {counted(stock, 'card')}",
        *(
            f"{say(seat)} holds {_cards(view.known(seat), say)}"
            for seat in view.seats
            if seat != view.seat and view.known(seat)
        ),
        view.played and f"Tricks: {_by_seat(view.tricks_won, say)}",
    ]
    return " ".join(f"{part}." for part in parts if part)


def story(view: Any, say: Say) -> Iterator[str]:
    """A line for what happened before each trick, besides the first deal, bids and cards played."""
    tricks, told, is_dealing = 0, list[str](), True
    for event in (*view.history, None):
        if told and (event is None or event.kind == "play"):
            moment = f"After trick {tricks}" if tricks else "Before the play"
            yield f"{moment}: {'; '.join(told)}."
            told = []
        if event:
            is_dealing &= event.source == "stock"
            tricks += event.kind == "play" and event.to is not None
            if not (is_dealing and event.to in SEATS) and (text := _told(event, say)):
                told.append(text)


def further(view: Any, say: Say) -> Iterator[str]:
    outline = view.rules._name.outline
    yield outline.summary
    yield "A higher score is better, so points that count against a player are shown below zero."
    for suit in outline.suits:
        cards = outline.pack.suit(suit) - view.trumps
        if ranked := sorted(cards, key=view.strength, reverse=True):
            yield f"From the highest, {suit} ranks {_cards(ranked, say)}."
    if trumps := sorted(view.trumps, key=view.strength, reverse=True):
        yield f"From the highest, trumps are {_cards(trumps, say)}."
    if view.passed:
        yield f"You have passed {_cards(view.passed, say)}."
    yield f"Cards held: {_by_seat([view.size_of(seat) for seat in view.seats], say)}."


def roles(view: Any) -> dict[Seat, str]:
    calls = {seat: f"called {call}" for seat, call in view.calls if call != "Pass"}
    return calls | dict.fromkeys(view.sitting_out, "sits out")


def left_to_pass(view: Any) -> str:
    if not view.cards_to_pass:
        return ""
    return f"{view.cards_to_pass} to go, for {_place(view.passing_to, spelled)}"


def _trumps(view: Any, say: Say) -> str:
    """The trump suit, if there is one, after any other trumps from high to low."""
    others = [card for card in view.trumps if card.suit != view.trump_suit]
    named = [say(card) for card in sorted(others, key=view.strength, reverse=True)]
    named = [name for name in named if not name.endswith(TWIN)]
    suit = view.trump_suit and say(_Suit(view.trump_suit))
    return " and ".join(filter(None, [" ".join(named), suit]))


def _told(event: Event, say: Say) -> str:
    is_seen = len(event.cards) == event.size
    cards = _cards(event.cards, say) if is_seen else counted(event.size, "card")
    source, to = _place(event.source, say), _place(event.to, say)
    if event.kind == "declare" and event.call != NOTHING_TO_DECLARE:
        return f"{source} declares {event.call}"
    if event.kind == "move" and event.to == "turned":
        return f"{cards} turned up" if event.source == "stock" else f"{source} lays down {cards}"
    if event.kind == "move" and event.to in SEATS and event.source not in SEATS:
        return f"{to} takes {cards} from {source}"
    if event.kind == "move":
        return f"{cards} from {source} to {to}"
    return {"show": f"{source} shows {cards}", "sit_out": f"{source} sits out"}.get(event.kind, "")


def _place(place: Any, say: Say) -> str:
    return _PILES.get(place) or say(place)


def _cards(cards: Sequence[Any], say: Say) -> str:
    return " ".join(map(say, cards))


def _by_seat(values: Sequence[object], say: Say) -> str:
    return ", ".join(f"{say(seat)} {value}" for seat, value in zip(SEATS, values, strict=False))
