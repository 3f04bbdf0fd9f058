"""The pairings that the report examines."""

from trickwise.analysis.archive import Archive
from trickwise.analysis.matches import matches_where
from trickwise.analysis.reasons import Pair, examine
from trickwise.analysis.report.overview import Overview
from trickwise.analysis.statements import quoted
from trickwise.analysis.verdict import MatchResult

MAX_PAIRS = 28
"""A round robin of eight."""
MAX_SWINGS = 10
ALL_SWINGS = 100
"""Shared among the pairings."""


def chosen_pairs(archive: Archive, whole: Overview) -> list[Pair]:
    found = [whole.match] if whole.match else _foremost(archive, whole)
    return examine(archive, found, min(MAX_SWINGS, ALL_SWINGS // max(len(found), 1)))


def _foremost(archive: Archive, whole: Overview) -> list[MatchResult]:
    """The latest knockouts, then the longest that were not all tied, the leaders' first."""
    ranks = {row.robot: at for at, row in enumerate(whole.leaderboard)}
    if not ranks:
        return matches_where(
            archive, f"robot < opponent ORDER BY boards DESC, 1, 2 LIMIT {MAX_PAIRS}"
        )
    lateness = {frozenset(row["robots"]): at for at, row in enumerate(whole.knockouts, 1)}

    def rank(name: str) -> int:
        return ranks.get(name, len(ranks))

    def order(match: MatchResult) -> tuple[object, ...]:
        late = lateness.get(frozenset(match.robots), 0)
        places = [rank(name) for name in match.robots]
        return -late, match.tied == match.boards, -match.boards, places[::-1], match.robots

    found = matches_where(archive, f"robot IN ({', '.join(map(quoted, ranks))})")
    ahead = [each for each in found if rank(each.robots[0]) < rank(each.robots[1])]
    return sorted(ahead, key=order)[:MAX_PAIRS]
