"""A ladder's ratings and verdicts, from the totals in its index.

Margins do not add up, so nothing here is inferred through a third robot. A rating is a version's
own margin over the house robot, and a gain is its own margin over the version before.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from trickwise.analysis.stats.any_time import reach_at_any_time
from trickwise.analysis.stats.ratings import Ranking
from trickwise.ladder.index import GOOD, HOUSE, Totals, Version

Row = dict[str, Any]
CHANCE = 0.05
CLOSE_OF_FORFEIT, CLOSE_OF_SWING = 1 / 120, 1 / 35
"""A gap is too small to matter below both these shares: in bridge, about 0.2 IMPs a board."""


class Lead(NamedTuple):
    """One version's margin a board over another, with an interval that holds at any time."""

    boards: int = 0
    mean: float = 0.0
    reach: float = math.inf

    @property
    def low(self) -> float:
        return self.mean - self.reach

    @property
    def high(self) -> float:
        return self.mean + self.reach

    def figures(self, *names: str) -> Row:
        values = (self.mean, self.low, self.high) if self.reach < math.inf else (None,) * 3
        return dict(zip(names, values, strict=True))


class Standings:
    """The ladder at one moment. `largest` is the most by which a board can be won."""

    def __init__(
        self,
        totals: Iterable[Totals],
        current: Mapping[str, Version],
        versions: Sequence[Version],
        largest: float,
    ) -> None:
        self.current, self.versions, self._largest = current, versions, largest
        self.house = current[HOUSE]
        self._sums: dict[tuple[int, int], tuple[int, float, float]] = {}
        self.boards_of, self._faults = Counter[int](), Counter[int]()
        squares = untied = 0.0
        for each in totals:
            for one, other, sign in (each.one, each.other, 1), (each.other, each.one, -1):
                n, total, square = self._sums.get((one, other), (0, 0.0, 0.0))
                sums = n + each.boards, total + sign * each.total, square + each.squares
                self._sums[one, other] = sums
                self.boards_of[one] += each.boards
                self._faults[one] += each.faults if sign > 0 else each.other_faults
            squares, untied = squares + each.squares, untied + each.untied
        swing = math.sqrt(squares / untied) if untied else math.inf
        self.close = min(CLOSE_OF_FORFEIT * largest, CLOSE_OF_SWING * swing)
        """The largest gap that counts as close."""

    @property
    def boards(self) -> int:
        return self.boards_of.total() // 2

    def lead(self, one: Version, other: Version, chance: float = CHANCE) -> Lead:
        boards, total, squares = self._sums.get((one.id, other.id), (0, 0.0, 0.0))
        if not boards:
            return Lead()
        reach = reach_at_any_time(boards, squares - total**2 / boards, self._largest, chance)
        return Lead(boards, total / boards + 0.0, reach)

    def rating(self, version: Version) -> Lead:
        """The intervals of all the current versions hold together, and so then do the ranks."""
        if version.id == self.house.id:
            return Lead(self.boards_of[version.id], 0.0, 0.0) if self.boards else Lead()
        return self.lead(version, self.house, CHANCE / max(len(self.current) - 1, 1))

    def predecessor(self, version: Version) -> Version | None:
        """The earlier version that it took the place of."""
        own = self._by_entrant[version.entrant]
        earlier = [
            e for e in own if e.id < version.id and (e.state == GOOD or self.boards_of[e.id])
        ]
        # Going back to a version gives it a later turn.
        return max(earlier, key=lambda e: (e.turn * (e.turn <= version.turn), e.id), default=None)

    def outcome(self, gain: Lead) -> str | None:
        """What a gain shows, as the start of a sentence, or None if it shows nothing yet."""
        if gain.low > 0 or gain.high < 0:
            return "Beats" if gain.low > 0 else "Loses to"
        return "Close to" if max(gain.high, -gain.low) < self.close else None

    def name_of(self, version: Version) -> str:
        """An entrant's plain name for its current version, and for any other a numbered one."""
        current = self.current.get(version.entrant)
        return version.entrant if current and current.id == version.id else version.robot

    @cached_property
    def leaderboard(self) -> list[Ranking]:
        """One entrant is surely above another just where their intervals are apart."""
        ratings = {name: self.rating(version) for name, version in self.current.items()}
        rated = [each.mean for each in ratings.values() if each.reach < math.inf]
        rows = [
            Ranking(
                rank=1 + sum(mean > own.mean or own.reach == math.inf for mean in rated),
                robot=name,
                **own.figures("rating", "low", "high"),
                boards=self.boards_of[self.current[name].id],
                faults=self._faults[self.current[name].id],
                best_rank=1 + sum(each.low > own.high for each in ratings.values()),
                worst_rank=len(ratings) - sum(each.high < own.low for each in ratings.values()),
            )
            for name, own in ratings.items()
        ]
        return sorted(rows, key=lambda row: row.rank)

    def history(self, entrant: str) -> list[Row]:
        """Each version's rating, and its gain in play against the one before it."""
        rows = []
        for version in self._by_entrant.get(entrant, ()):
            row: Row = {"version": version.number, "state": version.state}
            row |= {"boards": self.boards_of[version.id], "faults": self._faults[version.id]}
            row |= {"submitted": version.submitted, "is_current": self.name_of(version) == entrant}
            row |= self.rating(version).figures("rating", "low", "high")
            before = self.predecessor(version)
            gain = self.lead(version, before) if before else Lead()
            row |= gain.figures("gain", "gain_low", "gain_high") | {"verdict": None}
            if before and before.entry == version.entry:
                row["verdict"] = f"Replaces version {before.number}, which cannot play as it did"
            elif before and row["boards"]:
                row["verdict"] = (
                    f"{self.outcome(gain) or 'Not yet told from'} version {before.number}"
                )
            rows.append(row)
        return rows

    def head_to_head(self, version: Version) -> list[Row]:
        """A version's margin over each that it has met, the longest match first."""
        rows = [
            {"opponent": self.name_of(other), "boards": lead.boards}
            | lead.figures("mean", "low", "high")
            for other in self.versions
            if (lead := self.lead(version, other)).boards
        ]
        return sorted(rows, key=lambda row: -row["boards"])

    @cached_property
    def _by_entrant(self) -> dict[str, list[Version]]:
        found: dict[str, list[Version]] = {}
        for version in self.versions:
            found.setdefault(version.entrant, []).append(version)
        return found
