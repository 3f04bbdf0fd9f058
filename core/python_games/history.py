"""A hand's events as Python objects. events.pxd has their compact form."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from trickwise.core.seats import SEATS

PLACES: tuple[str, ...] = (*SEATS, "stock", "turned", "kitty", "aside")
KINDS = ("bid", "play", "pass_card", "declare", "move", "move", "show", "sit_out")
"""The first four are a robot's moves, and are named after its methods."""
MOVES = KINDS[:4]


class Event(NamedTuple):
    """One thing that happened in a hand, as far as a seat saw it."""

    kind: str
    source: Any
    """The seat that acted, or the seat or pile that the cards were in."""
    to: Any
    """Where the cards went or, for the last card of a trick, the trick's winner."""
    call: Any
    cards: tuple[Any, ...]
    """The cards, if they were seen."""
    size: int
    """How many cards there were, seen or not."""


def read_events(
    words: Iterable[int],
    cards: Mapping[int, Any],
    calls: Mapping[int, Any],
    drawn: Sequence[int],
    viewer: str | None,
) -> tuple[Event, ...]:
    """`drawn` is what the viewer got from the stock or, with no viewer, the whole stock."""
    events: list[Event] = []
    from_stock = iter(drawn)
    for word in words:
        event = _event(word, cards, calls, from_stock, viewer)
        last = events[-1] if events else None
        if last and event.kind in ("move", "show") and last[:3] == event[:3]:
            events[-1] = last._replace(cards=last.cards + event.cards, size=last.size + event.size)
        else:
            events.append(event)
    return tuple(events)


def _event(
    word: int,
    cards: Mapping[int, Any],
    calls: Mapping[int, Any],
    from_stock: Iterator[int],
    viewer: str | None,
) -> Event:
    kind, source, to = KINDS[word >> 13], PLACES[word >> 10 & 7], PLACES[word >> 7 & 7]
    is_hidden, code = word >> 6 & 1, word & 63
    if kind in ("bid", "declare", "sit_out"):
        return Event(kind, source, None, None if kind == "sit_out" else calls[code], (), 0)
    codes = [] if is_hidden else [code]
    if source == "stock" and kind == "move" and (viewer is None or (is_hidden and to == viewer)):
        codes = [next(from_stock) for _ in range(code if is_hidden else 1)]
    has_goal = kind != "show" and (kind != "play" or to in SEATS)
    seen = tuple(cards[each] for each in codes)
    return Event(kind, source, to if has_goal else None, None, seen, code if is_hidden else 1)
