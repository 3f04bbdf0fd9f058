"""The outcome of a match between two robots, and the sentence that states it."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from trickwise.analysis.stats.supplied import supplied_text
from trickwise.core.text.words import counted
from trickwise.tournament.schedule import sprt
from trickwise.tournament.store.manifest import ISOLATED, NOT_NEEDED, PASSED

LEAST_UNTIED = 6
"""The untied boards needed for a verdict. With fewer, a clean sweep is too often chance."""
SURE_ENOUGH = 1.96 + 0.84
"""The true lead, in standard errors, that a test at the 5% level detects with 80% power."""


@dataclass(frozen=True, kw_only=True)
class SequentialTest:
    """A test of a true margin of `high` against `low`. It stops when `llr` passes a bound."""

    low: float
    high: float
    alpha: float
    beta: float
    llr: float
    lower_bound: float
    upper_bound: float
    passed: bool | None
    """Whether the test was passed, or None if the boards ran out first."""


@dataclass(frozen=True, kw_only=True)
class MatchResult:
    """A match. `mean` is the first robot's margin a board, within `low` and `high` at 95%."""

    robots: tuple[str, str]
    boards: int
    unit: str
    mean: float
    low: float | None
    high: float | None
    won: int
    tied: int
    lost: int
    faults: tuple[int, int]
    details: dict[str, tuple[float | None, float | None]]
    """Figures of the game's own, for each robot."""
    seed: str
    folder: Path
    sprt: SequentialTest | None = None
    clean_boards: int | None = None
    """The boards on which neither robot had a fault. The next three figures are for those alone."""
    clean_mean: float | None = None
    clean_low: float | None = None
    clean_high: float | None = None
    differed: int | None = None
    """The boards on which any move differed. The next three figures are for those alone."""
    differed_mean: float | None = None
    differed_low: float | None = None
    differed_high: float | None = None
    against: str | None = None
    """The third robot, if the margin is the difference between the two robots' margins over it."""
    against_faults: int = 0
    """The third robot's faults. Its forfeits count in the two robots' margins."""
    supplied: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each robot that lacks a method, by method, the built-in robot that answered for it."""
    audit: str | None = None
    """`passed`, `isolated`, `not possible` or `not needed`. None if there was no audit."""
    audits: dict[str, str] = field(default_factory=dict)
    """For each robot, one of those or, in place of `not possible`, the reason."""
    kept: float | None = None
    """The share of all deals that a filter kept."""
    identical: bool = False
    """Whether the two are the same code, files and parameters."""

    @property
    def winner(self) -> str | None:
        """The better robot, if the boards settle it."""
        if test := self.sprt:  # The test has its own error rates.
            if test.passed is None or not self.won + self.lost:
                return None
            if test.passed:
                return self.robots[0] if test.low >= 0 else None
            return self.robots[1] if test.high <= 0 else None
        if self.low is None or self.high is None or self.won + self.lost < LEAST_UNTIED:
            return None
        return self.robots[0] if self.low > 0 else self.robots[1] if self.high < 0 else None

    @property
    def passed(self) -> bool:
        """Whether the first robot passed the sequential test or, without one, is the winner."""
        return bool(self.sprt.passed) if self.sprt else self.winner == self.robots[0]

    @property
    def boards_needed(self) -> int | None:
        """If it is not settled, about how many boards in all would settle it at this rate."""
        untied = self.won + self.lost
        if self.high is None or not untied:
            return None
        if test := self.sprt:
            if test.passed is not None or not test.llr:
                return None
            bound = test.upper_bound if test.llr > 0 else test.lower_bound
            growth = max(bound / test.llr, sprt.LEAST_UNTIED / untied)
        elif self.winner or not self.mean:
            return None
        else:
            error = (self.high - self.mean) / 1.96
            growth = max((SURE_ENOUGH * error / self.mean) ** 2, LEAST_UNTIED / untied)
        step = 10 ** max(0, math.floor(math.log10(self.boards * growth)) - 1)
        return int(math.ceil(self.boards * growth / step) * step)

    @property
    def headline(self) -> str:
        """The first part of the verdict."""
        if not self.identical:
            return self._sequential_verdict(self.sprt) if self.sprt else self._plain_verdict()
        first, second = self.robots
        same = f"{first} and {second} are identical, and tied all {self.boards:,} boards."
        if not self.sprt or self.sprt.passed is None:
            return same
        if self.sprt.passed:
            return f"{same} {first} passes, since the test asks for no gain."
        return f"{same} {first} fails, since the test asks for a gain."

    @property
    def verdict(self) -> str:
        parts = [self.headline]
        if self.differed is not None:
            parts.append(self._differing_part(self.differed))
        if self.clean_boards not in (None, self.boards):
            parts.append(self._clean_part())
        if self.against_faults:
            faults = counted(self.against_faults, "fault")
            parts.append(f"{self.against}, their opponent, forfeited boards through {faults}.")
        if self.kept:
            overall = f"{self.mean * self.kept:+.{decimals(abs(self.mean) * self.kept)}f}"
            parts.append(
                f"The filter kept {100 * self.kept:.3g}% of deals. If the others tie, "
                f"{self.robots[0]}'s margin over all deals is {overall}."
            )
        parts += audit_notes(self.audits)
        if self.supplied:
            parts.append(supplied_text(self.supplied))
        return " ".join(parts)

    def _differing_part(self, differed: int) -> str:
        if differed in (0, self.boards):
            return f"They differed on {'every' if differed else 'no'} board."
        lead = self._lead(self.differed_mean, self.differed_low, self.differed_high)
        return f"They differed on {counted(differed, 'board')}, where {lead}."

    def _clean_part(self) -> str:
        if self.clean_mean is None or not self.clean_boards:
            return "Every board had a fault."
        lead = self._lead(self.clean_mean, self.clean_low, self.clean_high)
        return f"On the {counted(self.clean_boards, 'board')} without a fault, {lead}."

    def _lead(self, mean: float | None, low: float | None, high: float | None) -> str:
        if not mean:
            return "they are level"
        leader, sign = (self.robots[1], -1) if mean < 0 else (self.robots[0], 1)
        places, interval = 2, ""
        if low is not None and high is not None:
            places = decimals(high - mean)
            low, high = sorted((sign * low, sign * high))
            interval = f" (95%: {low:z.{places}f} to {high:z.{places}f})"
        return f"{leader} leads by {sign * mean:.{places}f}{interval}"

    @property
    def _a_board(self) -> str:
        return f"{self.unit} a board" + (f" against {self.against}" if self.against else "")

    def _sequential_verdict(self, test: SequentialTest) -> str:
        first, second = self.robots
        ratio = f"LLR {test.llr:+.2f}, bounds {test.lower_bound:+.2f} and {test.upper_bound:+.2f}"
        estimate = ""
        if self.low is not None and self.high is not None:
            places = decimals(self.high - self.mean)
            interval = f"95%: {self.low:.{places}f} to {self.high:.{places}f}"
            estimate = f" Its lead so far is {self.mean:.{places}f} ({interval})."
        if test.passed is None:
            claim = f"The boards do not settle whether {first}'s margin over {second} is"
            claim += f" {test.low:g} or {test.high:g} {self._a_board} ({ratio})."
            untied = self.won + self.lost
            if untied < sprt.LEAST_UNTIED and not test.lower_bound < test.llr < test.upper_bound:
                claim += (
                    f" The test waits for {sprt.LEAST_UNTIED} boards that are not tied, "
                    f"and has {untied}."
                )
            return claim + estimate
        claim = f"passes: its margin over {second} is above {test.low:g}"
        if not test.passed:
            claim = f"fails: its margin over {second} is below {test.high:g}"
        return f"{first} {claim} {self._a_board} ({ratio}).{estimate}"

    def _plain_verdict(self) -> str:
        first, second = self.robots
        if self.low is None or self.high is None:
            return f"One board does not settle it: {first} scored {self.mean:+g} {self.unit}."
        if self.tied == self.boards:
            return f"The boards do not settle it: {first} and {second} tied all {self.boards:,}."
        places = decimals(self.high - self.mean)
        mean, low, high = self.mean, self.low, self.high
        if mean < 0:
            first, second, mean, low, high = second, first, -mean, -high, -low
        margin = f"{mean:.{places}f} {self._a_board} (95%: {low:.{places}f} to {high:.{places}f})"
        if self.winner:
            return f"{first} beats {second} by {margin}."
        few = f", but only {self.won + self.lost} boards swung" if low > 0 else ""
        return f"The boards do not settle it: {first} leads {second} by {margin}{few}."

    @property
    def results(self) -> Any:
        """The match's folder, newly opened as `Results`."""
        return resolve_name("trickwise:Results")(self.folder)

    def sql(self, query: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        with self.results as results:
            return list(results.sql(query, parameters))

    def why(self, *, by: str | None = None, cause: str | None = None, swings: int = 10) -> Any:
        """As `Results.why`, for the first robot against the one that it met."""
        with self.results as results:
            pair = self.robots[0], self.against or self.robots[1]
            return results.why(*pair, by=by, cause=cause, swings=swings)

    def _repr_html_(self) -> str:
        return str(resolve_name("trickwise.analysis.report.notebook:of_match")(self))

    def __str__(self) -> str:
        return self.verdict


def decimals(reach: float) -> int:
    """Enough decimal places to show an interval whose half-width is `reach`."""
    return min(6, max(2, 1 - math.floor(math.log10(reach)))) if 0 < reach < 0.05 else 2


def overall_audit(audits: Collection[str]) -> str:
    """The outcome for a match: the worst of its robots'."""
    if {*audits} - {ISOLATED, PASSED, NOT_NEEDED}:
        return "not possible"
    return next(each for each in (ISOLATED, PASSED, NOT_NEEDED) if each in audits)


def audit_notes(audits: Mapping[str, str]) -> list[str]:
    return [
        f"{name} played isolated, since it moved otherwise when shown one seat alone."
        if outcome == ISOLATED
        else f"{name} could not be audited: {outcome}."
        for name, outcome in audits.items()
        if outcome not in (PASSED, NOT_NEEDED)
    ]
