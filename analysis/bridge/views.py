"""Bridge's own computed views: table statistics, and par."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb.sqltypes import SMALLINT, UBIGINT

from trickwise.analysis.bridge.solving import solved_deals
from trickwise.analysis.db.folders import ResultsFolder
from trickwise.analysis.db.statements import Computed, Connection, add_computed_view, quoted
from trickwise.core.bridge.assigner import assign_many, read_assignment
from trickwise.core.bridge.calls import Contract, Vulnerability
from trickwise.core.bridge.situations import SITUATIONS, is_game, side_results
from trickwise.core.statistics import FinishedHand, Statistic, Tally


def add_views(connection: Connection, sources: Sequence[ResultsFolder], computed: Computed) -> None:
    games = ", ".join(quoted(each) for each in Contract._members.values() if is_game(each))
    statistics = computed(partial(_statistics, bool(sources[0].manifest.imported)))
    add_computed_view(connection, "stored.statistics", Statistic, statistics)
    connection.register("stored_solved", solved_deals([source.folder for source in sources]))
    connection.execute(f"""
        CREATE MACRO stored.is_game(contract) AS contract IN ({games});
        CREATE VIEW statistics AS SELECT * RENAME (side AS robot) FROM stored.statistics;
        CREATE VIEW par AS
        SELECT board, ns_score, contracts, solved.tricks
        FROM (
            SELECT DISTINCT board, holders[1] AS low, holders[2] AS high, dealer, vulnerable
            FROM stored.rows
        ) boards
        JOIN stored_solved solved ON (boards.low, boards.high, boards.dealer, boards.vulnerable)
            IS NOT DISTINCT FROM (solved.low, solved.high, solved.dealer, solved.vulnerable);
    """)


def _advice(low: Any, high: Any) -> Any:
    codes = np.empty(len(low), np.int16)
    assign_many(np.asarray(low), np.asarray(high), codes)
    return pa.Array.from_buffers(pa.int16(), len(codes), [None, pa.py_buffer(codes)])


def _statistics(is_imported: bool, connection: Connection) -> list[Statistic]:
    kind: Any = "arrow"
    connection.create_function("stored_advice", _advice, [UBIGINT, UBIGINT], SMALLINT, type=kind)
    try:
        # Odd tables have the first robot North-South. An imported one may be turned by a seat.
        is_turned = """(dealer IN ('N', 'S')) <> first(dealer IN ('N', 'S'))
            OVER (PARTITION BY board, robot, opponent ORDER BY table_no)"""
        rows = connection.execute(f"""
            SELECT if(leads, robot, opponent), if(leads, opponent, robot),
                vulnerable, contract, declarer, tricks, scores[1],
                stored_advice(holders[1], holders[2]), count(*)
            FROM (
                SELECT *, (table_no % 2 = 1) <> ({is_turned if is_imported else False}) AS leads
                FROM stored.rows
            )
            WHERE scores IS NOT NULL AND contract IS NOT NULL GROUP BY ALL
        """).fetchall()
    finally:
        connection.remove_function("stored_advice")
    tally = Tally(SITUATIONS)
    for ns, ew, vulnerable, contract, declarer, tricks, score, advice, times in rows:
        if contract != "Pass" and None in (declarer, tricks):
            continue
        details = {
            "vulnerable": Vulnerability(vulnerable or "None"),
            "contract": contract if contract == "Pass" else Contract(contract),
            "declarer": declarer,
            "tricks": tricks,
        }
        hand = FinishedHand(details, (score, -score) * 2, {}, read_assignment(advice))
        sides = zip(side_results(hand), (ns, ew), strict=True)
        tally.add((result._replace(side=name) for result, name in sides), times)
    return sorted(tally.rows(), key=lambda row: row.side)
