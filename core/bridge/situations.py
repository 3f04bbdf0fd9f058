"""The situations by which a partnership's boards are counted."""

from collections.abc import Iterator

from trickwise.core.bridge.calls import Contract, Strain
from trickwise.core.seats import Seat
from trickwise.core.statistics import FinishedHand, SideResult

_SPLITS = (
    *("", " vulnerable", " not vulnerable", " notrump", " suit", " partscore"),
    *(" game", " game notrump", " game major", " game minor", " slam"),
)
SITUATIONS = (
    "all boards",
    "passed out",
    *(role + split for role in ("declaring", "defending") for split in _SPLITS),
    "same as advised",
    "higher than advised",
    "lower than advised",
    "game missed",
    "wrongly passed out",
    "bid when passing was advised",
)


def side_results(hand: FinishedHand) -> Iterator[SideResult]:
    contract, declarer = hand.details["contract"], hand.details["declarer"]
    for side in ("NS", "EW"):
        situations, success, ours = ["all boards"], None, None
        if contract == "Pass":
            situations.append("passed out")
        else:
            ours = contract if declarer in side else None
            success = (hand.details["tricks"] >= 6 + contract.level) == bool(ours)
            splits = _splits(contract, declarer in hand.details["vulnerable"])
            situations += [("declaring" if ours else "defending") + split for split in splits]
        situations += _against_advice(side, ours, contract == "Pass", hand.advice)
        yield SideResult(side, situations, success, hand.scores[Seat(side[0]).code])


def _kind(contract: Contract) -> str:
    if contract.strain is Strain.NOTRUMP:
        return "notrump"
    return "major" if contract.strain >= Strain.HEARTS else "minor"


def is_game(contract: Contract) -> bool:
    """Whether a contract is a game as bid. A partscore doubled into game is not."""
    return contract.level >= {"notrump": 3, "major": 4, "minor": 5}[_kind(contract)]


def _splits(contract: Contract, is_vulnerable: bool) -> list[str]:
    splits = ["", " vulnerable" if is_vulnerable else " not vulnerable"]
    splits.append(" notrump" if contract.strain is Strain.NOTRUMP else " suit")
    if contract.level >= 6:
        return [*splits, " slam"]
    return splits + ([" game", f" game {_kind(contract)}"] if is_game(contract) else [" partscore"])


def _against_advice(
    side: str, ours: Contract | None, is_passed_out: bool, advice: tuple[Contract, Seat] | None
) -> Iterator[str]:
    if advice is None:
        if ours:
            yield "bid when passing was advised"
        return
    advised, declarer = advice
    if declarer not in side:
        return
    if ours:
        bid, wanted = (ours.level, ours.strain.code), (advised.level, advised.strain.code)
        word = "same as" if bid == wanted else "higher than" if bid > wanted else "lower than"
        yield f"{word} advised"
    if is_game(advised) and not (ours and is_game(ours)):
        yield "game missed"
    if is_passed_out:
        yield "wrongly passed out"
