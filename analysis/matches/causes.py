"""Matches by cause, with their running margins and biggest swings, in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from trickwise.analysis.database.dataset import Dataset, Row
from trickwise.analysis.database.statements import Connection, quoted
from trickwise.analysis.stats.verdict import MatchResult, decimals

WINDOW_ROWS = 400_000
"""The most stored hands that are compared at once."""
POINTS = 160
"""The points in a chart of the running margin."""
_NARROWED, _KEPT = ("rows", "mirrored"), ("shares", "margins")


@dataclass(frozen=True)
class MatchAnalysis:
    match: MatchResult
    running: list[Row] = field(default_factory=list)
    """The `total` margin after so many `boards`."""
    causes: list[Row] = field(default_factory=list)
    swings: list[Row] = field(default_factory=list)
    """The biggest gains and the biggest losses, without forfeits, the largest first.

    Each has its `board`, `margin`, main `cause` and `partings`: the first moves that differed.
    """

    @property
    def gains(self) -> list[Row]:
        return [swing for swing in self.swings if swing["margin"] > 0]

    @property
    def losses(self) -> list[Row]:
        return [swing for swing in self.swings if swing["margin"] < 0]

    @property
    def places(self) -> int:
        return decimals((self.match.high or self.match.mean) - self.match.mean)


Pairs = dict[tuple[str, str], MatchAnalysis]


def analyse_matches(
    dataset: Dataset, matches: Sequence[MatchResult], swings: int
) -> list[MatchAnalysis]:
    """Each match's running margin, causes, and so many `swings` each way. One query serves all."""
    pairs = {each.robots: MatchAnalysis(each) for each in matches}
    if pairs:
        with closing(dataset.connect()) as connection:
            _gather(dataset, connection, pairs)
            _add_totals(connection, pairs)
            _add_swings(connection, pairs, swings)
    return list(pairs.values())


def among(robots: list[str]) -> str:
    names = ", ".join(map(quoted, robots)) or "NULL"
    return f"robot IN ({names}) AND opponent IN ({names})"


def _narrow(connection: Connection, condition: str) -> None:
    """Filter the base views, and so every view built on them, even through joins."""
    for view in _NARROWED:
        connection.execute(
            f"CREATE OR REPLACE VIEW stored.{view} AS FROM stored.all_{view} WHERE {condition}"
        )


def windows(dataset: Dataset, connection: Connection, needed: str) -> Iterator[int]:
    """Narrow every view to one run of boards after another, and yield each run's number."""
    for view in _NARROWED:
        connection.execute(f"ALTER VIEW stored.{view} RENAME TO all_{view}")
    if dataset.game.is_field_scored(dataset.rules):
        needed = "true"  # A margin then depends on every table of its board.
    ends = connection.execute(f"""
        WITH blocks AS (
            SELECT board // 16 AS block, count(*) AS hands FROM stored.all_rows
            WHERE {needed} GROUP BY ALL
        )
        SELECT 16 * min(block), 16 * max(block) + 15
        FROM (SELECT block, sum(hands) OVER (ORDER BY block) AS so_far FROM blocks)
        GROUP BY so_far // {WINDOW_ROWS} ORDER BY 1
    """).fetchall()
    for at, (first, last) in enumerate(ends):
        _narrow(connection, f"board BETWEEN {first} AND {last} AND {needed}")
        yield at
    _narrow(connection, needed)


def _gather(dataset: Dataset, connection: Connection, pairs: Pairs) -> None:
    """Replace the views of causes and margins by tables, filled in windows to bound memory."""
    either_way = one_of({*pairs, *(pair[::-1] for pair in pairs)})
    for at in windows(dataset, connection, among(robots_of(pairs))):
        for view in _KEPT:
            table = f"stored.kept_{view}"
            into = f"INSERT INTO {table}" if at else f"CREATE TABLE {table} AS"
            connection.execute(f"{into} FROM stored.{view} WHERE {either_way}")
    for view in _KEPT:
        connection.execute(f"CREATE OR REPLACE VIEW stored.{view} AS FROM stored.kept_{view}")


def _rows(connection: Connection, pairs: Pairs, query: str) -> Iterable[tuple[MatchAnalysis, Row]]:
    found = connection.sql(query).to_arrow_table().to_pylist()
    keyed = (((row["robot"], row["opponent"]), row) for row in found)
    return ((pairs[key], row) for key, row in keyed if key in pairs)


def _add_totals(connection: Connection, pairs: Pairs) -> None:
    query = f"""
        SELECT robot, opponent, (sum(count(*)) OVER so_far)::BIGINT AS boards,
            sum(sum(margin)) OVER so_far AS total
        FROM (
            SELECT *, ntile({POINTS}) OVER (PARTITION BY robot, opponent ORDER BY board) AS part
            FROM swings WHERE {one_of(pairs)}
        )
        GROUP BY robot, opponent, part
        WINDOW so_far AS (PARTITION BY robot, opponent ORDER BY part)
        ORDER BY part
    """
    for pair, row in _rows(connection, pairs, query):
        pair.running.append(row)
    query = f"FROM cause_totals WHERE {one_of(pairs)} ORDER BY mean DESC, cause"
    for pair, row in _rows(connection, pairs, query):
        pair.causes.append(row)


def _add_swings(connection: Connection, pairs: Pairs, most: int) -> None:
    swings: dict[tuple[tuple[str, str], int], Row] = {}
    query = f"""
        FROM swings ANTI JOIN (FROM causes WHERE cause = 'fault') USING (board, robot, opponent)
        WHERE margin <> 0 AND {one_of(pairs)}
        QUALIFY {most} >= row_number() OVER (
            PARTITION BY robot, opponent, margin > 0 ORDER BY abs(margin) DESC, board
        )
        ORDER BY abs(margin) DESC, board
    """
    for pair, row in _rows(connection, pairs, query):
        if (key := (pair.match.robots, row["board"])) not in swings:  # Imports may repeat a board.
            swings[key] = row | {"cause": "", "partings": []}
            pair.swings.append(swings[key])
    if not swings:
        return
    boards = f"board IN ({', '.join({str(board) for _, board in swings})})"
    query = f"""
        SELECT robot, opponent, board, first(cause ORDER BY abs(margin) DESC, cause) AS cause
        FROM causes WHERE {boards} GROUP BY ALL
    """
    for pair, row in _rows(connection, pairs, query):
        if swing := swings.get((pair.match.robots, row["board"])):
            swing["cause"] = row["cause"]
    _narrow(connection, f"{boards} AND {among(robots_of(pairs))}")
    query = f"FROM partings WHERE {one_of(pairs)} ORDER BY hand, move, table_no"
    for pair, row in _rows(connection, pairs, query):
        if swing := swings.get((pair.match.robots, row["board"])):
            swing["partings"].append(row)


def one_of(pairs: Iterable[tuple[str, str]]) -> str:
    """A condition on `robot` and `opponent`. The first part can be applied as files are read."""
    listed = list(pairs)
    # DuckDB and Arrow both take seconds to simplify a long chain of alternatives.
    lists = ", ".join(f"[{quoted(robot)}, {quoted(opponent)}]" for robot, opponent in listed)
    return f"{among(robots_of(listed))} AND list_contains([{lists}], [robot, opponent]::TEXT[])"


def robots_of(pairs: Iterable[tuple[str, str]]) -> list[str]:
    return sorted({name for pair in pairs for name in pair})
