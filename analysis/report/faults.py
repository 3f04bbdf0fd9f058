"""Faults as the report lists them: the first of each kind."""

from collections.abc import Sequence

from trickwise.analysis.database.dataset import Dataset, Row
from trickwise.analysis.database.statements import quoted
from trickwise.analysis.matches.causes import one_of
from trickwise.core.text.words import visible

MAX_FAULTS = 40
MAX_DETAIL = 3000

# Faults are alike if they have the same last line of code, and then the same first word: the
# exception's class, or the method that answered wrongly.
_LIKENESS = r"""
    regexp_extract(detail, '(?s).*(File "[^\n]*)', 1),
    regexp_extract(detail, '(?s)(?:.*File "[^\n]*\n(?: [^\n]*\n)*)?([\w.]*)', 1)
"""


def kinds_of_fault(dataset: Dataset, robot: str | None, *, redact: bool) -> list[Row]:
    """The commonest kinds, those of `robot` first. `redact` blanks other robots' `detail`."""
    is_own = "robot = ''" if robot is None else f"robot = {quoted(robot)}"
    is_met = "true" if robot is None else f"{quoted(robot)} IN (robot, opponent)"
    rows = dataset.figures(f"""
        SELECT robot, kind, count(*) AS faults, min(board) AS board,
            first(opponent ORDER BY board, opponent) AS opponent,
            first(detail ORDER BY board, opponent, table_no) AS detail
        FROM (
            SELECT * REPLACE (
                coalesce(robot, '?') AS robot,
                if({is_own} OR NOT {redact}, coalesce(detail, ''), '') AS detail
            )
            FROM faults WHERE {is_met}
        )
        GROUP BY robot, kind, {_LIKENESS}
        ORDER BY {is_own} DESC, faults DESC, robot, kind, 4, 6
        LIMIT {MAX_FAULTS}
    """)
    for row in rows:
        text, half = visible(row["detail"], keep="\n"), MAX_DETAIL // 2
        row["detail"] = text if len(text) <= MAX_DETAIL else f"{text[:half]}\n…\n{text[-half:]}"
    return rows


def first_forfeits(dataset: Dataset, pairs: Sequence[tuple[str, str]], most: int) -> list[Row]:
    """By pairing, the first `board` of each kind of fault. `boards` counts `robot`'s forfeits."""
    if not (pairs and dataset.has_faults):
        return []
    return dataset.figures(f"""
        WITH own AS MATERIALIZED (FROM faults WHERE {one_of([*pairs, *(p[::-1] for p in pairs)])}),
        totals AS (SELECT robot, opponent, count(DISTINCT board) AS boards FROM own GROUP BY ALL),
        firsts AS (
            SELECT robot, opponent, kind, min(board) AS board, count(*) AS faults
            FROM own GROUP BY robot, opponent, kind, {_LIKENESS}
        )
        SELECT robot, opponent, board, min(kind) AS kind, any_value(boards) AS boards,
            [board::TEXT, opponent, robot] IN (SELECT [board::TEXT, robot, opponent] FROM own)
                AS do_both_fail
        FROM firsts JOIN totals USING (robot, opponent) GROUP BY robot, opponent, board
        QUALIFY {most} >= row_number() OVER (
            PARTITION BY robot, opponent ORDER BY sum(faults) DESC, board
        )
        ORDER BY board, robot
    """)
