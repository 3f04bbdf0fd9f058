"""A ladder's ratings, from the totals in its index. No two of its matches share a deal."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from trickwise.analysis.stats.ratings import Fit, Ranking, fitted, on_own_deals, pairs_of, rankings
from trickwise.analysis.stats.student_t import t95
from trickwise.analysis.stats.verdict import LEAST_UNTIED
from trickwise.ladder.index import Index, Version

Row = dict[str, Any]
ANCHOR = 0
"""The array index of the house robot's first version, whose rating is fixed at zero."""

_PAIRS = """
    SELECT min(one, other) - 1, max(one, other) - 1, sum(boards),
        sum(iif(one < other, total, -total)) / sum(boards),
        sum(squares) - sum(iif(one < other, total, -total)) * sum(iif(one < other, total, -total))
            / sum(boards),
        sum(untied)
    FROM matches WHERE boards > 0 GROUP BY 1, 2
"""
_FAULTS = """
    SELECT one, faults FROM matches WHERE faults
    UNION ALL SELECT other, other_faults FROM matches WHERE other_faults
"""


class Standings:
    """The ladder at one moment. A version's place in every array is its id less one."""

    def __init__(self, index: Index) -> None:
        # Read `versions` last, so that it includes every version that the other queries mention.
        totals, faults, self.current = index.rows(_PAIRS), index.rows(_FAULTS), index.current()
        self.versions = index.versions()
        self.pairs = pairs_of(len(self.versions), totals)
        self._faults = Counter[int]()
        for version, count in faults:
            self._faults[version] += count

    def name_of(self, version: Version) -> str:
        """An entrant's plain name for its current version, and for any other a numbered one."""
        current = self.current.get(version.entrant)
        return version.entrant if current and current.id == version.id else version.robot

    @cached_property
    def leaderboard(self) -> list[Ranking]:
        fit = self._fit.among([version.id - 1 for version in self.current.values()])
        faults = {name: self._faults[version.id] for name, version in self.current.items()}
        return rankings(list(self.current), fit, faults)

    def history(self, entrant: str) -> list[Row]:
        """Each version's rating, and its gain over the last one before it that was rated."""
        rows, before = [], None
        for version in (each for each in self.versions if each.entrant == entrant):
            at, boards = version.id - 1, int(self._fit.boards[version.id - 1])
            row: Row = {"version": version.number, "state": version.state, "boards": boards}
            row |= {"faults": self._faults[version.id], "submitted": version.submitted}
            row["is_current"] = self.name_of(version) == entrant
            row |= zip(("rating", "low", "high"), self._lead(at, ANCHOR), strict=True)
            gain = self._lead(at, before.id - 1) if before else (None,) * 3
            row |= zip(("gain", "gain_low", "gain_high"), gain, strict=True)
            row["verdict"] = None
            if before and gain[1] is not None and gain[2] is not None:
                is_known = min(self._fit.untied[[at, before.id - 1]]) >= LEAST_UNTIED
                word = "Not yet told from"
                if is_known and (gain[1] > 0 or gain[2] < 0):
                    word = "Beats" if gain[1] > 0 else "Loses to"
                row["verdict"] = f"{word} version {before.number}"
            rows.append(row)
            before = version if boards else before
        return rows

    def head_to_head(self, version: Version) -> list[Row]:
        """A version's margin over each that it has met, the longest match first."""
        pairs, own, rows = self.pairs, version.id - 1, []
        for at in np.flatnonzero((pairs.one == own) | (pairs.other == own)):
            boards = int(pairs.boards[at])
            mean = float(pairs.means[at]) * (1 if pairs.one[at] == own else -1) + 0.0
            error = (max(pairs.squares[at], 0) / boards / max(boards - 1, 1)) ** 0.5
            opponent = self.name_of(self.versions[pairs.one[at] + pairs.other[at] - own])
            low, high = _interval(mean, float(error), boards - 1)
            rows.append(
                {"opponent": opponent, "boards": boards, "mean": mean, "low": low, "high": high}
            )
        return sorted(rows, key=lambda row: -row["boards"])

    @cached_property
    def _fit(self) -> Fit:
        return fitted(self.pairs, *on_own_deals(self.pairs)).anchored(ANCHOR)

    def _lead(self, one: int, other: int) -> tuple[float | None, float | None, float | None]:
        fit = self._fit
        if not (fit.boards[one] and fit.boards[other]):
            return None, None, None
        lead, cells = float(fit.ratings[one] - fit.ratings[other]), fit.covariance
        variance = max(cells[one, one] + cells[other, other] - 2 * cells[one, other], 0)
        freedom = fit.freedom if min(fit.boards[[one, other]]) > 1 else 0
        return lead, *_interval(lead, float(variance) ** 0.5, freedom)


def _interval(mean: float, error: float, freedom: int) -> tuple[float | None, float | None]:
    t = t95(freedom)
    return (mean - t * error, mean + t * error) if t else (None, None)
