"""Ratings by least squares, with intervals that allow for pairings sharing their deals.

A margin is modelled as one rating minus the other, and ratings sum to zero. With L the Laplacian
of the pairings, weighted by boards, and s each robot's total margin, the ratings are L⁺s. A deal
adds a vector g to s; its spread over deals gives the covariance L⁺ (Σ g gᵀ) L⁺, where g is taken
about each pairing's own mean.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from trickwise.analysis.db.statements import Connection
from trickwise.analysis.stats.margins import Margins
from trickwise.analysis.stats.verdict import LEAST_UNTIED
from trickwise.core.errors import UsageError

WINDOW_ROWS = 2_000_000
"""The most margins held in memory at once."""

MAX_RATED = 2000
MAX_CELLS = 10_000_000
"""The limit on robots times pairings. Only imported files come near these two limits."""

Floats = NDArray[np.float64]
PairTotals = tuple[str, str, int, float, float, int, int]
"""A pairing's two robots, and then its figures in the order of `_Pairs`."""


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
class _Pairs:
    names: list[tuple[str, str]]
    signs: Floats
    """By pairing and robot: 1 for the first robot, -1 for the second."""
    boards: Floats
    means: Floats
    squares: Floats
    """The sum of the squared distances of the margins from their mean."""
    untied: Floats
    last_board: int


def pair_totals(connection: Connection) -> list[PairTotals]:
    """The figures of each pairing. This reads every stored margin."""
    return connection.execute("""
        SELECT robot, opponent, boards, total / boards, squares - total * total / boards,
            won + lost, last_board
        FROM stored.pairs ORDER BY robot, opponent
    """).fetchall()


def rate(
    connection: Connection, robots: Sequence[str], totals: Sequence[PairTotals], margins: Margins
) -> list[Ranking]:
    if not robots:
        return []
    pairs = _pairs(totals, robots)
    laplacian = pairs.signs.T @ (pairs.boards[:, None] * pairs.signs)
    inverse = np.linalg.pinv(laplacian, 1e-12, hermitian=True)
    ratings = inverse @ pairs.signs.T @ (pairs.boards * pairs.means)
    ratings = np.round(ratings, 12) + 0.0  # So that equals tie, and zero has no sign.
    scatter, deals = _scatter(pairs, robots, margins)
    [(t95,)] = connection.execute(f"SELECT stored.t95({deals - 1})").fetchall()
    covariance = inverse @ scatter @ inverse * deals / max(deals - 1, 1)
    reaches = (t95 or 0) * np.sqrt(np.maximum(np.diag(covariance), 0))
    # L⁺L has a zero for two robots that no chain of matches links.
    is_known = np.abs(pairs.signs).T @ pairs.untied >= LEAST_UNTIED
    comparable = (np.abs(inverse @ laplacian) > 1e-6) & is_known & is_known[:, None]
    beats = _surely_better(ratings, covariance, comparable, deals - 1)

    boards = np.abs(pairs.signs).T @ pairs.boards
    faults = dict(
        connection.execute("SELECT robot, count(*) FROM faults GROUP BY robot").fetchall()
    )
    rated = ratings[boards > 0]
    rows = []
    for at, robot in enumerate(robots):
        rating, reach, played = ratings[at], reaches[at], boards[at]
        has_interval = t95 and played > 1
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


def _pairs(rows: Sequence[PairTotals], robots: Sequence[str]) -> _Pairs:
    if len(robots) > MAX_RATED or len(rows) * len(robots) > MAX_CELLS:
        raise UsageError(
            f"{len(robots):,} sides in {len(rows):,} pairings are too many to rate together: "
            "query the views swings and head_to_head instead"
        )
    signs = np.zeros((len(rows), len(robots)))
    for at, row in enumerate(rows):
        signs[at, robots.index(row[0])], signs[at, robots.index(row[1])] = 1, -1
    boards, means, squares, untied = (np.array([r[at] for r in rows], float) for at in range(2, 6))
    last_board = max((row[6] for row in rows), default=0)
    return _Pairs([row[:2] for row in rows], signs, boards, means, squares, untied, last_board)


def _scatter(pairs: _Pairs, robots: Sequence[str], margins: Margins) -> tuple[Floats, int]:
    """The sum Σ g gᵀ that this module's docstring explains, and the number of deals."""
    if len(pairs.names) <= 1:  # No deal is shared, so the totals are enough.
        return pairs.signs.T @ (pairs.squares[:, None] * pairs.signs), int(pairs.boards.sum())
    size = len(robots)
    window = max(1, min(WINDOW_ROWS // len(pairs.names), MAX_CELLS // size, pairs.last_board))
    means = np.zeros((size, size))
    means[pairs.signs.argmax(axis=1), pairs.signs.argmin(axis=1)] = pairs.means
    means -= means.T
    scatter, deals = np.zeros((size, size)), 0
    for first in margins.windows(window, pairs.last_board):
        by_robot, is_played = np.zeros((size, window)), np.zeros(window, bool)
        for deal, one, other, margin in margins.between(
            first, min(first + window - 1, pairs.last_board)
        ):
            residuals, is_played[deal] = margin - means[one, other], True
            if isinstance(deal, slice):
                by_robot[one, deal] += residuals
                by_robot[other, deal] -= residuals
            else:
                np.add.at(by_robot, (one, deal), residuals)
                np.subtract.at(by_robot, (other, deal), residuals)
        scatter += by_robot @ by_robot.T
        deals += int(is_played.sum())
    return scatter, deals
