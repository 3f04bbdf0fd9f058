"""The pairings that the report examines. Each query serves them all, in one pass over the files."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from os import cpu_count

from trickwise.analysis.database import Connection, quoted
from trickwise.analysis.report.overview import Overview, Row, among, matches
from trickwise.analysis.results import Results
from trickwise.analysis.verdict import MatchResult, decimals

MAX_PAIRS = 28
"""A round robin of eight."""
MAX_SWINGS = 10
ALL_SWINGS = 100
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
    pairs = {each.robots: Pair(each) for each in found}
    if pairs:
        with closing(results.connect()) as connection:
            # Beyond this DuckDB works on disk. Each thread needs a share of it.
            connection.execute(
                f"SET memory_limit = '1GB'; SET threads = {min(4, cpu_count() or 1)}"
            )
            _examine(connection, pairs)
    return list(pairs.values())


def _examine(connection: Connection, pairs: dict[tuple[str, str], Pair]) -> None:
    chosen = one_of(pairs)

    def rows(query: str) -> Iterable[tuple[Pair, Row]]:
        found = connection.sql(query).to_arrow_table().to_pylist()
        return ((pairs[row["robot"], row["opponent"]], row) for row in found)

    for pair, row in rows(f"""
        SELECT robot, opponent, (sum(count(*)) OVER so_far)::BIGINT AS boards,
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
    swings: dict[tuple[tuple[str, str], int], Row] = {}
    for pair, row in rows(f"FROM biggest_swings WHERE {chosen} AND place <= {most} ORDER BY place"):
        if (key := (pair.match.robots, row["board"])) not in swings:  # Imports may repeat a board.
            swings[key] = row | {"cause": "", "partings": []}
            pair.swings.append(swings[key])
    # A filter on the views below would come after they had compared every board's tables.
    connection.execute(f"""
        CREATE TABLE stored.swung AS FROM stored.rows
        WHERE board IN ({", ".join(str(board) for _, board in swings) or "NULL"});
        CREATE OR REPLACE VIEW stored.rows AS FROM stored.swung;
    """)
    for pair, row in rows(f"""
        SELECT robot, opponent, board, first(cause ORDER BY abs(margin) DESC, cause) AS cause
        FROM causes WHERE {chosen} GROUP BY ALL
    """):
        if swing := swings.get((pair.match.robots, row["board"])):
            swing["cause"] = row["cause"]
    for pair, row in rows(f"FROM partings WHERE {chosen} ORDER BY table_no"):
        if swing := swings.get((pair.match.robots, row["board"])):
            swing["partings"].append(row)


def one_of(pairs: Iterable[tuple[str, str]]) -> str:
    """A condition on `robot` and `opponent`. The first part can be applied as files are read."""
    listed = list(pairs)
    each = " OR ".join(f"robot = {quoted(a)} AND opponent = {quoted(b)}" for a, b in listed)
    return f"{among(sorted({name for pair in listed for name in pair}))} AND ({each})"


def _foremost(results: Results, whole: Overview) -> list[MatchResult]:
    """The latest knockouts, then the longest that were not all tied, the leaders' first."""
    ranks = {row.robot: at for at, row in enumerate(whole.leaderboard)}
    if not ranks:
        return matches(results, f"robot < opponent ORDER BY boards DESC, 1, 2 LIMIT {MAX_PAIRS}")
    lateness = {frozenset(row["robots"]): at for at, row in enumerate(whole.knockouts, 1)}

    def rank(name: str) -> int:
        return ranks.get(name, len(ranks))

    def order(match: MatchResult) -> tuple[object, ...]:
        late = lateness.get(frozenset(match.robots), 0)
        places = [rank(name) for name in match.robots]
        return -late, match.tied == match.boards, -match.boards, places[::-1], match.robots

    found = matches(results, f"robot IN ({', '.join(map(quoted, ranks))})")
    ahead = [each for each in found if rank(each.robots[0]) < rank(each.robots[1])]
    return sorted(ahead, key=order)[:MAX_PAIRS]
