"""Ratings, with intervals that allow for pairings sharing their deals, and for those not played.

A rating is the mean margin against the whole field, oneself included. With L the Laplacian of the
pairings and s the sum of each robot's mean margins, that is L⁺s in a round robin. Elsewhere L⁺s
fills in each missing margin as a difference of ratings. A deal adds a vector g to s; its spread
over deals gives the covariance L⁺ (Σ g gᵀ) L⁺, where g is taken about each pairing's mean.

Margins do not add up, so each strays from that difference, with some variance v. Not knowing the
missing ones then adds v (L⁺ - K⁺) to the covariance, where K is the L of a round robin.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from trickwise.analysis.stats.student_t import t95
from trickwise.analysis.stats.verdict import LEAST_UNTIED
from trickwise.core.errors import UsageError

WINDOW_ROWS = 2_000_000
"""The most margins held in memory at once."""

STRAYING = 0.3
"""The least that margins are taken to stray, as a share of their own size."""

MAX_RATED = 2000
MAX_CELLS = 10_000_000
"""The limit on robots times pairings. Only imported files come near these two limits."""

Floats = NDArray[np.float64]
PairTotals = tuple[str, str, int, float, float, int, int]
"""Robot, opponent, then `boards`, `means`, `squares` and `untied` as in `Pairs`, and last board."""


class MarginReader(Protocol):
    """Gives the margins of runs of boards. database/margins.py explains the methods."""

    def windows(self, size: int, last_board: int) -> Iterable[int]: ...

    def between(self, first: int, last: int) -> Iterator[Sequence[Any]]: ...


@dataclass(frozen=True)
class Ranking:
    """A row of the leaderboard. A robot without boards has no rating, and with one no interval."""

    rank: int
    robot: str
    rating: float | None
    low: float | None
    high: float | None
    boards: int
    faults: int
    best_rank: int
    worst_rank: int
    """The boards do not rule out any rank from `best_rank` to this."""


@dataclass(frozen=True)
class Pairs:
    """The pairings of `size` robots. Each array has an entry for each pairing."""

    size: int
    one: NDArray[np.intp]
    other: NDArray[np.intp]
    boards: Floats
    means: Floats
    """The margin of `one` over `other`."""
    squares: Floats
    """The sum of the squared distances of the margins from their mean."""
    untied: Floats

    def laplacian(self, weights: Floats) -> Floats:
        links = np.zeros((self.size, self.size))
        np.add.at(links, (self.one, self.other), weights)
        links += links.T
        return np.asarray(np.diag(links.sum(axis=1)) - links, float)

    def linked(self) -> NDArray[np.bool_]:
        """A matrix that says, for each two robots, whether a chain of matches links them."""
        one, other = self.one[self.boards > 0], self.other[self.boards > 0]
        groups = np.arange(self.size)
        while (groups[one] != groups[other]).any():
            np.minimum.at(groups, one, groups[other])
            np.minimum.at(groups, other, groups[one])
        return np.equal.outer(groups, groups)

    def by_robot(self, values: Floats, sign: int = 1) -> Floats:
        """Each robot's sum of the values. Those where it is `other` are multiplied by `sign`."""
        own, other = (np.bincount(side, values, self.size) for side in (self.one, self.other))
        return np.asarray(own + sign * other, float)


@dataclass(frozen=True)
class Fit:
    """The ratings and their covariance. `freedom` is the degrees of freedom."""

    ratings: Floats
    covariance: Floats
    linked: NDArray[np.bool_]
    boards: Floats
    untied: Floats
    freedom: int


def rate(
    robots: Sequence[str],
    faults: Mapping[str, int],
    totals: Sequence[PairTotals],
    margins: MarginReader,
    *,
    by_boards: bool = False,
) -> list[Ranking]:
    """`by_boards` is for people's records, whose many meetings are too short to count alike."""
    if not robots:
        return []
    pairs = _pairs(totals, robots)
    weights = pairs.boards if by_boards else np.ones_like(pairs.boards)
    last_board = max((row[6] for row in totals), default=0)
    scatter, deals = _scatter(pairs, weights / pairs.boards, last_board, margins)
    linked = pairs.linked()
    # L is singular only in each linked group's mean. Filling that in is far quicker than `pinv`.
    sizes, scale = linked.sum(axis=1), pairs.by_robot(weights).max(initial=1)
    means = linked / sizes
    inverse = np.linalg.inv(pairs.laplacian(weights) + scale * means) - means / scale
    ratings = inverse @ pairs.by_robot(weights * pairs.means, -1)
    covariance = inverse @ scatter @ inverse * deals / max(deals - 1, 1)
    if not by_boards and len(pairs.one) < (sizes - 1).sum() / 2:
        unknown = inverse - (np.eye(pairs.size) - means) / sizes
        covariance += _straying(pairs, ratings, round((1 / sizes).sum())) * unknown
    fit = Fit(
        ratings=np.round(ratings, 12) + 0.0,  # So that equals tie, and zero has no sign.
        covariance=covariance,
        linked=linked,
        boards=pairs.by_robot(pairs.boards),
        untied=pairs.by_robot(pairs.untied),
        freedom=deals - 1,
    )
    return rankings(robots, fit, faults)


