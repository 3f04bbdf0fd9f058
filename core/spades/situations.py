"""The situations by which a partnership's hands are counted."""

from collections.abc import Iterator

from trickwise.core.seats import Seat
from trickwise.core.statistics import FinishedHand, SideResult

SITUATIONS = ("all hands", "no nil", "nil", "blind nil")


def side_results(hand: FinishedHand) -> Iterator[SideResult]:
    """A hand succeeds if the side makes its nils or, with none, its contract."""
    for side in ("NS", "EW"):
        bids = [(hand.calls[seat], hand.details[f"tricks_{seat.lower()}"]) for seat in side]
        nils = [(bid, tricks) for bid, tricks in bids if bid.is_nil]
        if nils:
            success = not any(tricks for _, tricks in nils)
        else:
            success = sum(tricks - bid.tricks for bid, tricks in bids) >= 0
        situations = {bid.lower() for bid, _ in nils} or {"no nil"}
        yield SideResult(side, ["all hands", *situations], success, hand.scores[Seat(side[0]).code])
