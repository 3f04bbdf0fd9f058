"""Running figures for each side of a table, by situation."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class FinishedHand(NamedTuple):
    details: Mapping[str, Any]
    scores: Sequence[int]
    calls: Mapping[str, Any]
    """Each seat's last call."""
    advice: Any
    """The assigner's answer, in a game that has one."""


class SideResult(NamedTuple):
    """How one side fared in one hand."""

    side: str
    situations: Sequence[str]
    success: bool | None
    score: int


@dataclass(frozen=True)
class Statistic:
    """A side's record in a situation. `success_rate` is None where no contract was at stake."""

    side: str
    situation: str
    boards: int
    share: float
    success_rate: float | None
    mean_score: float


class Tally:
    def __init__(self, order: Sequence[str]) -> None:
        """`order` lists the situations, and its first must hold for every hand."""
        self._order = order
        self._sums: Counter[tuple[str, str, str]] = Counter()

    def add(self, side_results: Iterable[SideResult], times: int = 1) -> None:
        for side, situations, success, score in side_results:
            for situation in situations:
                self._sums[side, situation, "boards"] += times
                self._sums[side, situation, "score"] += times * score
                self._sums[side, situation, "tries"] += times * (success is not None)
                self._sums[side, situation, "successes"] += times * bool(success)

    def rows(self) -> list[Statistic]:
        sums = self._sums
        return [
            Statistic(
                side,
                situation,
                boards,
                boards / sums[side, self._order[0], "boards"],
                sums[side, situation, "successes"] / tries
                if (tries := sums[side, situation, "tries"])
                else None,
                sums[side, situation, "score"] / boards,
            )
            for side in dict.fromkeys(side for side, _, _ in sums)
            for situation in self._order
            if (boards := sums[side, situation, "boards"])
        ]
