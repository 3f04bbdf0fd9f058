"""Par: where the auction ends if both sides see every result, and double whatever fails."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from trickwise.core.bridge.calls import Contract, Strain, Vulnerability
from trickwise.core.seats import SEATS, Seat

BIDS = [(level, strain) for level in range(1, 8) for strain in Strain]


class Par(NamedTuple):
    ns_score: int
    contracts: tuple[str, ...]
    """The par contracts, such as `4SX EW`. There are none if the deal should be passed out."""


def par(tricks: Mapping[Strain, Sequence[int]], dealer: Seat, vulnerable: Vulnerability) -> Par:
    """The par score and contracts, given declarer's tricks in each strain, from North."""

    def contract(seat: int, bid: int) -> Contract:
        level, strain = BIDS[bid]
        return Contract(f"{level}{strain}{'X' * (tricks[strain][seat] < 6 + level)}")

    scores = [
        [
            contract(seat.code, bid).score(tricks[strain][seat.code], vulnerable=seat in vulnerable)
            for bid, (_, strain) in enumerate(BIDS)
        ]
        for seat in SEATS
    ]
    ns_score = _ns_score(scores, dealer.code)
    found: dict[Strain, tuple[int, list[int]]] = {}
    for side, own in enumerate((ns_score, -ns_score)) if ns_score else ():
        # A contract stands only if the opponents have nothing better to bid over it.
        better = [
            bid for seat in (1 - side, 3 - side) for bid, s in enumerate(scores[seat]) if s > -own
        ]
        for bid in range(max(better, default=0), len(BIDS)):
            if seats := [seat for seat in (side, side + 2) if scores[seat][bid] == own]:
                found.setdefault(BIDS[bid][1], (bid, seats))
    named = (
        f"{contract(seats[0], bid)} {''.join(SEATS[seat] for seat in seats)}"
        for bid, seats in sorted(found.values())
    )
    return Par(ns_score, tuple(named))


def _ns_score(scores: Sequence[Sequence[int]], dealer: int) -> int:
    """Work down from the highest bid. `scores` has each seat's own score for each."""
    best = [-10_000] * 4  # The most that each seat's side can be sure of, by bidding higher.
    for bid in reversed(range(len(BIDS))):
        replies = [max(best[seat ^ 1], best[seat ^ 3]) for seat in range(4)]
        best = [max(best[seat], min(scores[seat][bid], -replies[seat])) for seat in range(4)]
    score = 0
    for turn in reversed(range(4)):
        score = max(best[(dealer + turn) % 4], -score)
    return -score if dealer % 2 else score
