"""The outcome of a match between two robots, and the sentence that states it."""

import math
from dataclasses import dataclass
from pathlib import Path

LEAST_UNTIED = 6
"""With fewer, even a clean sweep happens by chance more than one time in twenty."""


@dataclass(frozen=True, kw_only=True)
class MatchResult:
    """`mean` is the first robot's margin a board; `low` and `high` bound its 95% interval."""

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
    details: dict[str, tuple[float, float]]
    """Figures of the game's own, for each robot."""
    seed: str
    out: Path

    @property
    def winner(self) -> str | None:
        """The better robot, if the boards settle it."""
        if self.low is None or self.high is None or self.won + self.lost < LEAST_UNTIED:
            return None
        return self.robots[0] if self.low > 0 else self.robots[1] if self.high < 0 else None

    @property
    def verdict(self) -> str:
        first, second = self.robots
        if self.low is None or self.high is None:
            return f"One board does not settle it: {first} scored {self.mean:+g} {self.unit}."
        if self.tied == self.boards:
            return f"The boards do not settle it: {first} and {second} tied all {self.boards:,}."
        places = decimals(self.high - self.mean)
        mean, low, high = self.mean, self.low, self.high
        if mean < 0:
            first, second, mean, low, high = second, first, -mean, -high, -low
        margin = (
            f"{mean:.{places}f} {self.unit} a board (95%: {low:.{places}f} to {high:.{places}f})"
        )
        if self.winner:
            return f"{first} beats {second} by {margin}."
        few = f", but only {self.won + self.lost} boards differ" if low > 0 else ""
        return f"The boards do not settle it: {first} leads {second} by {margin}{few}."

    def __str__(self) -> str:
        return self.verdict


def decimals(reach: float) -> int:
    """Enough places to show an interval that reaches this far either way."""
    return min(6, max(2, 1 - math.floor(math.log10(reach)))) if 0 < reach < 0.05 else 2
