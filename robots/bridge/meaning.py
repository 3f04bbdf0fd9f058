"""What a call tells the table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from trickwise.core.cards import Suit

MOST_HCP = 37
MOST_CARDS = 13


@dataclass(frozen=True)
class Meaning:
    """A call's name, and ranges (both ends included) that hold for every hand that makes it."""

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


def _span(low: int, high: int, most: int) -> str:
    if low == high:
        return str(low)
    return f"{low}+" if high >= most else f"{low}-{high}"