def _straying(pairs: Pairs, ratings: Floats, groups: int) -> float:
    """The variance v. Only a ring of pairings shows it, so it has a floor."""
    residuals = pairs.means - (ratings[pairs.one] - ratings[pairs.other])
    rings = len(pairs.one) - pairs.size + groups
    seen = (residuals**2).sum() / rings if rings > 0 else 0
    return float(max(seen, STRAYING**2 * (pairs.means**2).mean()))


def rankings(robots: Sequence[str], fit: Fit, faults: Mapping[str, int]) -> list[Ranking]:
    ratings, boards = fit.ratings, fit.boards
    errors = np.sqrt(np.maximum(np.diag(fit.covariance), 0))
    # Rounded as the ratings are, so that the order of the robots changes no digit.
    reaches = np.round((t95(fit.freedom) or 0) * errors, 12)
    is_known = (fit.untied >= LEAST_UNTIED) & (boards > 0)
    comparable = fit.linked & is_known & is_known[:, None]
    beats = _surely_better(ratings, fit.covariance, comparable, fit.freedom)
    rated = ratings[boards > 0]
    rows = []
    for at, robot in enumerate(robots):
        rating, reach, played = ratings[at], reaches[at], boards[at]
        has_interval = fit.freedom > 0 and played > 1
        rows.append(
            Ranking(
                rank=1 + int((rated > rating).sum() if played else len(rated)),
                robot=robot,
                rating=float(rating) if played else None,
                low=float(rating - reach) if has_interval else None,
                high=float(rating + reach) if has_interval else None,
                boards=int(played),
                faults=faults.get(robot, 0),
                best_rank=1 + int(beats[:, at].sum()),
                worst_rank=len(robots) - int(beats[at].sum()),
            )
        )
    return sorted(rows, key=lambda row: row.rank)


def _surely_better(
    ratings: Floats, covariance: Floats, comparable: NDArray[np.bool_], freedom: int
) -> NDArray[np.bool_]:
    """Whether each robot surely beats each rival. Holm's method holds any false claim to 5%."""
    from scipy.special import stdtr  # A match needs no ratings, and SciPy is slow to import.

    leads = ratings[:, None] - ratings
    variances = np.diag(covariance)[:, None] + np.diag(covariance) - 2 * covariance
    ahead = comparable & (leads > 0)
    chances = 2 * stdtr(max(freedom, 1), -leads[ahead] / np.sqrt(variances[ahead].clip(1e-30)))
    tests, ordered = len(ratings) * (len(ratings) - 1) // 2, np.sort(chances)
    holding = np.minimum.accumulate(ordered <= 0.05 / (tests - np.arange(len(ordered))))
    beats = np.zeros_like(ahead)
    beats[ahead] = chances <= ordered[holding].max(initial=-1)
    return beats


def _pairs(rows: Sequence[PairTotals], robots: Sequence[str]) -> Pairs:
    if len(robots) > MAX_RATED or len(rows) * len(robots) > MAX_CELLS:
        raise UsageError(
            f"{len(robots):,} sides in {len(rows):,} pairings are too many to rate together: "
            "query the views swings and head_to_head instead"
        )
    figures = [(*map(robots.index, row[:2]), *row[2:6]) for row in rows]
    one, other, *rest = np.array(figures, float).reshape(-1, 6).T
    return Pairs(len(robots), one.astype(np.intp), other.astype(np.intp), *rest)


def _scatter(
    pairs: Pairs, weights: Floats, last_board: int, margins: MarginReader
) -> tuple[Floats, int]:
    """The sum Σ g gᵀ and the number of deals. `weights` is that of each pairing's boards."""
    if len(pairs.one) <= 1:
        return pairs.laplacian(pairs.squares * weights**2), int(pairs.boards.sum())
    size = pairs.size
    window = max(1, min(WINDOW_ROWS // len(pairs.one), MAX_CELLS // size, last_board))
    means = np.zeros((size, size))
    means[pairs.one, pairs.other] = pairs.means
    means -= means.T
    shares = np.zeros((size, size))
    shares[pairs.one, pairs.other] = shares[pairs.other, pairs.one] = weights
    scatter, deals = np.zeros((size, size)), 0
    for first in margins.windows(window, last_board):
        by_robot, is_played = np.zeros((size, window)), np.zeros(window, bool)
        for deal, one, other, margin in margins.between(first, min(first + window - 1, last_board)):
            is_played[deal] = True
            residuals = (margin - means[one, other]) * shares[one, other]
            if isinstance(deal, slice):
                by_robot[one, deal] += residuals
                by_robot[other, deal] -= residuals
            else:
                np.add.at(by_robot, (one, deal), residuals)
                np.subtract.at(by_robot, (other, deal), residuals)
        scatter += by_robot @ by_robot.T
        deals += int(is_played.sum())
    return scatter, deals
