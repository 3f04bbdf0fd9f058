"""A match's margin in parts: by the way in which the robots bid, or by what the first one noted."""

from contextlib import closing
from typing import NamedTuple

from trickwise.analysis.database.dataset import Dataset, Row, rows_of
from trickwise.analysis.database.notes import column_of, keys_of
from trickwise.analysis.database.statements import Connection, quoted
from trickwise.analysis.matches.causes import among, windows
from trickwise.analysis.matches.head_to_head import pairing_is
from trickwise.core.errors import UsageError, unknown

FIGURES = ("boards", "gained", "conceded", "mean", "low", "high")
NO_NOTE = "(no note)"
MOST_NUMBERS, BANDS = 15, 8
"""A key with more different numbers than the first is cut into so many bands of equal size."""
VERDICTS = {"bolder": "too bold", "more timid": "too timid"}


class Directions(NamedTuple):
    by_cause: list[Row]
    """The `margin` of each `cause` and `direction`."""
    owners: dict[str, tuple[int, int]]
    """By cause, the contracts that were the robot's, and those that were its rival's."""
    by_decision: list[Row]
    """The figures of each `decision` and `direction`, the costliest first, with any `verdict`."""

    def of(self, cause: str) -> Row:
        """A cause's contracts that were the robot's `own` and its `rival`'s, and its verdict."""
        rows = [row for row in self.by_cause if row["cause"] == cause]
        own, rival = self.owners.get(cause, (0, 0))
        losing = {(row["decision"], row["direction"]) for row in rows if row["margin"] < 0}
        shown = [
            r["verdict"] for r in self.by_decision if (r["decision"], r["direction"]) in losing
        ]
        is_loss = sum(row["margin"] for row in rows) < 0
        return {
            "own": own,
            "rival": rival,
            "direction": next(filter(None, shown), None) if is_loss else None,
        }


def directions_of(dataset: Dataset, robot: str, opponent: str) -> Directions:
    # A bold game always loses when it is `overbid`, so it is judged together with those that made.
    query = f"""
        SELECT board, robot, opponent, cause, direction, margin,
            regexp_replace(cause, ' (missed|overbid)$', '') AS decision
        FROM directions WHERE {pairing_is(robot, opponent)}
        UNION ALL BY NAME
        SELECT cause, count_if(owner >= 0) AS own, count_if(owner <= 0) AS rival
        FROM stored.contract_owners WHERE {pairing_is(robot, opponent)} GROUP BY cause
    """
    with closing(dataset.connect()) as connection:
        _gather(dataset, connection, [robot, opponent], query)
        margins = """
            SELECT cause, decision, direction, sum(margin) AS margin
            FROM stored.parts WHERE own IS NULL GROUP BY ALL
        """
        by_cause = rows_of(connection.execute(margins))
        counts = "SELECT cause, sum(own), sum(rival) FROM stored.parts WHERE own >= 0 GROUP BY ALL"
        owners = {row[0]: row[1:] for row in connection.execute(counts).fetchall()}
        connection.execute(f"""
            CREATE VIEW stored.leanings AS
            SELECT board, robot, opponent, {{decision: decision, direction: direction}} AS part,
                sum(margin) AS margin
            FROM stored.parts WHERE direction <> 'alike' GROUP BY ALL;
            SELECT unnest(part), {", ".join(FIGURES)}
            FROM stored.totals_of('stored.leanings') ORDER BY mean, part
        """)
        by_decision = rows_of(connection)
    for row in by_decision:
        loses = row["high"] is not None and row["high"] < 0
        row["verdict"] = VERDICTS[row["direction"]] if loses else None
    return Directions(by_cause, owners, by_decision)


