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
                if success is not None:
                    self._sums[side, situation, "successes" if success else "failures"] += times

    def rows(self) -> list[Statistic]:
        rows = []
        for side in dict.fromkeys(side for side, _, _ in self._sums):
            for situation in self._order:
                if boards := self._sums[side, situation, "boards"]:
                    share = boards / self._sums[side, self._order[0], "boards"]
                    successes = self._sums[side, situation, "successes"]
                    tries = successes + self._sums[side, situation, "failures"]
                    rate = successes / tries if tries else None
                    mean = self._sums[side, situation, "score"] / boards
                    rows.append(Statistic(side, situation, boards, share, rate, mean))
        return rows
