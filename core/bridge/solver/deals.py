"""Solving a deal, as robots' authors do."""

from collections.abc import Iterable
from itertools import combinations, islice

from trickwise.core.bridge.calls import Strain
from trickwise.core.bridge.solver.solving import most_tricks, table_of
from trickwise.core.errors import UsageError, brief
from trickwise.core.hand import Hand
from trickwise.core.seats import Seat


def solve_tricks(deal: Iterable[Hand], strain: Strain | str, declarer: Seat | str) -> int:
    """How many tricks `declarer` makes with perfect play on both sides."""
    hands = _masks_of(deal)
    return hands[0].bit_count() - most_tricks(hands, Strain(strain), Seat(declarer).left)


def solve_table(deal: Iterable[Hand]) -> dict[Strain, list[int]]:
    """Declarer's tricks in each strain, from North."""
    return table_of(_masks_of(deal))


def _masks_of(deal: Iterable[Hand]) -> list[int]:
    hands = list(islice(deal, 5)) if isinstance(deal, Iterable) else []
    if len(hands) != 4 or not all(isinstance(hand, Hand) for hand in hands):
        raise UsageError(
            f"solving needs a bridge Deal, or four of Hand from North, not {brief(deal)}"
        )
    if twice := [card for one, other in combinations(hands, 2) for card in one & other]:
        raise UsageError(f"{twice[0]} is in two hands, so they cannot be solved")
    if len({*map(len, hands)}) > 1:
        raise UsageError(f"hands of {', '.join(str(len(h)) for h in hands)} cards cannot be solved")
    return [hand.mask for hand in hands]
