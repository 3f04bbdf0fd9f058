"""The situations by which a seat's boards are counted."""

from collections.abc import Iterator

from trickwise.core.seats import SEATS
from trickwise.core.statistics import FinishedHand, SideResult

_GAMES = ("Sauspiel", "Wenz", "Solo", "Sie")
SITUATIONS = (
    *("all boards", "thrown in", "Ramsch", "declaring"),
    *(f"declaring {game}" for game in _GAMES),
    *("called as partner", "defending"),
    *(f"defending {game}" for game in _GAMES),
)


def side_results(hand: FinishedHand) -> Iterator[SideResult]:
    game = hand.details["contract"].game
    for seat, score in zip(SEATS, hand.scores, strict=True):
        if game in _GAMES:
            role = "declaring" if seat == hand.details["declarer"] else "defending"
            is_called = seat == hand.details["partner"]
            situations = ["called as partner"] if is_called else [role, f"{role} {game}"]
        else:
            situations = ["thrown in" if game == "Pass" else game]
        success = None if game == "Pass" else score > 0
        yield SideResult(seat, ["all boards", *situations], success, score)
