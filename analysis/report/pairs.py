"""The pairings that the report examines. Each query serves them all, in one pass over the files."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from trickwise.analysis.database import quoted
from trickwise.analysis.report.overview import Overview, Row, among, matches
from trickwise.analysis.results import Results
from trickwise.analysis.verdict import MatchResult, decimals

MAX_PAIRS = 28
"""A round robin of eight."""
MAX_SWINGS = 10
ALL_SWINGS = 90
"""Shared among the pairings."""
POINTS = 160
"""Of a running margin."""


@dataclass(frozen=True)
class Pair:
    match: MatchResult
    running: list[Row] = field(default_factory=list)
    """The `total` margin after so many `boards`."""
    causes: list[Row] = field(default_factory=list)
    swings: list[Row] = field(default_factory=list)
    """Each with its `board`, `margin`, main `cause` and `partings`."""

    @property
    def places(self) -> int:
        return decimals((self.match.high or self.match.mean) - self.match.mean)


def chosen_pairs(results: Results, whole: Overview) -> list[Pair]:
    found = [whole.match] if whole.match else _foremost(results, whole)
    if not found:
        return []
    pairs = {each.robots: Pair(each) for each in found}
    chosen = one_of(pairs)

    def rows(query: str) -> Iterable[tuple[Pair, Row]]:
        return ((pairs[row["robot"], row["opponent"]], row) for row in results.sql(query))

    for pair, row in rows(f"""
        SELECT robot, opponent, sum(count(*)) OVER so_far AS boards,
            sum(sum(margin)) OVER so_far AS total
        FROM (
            SELECT *, ntile({POINTS}) OVER (PARTITION BY robot, opponent ORDER BY board) AS part
            FROM swings WHERE {chosen}
        )
        GROUP BY robot, opponent, part
        WINDOW so_far AS (PARTITION BY robot, opponent ORDER BY part)
        ORDER BY part
    """):
        pair.running.append(row)
    for pair, row in rows(f"FROM cause_totals WHERE {chosen} ORDER BY mean DESC, cause"):
        pair.causes.append(row)

    most = min(MAX_SWINGS, ALL_SWINGS // len(pairs))
    swings = {}
    for pair, row in rows(f"FROM biggest_swings WHERE {chosen} AND place <= {most} ORDER BY place"):
        pair.swings.append(row | {"cause": "", "partings": []})
        swings[pair.match.robots, row["board"]] = pair.swings[-1]
    chosen += f" AND board IN ({', '.join(str(board) for _, board in swings) or 'NULL'})"
    for pair, row in rows(f"""
        SELECT robot, opponent, board, first(cause ORDER BY abs(margin) DESC, cause) AS cause
        FROM causes WHERE {chosen} GROUP BY ALL
    """):
        if swing := swings.get((pair.match.robots, row["board"])):
            swing["cause"] = row["cause"]
    for pair, row in rows(f"FROM partings WHERE {chosen} ORDER BY table_no"):
        if swing := swings.get((pair.match.robots, row["board"])):
            swing["partings"].append(row)
    return list(pairs.values())


def one_of(pairs: Iterable[tuple[str, str]]) -> str:
    """A condition on `robot` and `opponent`. The first part can be applied as files are read."""
    listed = list(pairs)
    each = " OR ".join(f"robot = {quoted(a)} AND opponent = {quoted(b)}" for a, b in listed)
    return f"{among(sorted({name for pair in listed for name in pair}))} AND ({each})"


def _foremost(results: Results, whole: Overview) -> list[MatchResult]:
    """The latest knockouts, then the leaders' pairings, or with no ratings the longest."""
    ranks = {row.robot: at for at, row in enumerate(whole.leaderboard)}
    if not ranks:
        return matches(results, f"robot < opponent ORDER BY boards DESC, 1, 2 LIMIT {MAX_PAIRS}")
    lateness = {frozenset(row["robots"]): at for at, row in enumerate(whole.knockouts, 1)}

    def order(match: MatchResult) -> tuple[int, int, int, str]:
        robot, opponent = match.robots
        late = lateness.get(frozenset(match.robots), 0)
        return -late, ranks.get(opponent, len(ranks)), ranks[robot], opponent

    found = matches(results, f"robot IN ({', '.join(map(quoted, ranks))})")
    ahead = [each for each in found if ranks[each.robots[0]] < order(each)[1]]
    return sorted(ahead, key=order)[:MAX_PAIRS]
