"""Chooses the matches that most reduce the doubt about a ladder's order.

Every board is taken to have the same variance, so that the ratings' covariance C follows from who
has met whom. The doubt is a sum over pairs of entrants, of the variance of their gap, weighted by
how nearly the gap is zero. A match with v = +1 and -1 at its two robots lowers C by a multiple of
C v vᵀ C, and the one that removes most doubt for each second is taken first.
"""

from typing import NamedTuple

import numpy as np

from trickwise.analysis.stats.ratings import Floats, Pairs

SURE = 3.0
"""A gap of this many standard errors settles which of two robots is ahead."""
LEVEL = 0.01
"""Two robots count as level once their gap's standard error is this share of one board's."""
LEAST_BOARDS = 200
"""A robot with fewer boards counts as unplaced, however large its gaps to the others."""
FIRST_BOARDS, GROWTH, MOST_BOARDS = 10, 4, 5000


class Match(NamedTuple):
    one: int
    other: int
    boards: int


def choose_matches(
    pairs: Pairs,
    active: list[int],
    house: int,
    seconds: Floats,
    count: int,
    budget: float,
    *,
    eager: bool = False,
) -> list[Match]:
    """Up to `count` matches of `budget` seconds each, or none if the order is settled.

    `seconds` is what each robot takes for a board. New robots come first, and meet the `house`.
    If `eager`, the order never counts as settled.
    """
    played = pairs.by_robot(pairs.boards)
    if new := [robot for robot in active if not played[robot] and robot != house]:
        return [Match(robot, house, FIRST_BOARDS) for robot in new[:count]]
    if len(active) < 2:
        return []
    ratings, covariance = _estimate(pairs, active, house)
    gaps = np.abs(ratings[:, None] - ratings)
    pace = np.add.outer(seconds[active], seconds[active])
    fewest = np.minimum.outer(played[active], played[active])
    boards = np.minimum(budget / pace, GROWTH * fewest).clip(2, MOST_BOARDS).astype(int)
    matches: list[Match] = []
    is_free = ~np.eye(len(active), dtype=bool)
    while len(matches) < count:
        variances = _of_gaps(covariance).clip(1e-30)
        errors = gaps / np.sqrt(variances)
        doubts = np.exp(-(errors**2) / 2) / np.sqrt(variances)
        doubts[(errors > SURE) | (variances < LEVEL**2)] = 0
        doubts += is_free * (fewest < LEAST_BOARDS) / np.sqrt(variances) / SURE**2
        if eager and not doubts.any():
            doubts = is_free / (1 + errors) / variances
        removed = _of_gaps(covariance @ (np.diag(doubts.sum(axis=1)) - doubts) @ covariance)
        worth = is_free * removed / (1 / boards + variances) / (boards * pace)
        one, other = np.unravel_index(worth.argmax(), worth.shape)
        if not (doubts.any() and is_free.any()):
            break
        matches.append(Match(active[one], active[other], int(boards[one, other])))
        is_free[one, other] = is_free[other, one] = False
        change = covariance[one] - covariance[other]
        covariance -= np.outer(change, change) / (1 / boards[one, other] + variances[one, other])
    return matches


def _estimate(pairs: Pairs, active: list[int], house: int) -> tuple[Floats, Floats]:
    """The active robots' ratings and their covariance, in units of a board's deviation."""
    laplacian = pairs.laplacian(pairs.boards) + 1e-6 * np.eye(pairs.size)
    laplacian[house, house] += 1
    columns = np.asarray(np.linalg.solve(laplacian, np.eye(pairs.size)[:, active]), float)
    variance = pairs.squares.sum() / max(pairs.boards.sum() - len(pairs.boards), 1)
    ratings = pairs.by_robot(pairs.boards * pairs.means, -1) @ columns
    return ratings / max(variance, 1e-12) ** 0.5, columns[active]


def _of_gaps(matrix: Floats) -> Floats:
    """For each two robots, vᵀ M v."""
    return np.add.outer(matrix.diagonal(), matrix.diagonal()) - 2 * matrix
