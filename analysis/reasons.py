"""One pair's margin by cause, and its biggest swings, from the views."""

from typing import Any, NamedTuple

from trickwise.analysis.results import Results
from trickwise.analysis.statements import quoted


class Reasons(NamedTuple):
    causes: list[dict[str, Any]]
    swings: list[dict[str, Any]]
    """Each with its main cause, and its earliest parting."""


def reasons(results: Results, robot: str, opponent: str, swings: int) -> Reasons:
    pair = f"robot = {quoted(robot)} AND opponent = {quoted(opponent)}"
    causes = results.sql(
        f"SELECT * EXCLUDE (robot, opponent) FROM cause_totals WHERE {pair} ORDER BY mean, cause"
    )
    biggest = results.sql(
        f"SELECT board, margin FROM biggest_swings WHERE {pair} ORDER BY place LIMIT {swings}"
    )
    if not biggest:
        return Reasons(causes, [])
    chosen = f"{pair} AND board IN ({', '.join(str(row['board']) for row in biggest)})"
    details = results.sql(f"""
        FROM (
            SELECT board, first(cause ORDER BY abs(margin) DESC, cause) AS cause
            FROM causes WHERE {chosen} GROUP BY board
        ) LEFT JOIN (
            SELECT DISTINCT ON (board) * EXCLUDE (robot, opponent)
            FROM partings WHERE {chosen} ORDER BY board, hand, move, table_no
        ) USING (board)
    """)
    by_board = {row["board"]: row for row in details}
    return Reasons(causes, [row | by_board[row["board"]] for row in biggest])
