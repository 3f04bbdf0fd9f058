"""What a call tells the table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from trickwise.core.cards import Suit

MOST_HCP = 37
MOST_CARDS = 13
FEWEST_HANDS = 40
LONG_OR_SHORT = 3
"""A suit is worth mentioning if the hands hold at least so many cards of it, or at most."""


@dataclass(frozen=True)
class Meaning:
    """A call's name, and ranges (both ends included) for the hands that make it."""

    text: str
    hcp: tuple[int, int] = (0, MOST_HCP)
    lengths: Mapping[Any, tuple[int, int]] = field(default_factory=dict, hash=False)
    """By `Suit` or its text: only the suits that the call says something about."""
    forcing: bool = False

    def __post_init__(self) -> None:
        lengths = {Suit(suit): span for suit, span in self.lengths.items()}
        object.__setattr__(self, "lengths", lengths)

    def __str__(self) -> str:
        parts = [] if self.hcp == (0, MOST_HCP) else [f"{_span(*self.hcp, MOST_HCP)} HCP"]
        for suit in sorted(self.lengths, reverse=True):
            cards = _span(*self.lengths[suit], MOST_CARDS)
            plural = suit.name.lower()
            parts.append(f"{cards} {plural.removesuffix('s') if cards == '1' else plural}")
        return f"{self.text}: {', '.join(parts)}" if parts else self.text


def meaning_of_hands(hands: Sequence[Any]) -> Meaning | None:
    """Ranges that each hold for nine in ten of these hands, or None if they are too few."""
    if len(hands) < FEWEST_HANDS:
        return None

    def middle(values: list[int]) -> tuple[int, int]:
        values.sort()
        return values[len(values) // 20], values[-1 - len(values) // 20]

    spans = {suit: middle([hand.length(suit) for hand in hands]) for suit in Suit}
    lengths = {suit: span for suit, span in spans.items() if not span[0] < LONG_OR_SHORT < span[1]}
    return Meaning("Usually", middle([hand.hcp for hand in hands]), lengths)


def _span(low: int, high: int, most: int) -> str:
    if low == high:
        return str(low)
    return f"{low}+" if high >= most else f"{low}-{high}"
