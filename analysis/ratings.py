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

from trickwise.analysis.database import Connection
from trickwise.core.errors import UsageError

WINDOW_ROWS = 2_000_000
"""Margins held in memory at once."""

MAX_RATED = 2000
MAX_CELLS = 10_000_000
"""Robots times pairings. Only imported files come near these two limits."""

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Standing:
    """A row of the leaderboard. A robot without boards has no rating, and with one no interval."""

    rank: int
    robot: str
    rating: float | None
    low: float | None
    high: float | None
    boards: int
    faults: int


@dataclass(frozen=True)
class _Pairs:
    names: list[tuple[str, str]]
    signs: Floats
    """By pairing and robot: 1 for the first robot, -1 for the second."""
    boards: Floats
    means: Floats
    squares: Floats
    """Of the margins' distances from their mean."""
    last_board: int


def standings(connection: Connection, robots: Sequence[str]) -> list[Standing]:
    if not robots:
        return []
    pairs = _pairs(connection, robots)
    laplacian = pairs.signs.T @ (pairs.boards[:, None] * pairs.signs)
    inverse = np.linalg.pinv(laplacian, 1e-12, hermitian=True)
    ratings = inverse @ pairs.signs.T @ (pairs.boards * pairs.means)
    ratings = np.round(ratings, 12) + 0.0  # So that equals tie, and zero has no sign.
    scatter, deals = _scatter(connection, pairs)
    [(t95,)] = connection.execute(f"SELECT stored.t95({deals - 1})").fetchall()
    variances = np.diag(inverse @ scatter @ inverse) * deals / max(deals - 1, 1)
    reaches = (t95 or 0) * np.sqrt(np.maximum(variances, 0))

    boards = np.abs(pairs.signs).T @ pairs.boards
    faults = dict(
        connection.execute("SELECT robot, count(*) FROM faults GROUP BY robot").fetchall()
    )
    rated = ratings[boards > 0]
    rows = []
    for robot, rating, reach, played in zip(robots, ratings, reaches, boards, strict=True):
        has_interval = t95 and played > 1
        rows.append(
            Standing(
                rank=1 + int((rated > rating).sum() if played else len(rated)),
                robot=robot,
                rating=float(rating) if played else None,
                low=float(rating - reach) if has_interval else None,
                high=float(rating + reach) if has_interval else None,
                boards=int(played),
                faults=faults.get(robot, 0),
            )
        )
    return sorted(rows, key=lambda row: row.rank)


def _pairs(connection: Connection, robots: Sequence[str]) -> _Pairs:
    rows = connection.execute("""
        SELECT robot, opponent, count(*), avg(margin), var_pop(margin) * count(*), max(board)
        FROM stored.margins GROUP BY robot, opponent ORDER BY robot, opponent
    """).fetchall()
    if len(robots) > MAX_RATED or len(rows) * len(robots) > MAX_CELLS:
        raise UsageError(
            f"{len(robots):,} sides in {len(rows):,} pairings are too many to rate together: "
            "query the views swings and head_to_head instead"
        )
    signs = np.zeros((len(rows), len(robots)))
    for at, row in enumerate(rows):
        signs[at, robots.index(row[0])], signs[at, robots.index(row[1])] = 1, -1
    boards, means, squares = (np.array([row[at] for row in rows], float) for at in (2, 3, 4))
    last_board = max((row[5] for row in rows), default=0)
    return _Pairs([row[:2] for row in rows], signs, boards, means, squares, last_board)


def _scatter(connection: Connection, pairs: _Pairs) -> tuple[Floats, int]:
    """Σ g gᵀ, and the number of deals."""
    if len(pairs.names) <= 1:  # No deal is shared, so the totals are enough.
        return pairs.signs.T @ (pairs.squares[:, None] * pairs.signs), int(pairs.boards.sum())
    count = len(pairs.names)
    scatter, deals = np.zeros((pairs.signs.shape[1],) * 2), 0
    window = max(1, WINDOW_ROWS // count)
    numbered = {"robots": [a for a, _ in pairs.names], "opponents": [b for _, b in pairs.names]}
    firsts: Sequence[int] = range(1, pairs.last_board + 1, window)
    if pairs.last_board > pairs.boards.sum():  # Imported boards' numbers may have long gaps.
        query = f"SELECT DISTINCT board - (board - 1) % {window} FROM stored.margins ORDER BY 1"
        firsts = [first for (first,) in connection.execute(query).fetchall()]
    for first in firsts:
        found = connection.execute(
            f"""
            SELECT board, pairing::INTEGER AS pairing, margin
            FROM stored.rows JOIN (
                SELECT unnest($robots) AS robot, unnest($opponents) AS opponent,
                    unnest(range({count})) AS pairing
            ) USING (robot, opponent)
            WHERE margin IS NOT NULL AND board BETWEEN {first} AND {first + window - 1}
            """,
            numbered,
        ).fetchnumpy()
        deal, pairing = np.asarray(found["board"]) - first, np.asarray(found["pairing"])
        residuals = np.zeros((min(window, pairs.last_board - first + 1), count))
        np.add.at(residuals, (deal, pairing), np.asarray(found["margin"]) - pairs.means[pairing])
        by_robot = residuals @ pairs.signs
        scatter += by_robot.T @ by_robot
        deals += int(np.count_nonzero(np.bincount(deal)))
    return scatter, deals
