"""The pairings that the report examines."""

from typing import NamedTuple

from trickwise.analysis.database.dataset import Dataset, Row
from trickwise.analysis.database.statements import quoted
from trickwise.analysis.matches.causes import MatchAnalysis, analyse_matches, one_of
from trickwise.analysis.matches.head_to_head import match_between, matches_where
from trickwise.analysis.report.faults import first_forfeits
from trickwise.analysis.report.overview import Overview
from trickwise.analysis.stats.verdict import MatchResult

MAX_PAIRS = 28
"""The most pairings that a report examines: those of a round robin of eight."""
MAX_OPPONENTS = 100
"""The most in a report on one robot."""
MAX_SWINGS = 10
"""The most gains in a pairing, and the most losses."""
ALL_SWINGS = 100
"""The gains in a report, and the losses, shared among the pairings."""


class Pair(NamedTuple):
    sides: list[MatchAnalysis]
    """The match from one robot's side and, unless the report is that robot's, from the other's."""
    forfeits: list[Row]

    @property
    def robots(self) -> tuple[str, str]:
        return self.sides[0].match.robots


def chosen_pairs(dataset: Dataset, whole: Overview) -> list[Pair]:
    if whole.match and whole.robot in (None, whole.match.robots[0]):
        found = [whole.match]
        turned = [] if whole.robot else [match_between(dataset, *whole.match.robots[::-1])]
    elif whole.robot:
        worst_first = f"robot = {quoted(whole.robot)} ORDER BY mean, opponent LIMIT {MAX_OPPONENTS}"
        found, turned = matches_where(dataset, worst_first), []
    else:
        found = _main_matches(dataset, whole)
        turned = matches_where(dataset, one_of(m.robots[::-1] for m in found)) if found else []
    most = max(2, min(MAX_SWINGS, ALL_SWINGS // max(len(found), 1)))
    sides = {each.match.robots: each for each in analyse_matches(dataset, found + turned, most)}
    forfeits = first_forfeits(dataset, [each.robots for each in found], most)
    return [
        Pair(
            [sides[way] for way in (each.robots, each.robots[::-1]) if way in sides],
            [row for row in forfeits if {row["robot"], row["opponent"]} == {*each.robots}],
        )
        for each in found
    ]


def _main_matches(dataset: Dataset, whole: Overview) -> list[MatchResult]:
    """Matches to examine: the latest knockouts first, then those not all tied, longest first."""
    if whole.comparison:
        return matches_where(dataset, f"opponent = {quoted(dataset.robots[2])} ORDER BY robot")
    ranks = {row.robot: at for at, row in enumerate(whole.leaderboard)}
    if not ranks:
        longest = f"robot < opponent ORDER BY boards DESC, 1, 2 LIMIT {MAX_PAIRS}"
        return matches_where(dataset, longest)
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