def by_note(dataset: Dataset, robot: str, opponent: str, key: str, cause: str | None) -> list[Row]:
    """The figures of each `value` that the robot noted where tables parted, the costliest first."""
    kinds = keys_of(dataset.sources)
    if not kinds:
        raise UsageError(f"no robot noted anything in {dataset.folder}: see view.note")
    if (key := key.lower()) not in kinds:
        raise UsageError(unknown("key", key, kinds))
    ours, move = pairing_is(robot, opponent), "board, robot, opponent, table_no, hand, move"
    parted = "partings"
    if cause is not None:  # Only the hand that parted is charged, and only for this cause.
        parted = f"""(
            SELECT partings.* REPLACE (part.margin AS margin) FROM partings JOIN (
                SELECT board, table_no, hand, sum(margin) AS margin FROM directions
                WHERE {ours} AND cause = {quoted(cause)} GROUP BY ALL
            ) part ON part.board = partings.board AND part.hand = partings.hand
                AND part.table_no = (partings.table_no - 1) % stored.mirror() + 1
        )"""
    query = f"""
        SELECT board, robot, opponent, value, margin FROM {parted} LEFT JOIN (
            SELECT {move}, {column_of(key, [*kinds])} AS value FROM notes WHERE {ours}
        ) USING ({move})
        WHERE {ours} AND margin IS NOT NULL
    """
    with closing(dataset.connect()) as connection:
        _gather(dataset, connection, [robot, opponent], query)
        [(values,)] = connection.execute(
            "SELECT count(DISTINCT value) FROM stored.parts"
        ).fetchall()
        if not values and cause is None:
            raise UsageError(f"{robot} noted no {key} at any move where the tables parted")
        is_banded = kinds[key] in ("int", "float") and values > MOST_NUMBERS
        connection.execute(f"""
            CREATE VIEW stored.valued AS
            SELECT board, robot, opponent, coalesce(part, '{NO_NOTE}') AS part,
                sum(margin) AS margin
            FROM ({_BANDED if is_banded else "SELECT *, value::TEXT AS part FROM stored.parts"})
            GROUP BY ALL
        """)
        found = connection.execute(f"""
            SELECT part AS value, {", ".join(FIGURES)}, worst_board
            FROM stored.totals_of('stored.valued') ORDER BY mean, part
        """)
        return rows_of(found)


_BANDED = f"""
    SELECT *, if(value IS NULL, NULL, printf(
        '%.4g to %.4g', (min(value) OVER band)::DOUBLE, (max(value) OVER band)::DOUBLE
    )) AS part
    FROM (
        SELECT *, ceil({BANDS} * cume_dist() OVER (PARTITION BY value IS NULL ORDER BY value))
            AS nth
        FROM stored.parts
    )
    WINDOW band AS (PARTITION BY value IS NULL, nth)
"""


def boards_of(dataset: Dataset, robot: str, opponent: str, cause: str, most: int) -> list[Row]:
    """A cause's biggest losses and gains, so many of each, in order from the worst.

    Each has the `hand` and the `table_no` that count most, if any do, with their `contract` and
    `direction`.
    """
    chosen = f"{pairing_is(robot, opponent)} AND cause = {quoted(cause)}"
    query = f"""
        SELECT board, margin, table_no::INTEGER AS table_no, hand::INTEGER AS hand,
            ['opponent', 'both', 'own'][owner + 2] AS contract, direction
        FROM (SELECT board, margin FROM causes WHERE {chosen}) LEFT JOIN (
            SELECT board, unnest(arg_max(
                {{table_no: table_no, hand: hand, owner: owner}},
                (abs(margin), -hand::INTEGER, owner)
            )) FROM stored.contract_owners WHERE {chosen} GROUP BY board
        ) USING (board) LEFT JOIN (
            SELECT board, table_no, hand, arg_max(direction, (abs(margin), direction)) AS direction
            FROM directions WHERE {chosen} GROUP BY ALL
        ) USING (board, table_no, hand)
    """
    with closing(dataset.connect()) as connection:
        _gather(dataset, connection, [robot, opponent], query)
        found = connection.execute(f"""
            FROM stored.parts
            QUALIFY row_number() OVER (PARTITION BY margin > 0 ORDER BY abs(margin) DESC, board)
                <= {most}
            ORDER BY margin, board
        """)
        return rows_of(found)


def _gather(dataset: Dataset, connection: Connection, robots: list[str], query: str) -> None:
    """Fill the table `stored.parts` with a query's rows, in windows that bound its memory."""
    for at in windows(dataset, connection, among(robots)):
        into = "INSERT INTO stored.parts" if at else "CREATE TABLE stored.parts AS"
        connection.execute(f"{into} {query}")
