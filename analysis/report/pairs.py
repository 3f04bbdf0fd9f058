"""The pairings that the report examines."""

from trickwise.analysis.dataset.dataset import Dataset
from trickwise.analysis.db.statements import quoted
from trickwise.analysis.matches.causes import MatchAnalysis, analyse_matches
from trickwise.analysis.matches.head_to_head import matches_where
from trickwise.analysis.report.overview import Overview
from trickwise.analysis.stats.verdict import MatchResult

MAX_PAIRS = 28
"""The most pairings that a report examines: those of a round robin of eight."""
MAX_SWINGS = 10
ALL_SWINGS = 100
"""The most swings in a report, shared among the pairings."""


def chosen_pairs(dataset: Dataset, whole: Overview) -> list[MatchAnalysis]:
    found = [whole.match] if whole.match else _foremost(dataset, whole)
    return analyse_matches(dataset, found, min(MAX_SWINGS, ALL_SWINGS // max(len(found), 1)))


def _foremost(dataset: Dataset, whole: Overview) -> list[MatchResult]:
    """The latest knockouts, then the longest that were not all tied, the leaders' first."""
    ranks = {row.robot: at for at, row in enumerate(whole.leaderboard)}
    if not ranks:
        return matches_where(
            dataset, f"robot < opponent ORDER BY boards DESC, 1, 2 LIMIT {MAX_PAIRS}"
        )
    lateness = {frozenset(row["robots"]): at for at, row in enumerate(whole.knockouts, 1)}

    def rank(name: str) -> int:
        return ranks.get(name, len(ranks))

    def order(match: MatchResult) -> tuple[object, ...]:
        late = lateness.get(frozenset(match.robots), 0)
        places = [rank(name) for name in match.robots]
        return -late, match.tied == match.boards, -match.boards, places[::-1], match.robots

    found = matches_where(dataset, f"robot IN ({', '.join(map(quoted, ranks))})")
    ahead = [each for each in found if rank(each.robots[0]) < rank(each.robots[1])]
    return sorted(ahead, key=order)[:MAX_PAIRS]
