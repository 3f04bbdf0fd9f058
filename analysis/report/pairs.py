"""The pairings that the report examines. Each query serves them all."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field

from trickwise.analysis.database import Connection, quoted
from trickwise.analysis.report.overview import Overview, Row, among, hold_small_files, matches
from trickwise.analysis.results import Results
from trickwise.analysis.sources import MAX_BOARD
from trickwise.analysis.verdict import MatchResult, decimals

MAX_PAIRS = 28
"""A round robin of eight."""
MAX_SWINGS = 10
ALL_SWINGS = 100
"""Shared among the pairings."""
WINDOW_ROWS = 400_000
"""Stored hands compared at once."""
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


Pairs = dict[tuple[str, str], Pair]


def chosen_pairs(results: Results, whole: Overview) -> list[Pair]:
    found = [whole.match] if whole.match else _foremost(results, whole)
    pairs = {each.robots: Pair(each) for each in found}
    if pairs:
        with closing(results.connect()) as connection:
            hold_small_files(results, connection)
            connection.execute("ALTER VIEW stored.rows RENAME TO all_rows")
            _gather(connection, pairs, whole.counts)
            _add_totals(connection, pairs)
            _add_swings(connection, pairs)
    return list(pairs.values())


def _narrow(connection: Connection, condition: str) -> None:
    """Confine every view to some boards. A filter on a view may apply only after its joins."""
    connection.execute(
        f"CREATE OR REPLACE VIEW stored.rows AS FROM stored.all_rows WHERE {condition}"
    )


def _gather(connection: Connection, pairs: Pairs, counts: Row) -> None:
    """Keep the pairs' causes and swings in place of the views, whose joins take much memory."""
    size = max(1, WINDOW_ROWS * counts["boards"] // counts["hands"])
    query = f"SELECT DISTINCT board - (board - 1) % {size} FROM stored.all_rows ORDER BY 1"
    for at, (first,) in enumerate(connection.execute(query).fetchall()):
        _narrow(connection, f"board BETWEEN {first} AND {min(first + size - 1, MAX_BOARD)}")
        for view in ("causes", "swings"):
            into = (
                f"INSERT INTO stored.kept_{view}" if at else f"CREATE TABLE stored.kept_{view} AS"
            )
            connection.execute(f"{into} FROM {view} WHERE {one_of(pairs)}")
    for view in ("causes", "swings"):
        connection.execute(f"CREATE OR REPLACE VIEW {view} AS FROM stored.kept_{view}")
    _narrow(connection, "true")


def _rows(connection: Connection, pairs: Pairs, query: str) -> Iterable[tuple[Pair, Row]]:
    found = connection.sql(query).to_arrow_table().to_pylist()
    return ((pairs[row["robot"], row["opponent"]], row) for row in found)


def _add_totals(connection: Connection, pairs: Pairs) -> None:
    query = f"""
        SELECT robot, opponent, (sum(count(*)) OVER so_far)::BIGINT AS boards,
            sum(sum(margin)) OVER so_far AS total
        FROM (
            SELECT *, ntile({POINTS}) OVER (PARTITION BY robot, opponent ORDER BY board) AS part
            FROM swings
        )
        GROUP BY robot, opponent, part
        WINDOW so_far AS (PARTITION BY robot, opponent ORDER BY part)
        ORDER BY part
    """
    for pair, row in _rows(connection, pairs, query):
        pair.running.append(row)
    for pair, row in _rows(connection, pairs, "FROM cause_totals ORDER BY mean DESC, cause"):
        pair.causes.append(row)


def _add_swings(connection: Connection, pairs: Pairs) -> None:
    most = min(MAX_SWINGS, ALL_SWINGS // len(pairs))
    swings: dict[tuple[tuple[str, str], int], Row] = {}
    query = f"FROM biggest_swings WHERE place <= {most} ORDER BY place"
    for pair, row in _rows(connection, pairs, query):
        if (key := (pair.match.robots, row["board"])) not in swings:  # Imports may repeat a board.
            swings[key] = row | {"cause": "", "partings": []}
            pair.swings.append(swings[key])
    if not swings:
        return
    boards = f"board IN ({', '.join(str(board) for _, board in swings)})"
    query = f"""
        SELECT robot, opponent, board, first(cause ORDER BY abs(margin) DESC, cause) AS cause
        FROM causes WHERE {boards} GROUP BY ALL
    """
    for pair, row in _rows(connection, pairs, query):
        if swing := swings.get((pair.match.robots, row["board"])):
            swing["cause"] = row["cause"]
    _narrow(connection, f"{boards} AND {among([name for pair in pairs for name in pair])}")
    for pair, row in _rows(connection, pairs, f"FROM partings WHERE {one_of(pairs)}"):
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
