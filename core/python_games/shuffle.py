"""The deal of a game in Python: the order of the pack, from which the rules then deal."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from trickwise.core.deal import Deal
from trickwise.core.errors import NotationError, brief
from trickwise.core.seats import Seat


@dataclass(frozen=True, init=False, repr=False)
class Shuffle:
    """The dealer, and every card from the top of the stock down: `"E:SA H9 C2 …"`.

    Four whole hands will do too, if the rules deal the whole pack at once.
    """

    cards: tuple[Any, ...]
    dealer: Seat

    def __init__(self, cards: object, dealer: str | None = None) -> None:
        first = Seat.NORTH
        if isinstance(cards, Deal) or (isinstance(cards, str) and "." in cards):
            deal = Deal(cards, dealer)
            first, start = deal.dealer, deal.dealer.left.code
            cards = [card for hand in deal.hands[start:] + deal.hands[:start] for card in hand]
        elif isinstance(cards, Shuffle):
            first, cards = cards.dealer, cards.cards
        elif isinstance(cards, str):
            seat, colon, rest = cards.rpartition(":")
            first, cards = Seat(seat) if colon else first, rest.split()
        if not isinstance(cards, Iterable):
            raise NotationError(f"{brief(cards)} is not a deal: list the pack from the top")
        object.__setattr__(self, "cards", tuple(cards))
        object.__setattr__(self, "dealer", first if dealer is None else Seat(dealer))

    def __str__(self) -> str:
        return f"{self.dealer}:{' '.join(self.cards)}"

    def __repr__(self) -> str:
        return f"Shuffle({str(self)!r})"
