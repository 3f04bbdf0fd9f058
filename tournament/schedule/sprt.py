"""The generalised sequential probability ratio test, as chess's fishtest uses it.

With n boards of mean x and variance s², the log-likelihood ratio of a true margin of `high` to one
of `low` is about n (high - low) (2x - low - high) / 2s². The test stops at Wald's bounds.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trickwise.core.game import game_named
from trickwise.tournament.store.manifest import Manifest, Sprt

LEAST_UNTIED = 100
"""The untied boards needed to estimate the variance. Versions of one robot tie most boards."""
IDENTICAL_BOARDS = 20
"""Identical robots play so many, to show that they run and that they tie."""


def largest_margin(manifest: Manifest) -> float:
    """The most by which a board can favour one of a test's two robots."""
    forfeit = game_named(manifest.game).rulebook(manifest.settings.rules).forfeit
    return forfeit * len(manifest.pairings)


def bounds(test: Sprt) -> tuple[float, float]:
    return math.log(test.beta / (1 - test.alpha)), math.log((1 - test.beta) / test.alpha)


def evidence(
    test: Sprt,
    most: float,
    boards: ArrayLike,
    total: ArrayLike,
    squares: ArrayLike,
    untied: ArrayLike,
    *,
    is_identical: bool = False,
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The ratio's logarithm, and whether it ends the test. `most` is a board's largest margin."""
    n, untied = np.asarray(boards, float), np.asarray(untied)
    mean = np.asarray(total) / n
    variance = np.maximum(np.asarray(squares) / n - mean**2, 1e-9 * (test.high - test.low) ** 2)
    ratio = n * (test.high - test.low) * (2 * mean - test.low - test.high) / (2 * variance)
    # A mean margin of m needs at least m / most of the boards to be untied. So a run of ties
    # rules out the bound further from zero (`high`, if equally far), whatever the variance.
    far = test.high if test.high >= -test.low else test.low
    needed = min(abs(far) / most, 0.5)
    rate = np.minimum(untied / n, needed)
    surprise = n * (1 - rate) * (np.log1p(-rate) - math.log1p(-needed))
    surprise += n * rate * np.log(np.maximum(rate, 1e-300) / needed)
    from_ties = -np.copysign(surprise, far)
    lower, upper = bounds(test)
    # Evidence from ties must pass twice the bounds, so that it barely adds to the error rates.
    by_ties = (untied < LEAST_UNTIED) & ((from_ties <= 2 * lower) | (from_ties >= 2 * upper))
    if is_identical:  # The true margin is then zero, which settles it as endless ties would.
        is_known = (untied == 0) & (n >= IDENTICAL_BOARDS)
        from_ties = np.where(is_known, lower if far > 0 else upper, from_ties)
        by_ties |= is_known
    by_margins = (untied >= LEAST_UNTIED) & ((ratio <= lower) | (ratio >= upper))
    return np.where(by_ties | (untied == 0), from_ties, ratio), by_ties | by_margins


@dataclass
class SprtState:
    """A sequential test in progress, which is fed margins in board order."""

    test: Sprt
    most: float
    boards: int = 0
    total: float = 0
    squares: float = 0
    untied: int = 0
    ratio: float = 0
    is_decided: bool = False
    is_identical: bool = False

    def feed(self, margins: ArrayLike) -> None:
        """Take margins up to the one that decides the test, if one does."""
        values = np.asarray(margins, float)
        boards = self.boards + np.arange(1, len(values) + 1)
        # Margins are multiples of a 64th, so these sums do not depend on how they are cut up.
        total, squares = self.total + values.cumsum(), self.squares + (values**2).cumsum()
        untied = self.untied + (values != 0).cumsum()
        sums = boards, total, squares, untied
        ratio, ends = evidence(self.test, self.most, *sums, is_identical=self.is_identical)
        at = int(ends.argmax()) if ends.any() else -1
        self.boards, self.untied = int(boards[at]), int(untied[at])
        self.total, self.squares = float(total[at]), float(squares[at])
        self.ratio, self.is_decided = float(ratio[at]), bool(ends[at])

    def __str__(self) -> str:
        lower, upper = bounds(self.test)
        lead = self.total / max(self.boards, 1)
        return f"lead {lead:+.3g}, LLR {self.ratio:+.2f} ({lower:+.2f}, {upper:+.2f})"
