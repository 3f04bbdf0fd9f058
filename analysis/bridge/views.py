"""Bridge's own computed views: table statistics, IMPs, and what has been solved."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from trickwise.analysis.bridge.solved_views import add_solved_views
from trickwise.analysis.database.folders import ResultsFolder
from trickwise.analysis.database.statements import (
    Computed,
    Connection,
    add_arrow_function,
    add_computed_view,
    quoted,
)
from trickwise.core.bridge.assigner import assign_many, read_assignment
from trickwise.core.bridge.calls import Contract, Vulnerability
from trickwise.core.bridge.scoring import imps
from trickwise.core.bridge.situations import SITUATIONS, is_game, side_results
from trickwise.core.statistics import FinishedHand, Statistic, Tally


def add_views(connection: Connection, sources: Sequence[ResultsFolder], computed: Computed) -> None:
    games = ", ".join(quoted(each) for each in Contract._members.values() if is_game(each))
    statistics = computed(partial(_statistics, bool(sources[0].manifest.imported)))
    add_computed_view(connection, "stored.statistics", Statistic, statistics)
    steps = (lead for lead in range(10, 4001, 10) if imps(lead) > imps(lead - 10))
    scale = " + ".join(f"(abs(points) >= {step})::INTEGER" for step in steps)
    connection.execute(f"""
        CREATE MACRO stored.is_game(contract) AS contract IN ({games});
        CREATE MACRO stored.is_vulnerable(vulnerable, seat) AS
            vulnerable = 'All' OR vulnerable <> 'None' AND contains(vulnerable, seat);
        CREATE MACRO imps(points) AS (sign(points) * ({scale}))::INTEGER;
        CREATE VIEW statistics AS SELECT * RENAME (side AS robot) FROM stored.statistics;
    """)
    skips_ties = sources[0].manifest.rules.get("play") == "double_dummy"
    add_solved_views(connection, [source.folder for source in sources], skips_ties=skips_ties)


def _advice(low: Any, high: Any) -> Any:
    codes = np.empty(len(low), np.int16)
    assign_many(np.asarray(low), np.asarray(high), codes)
    return pa.Array.from_buffers(pa.int16(), len(codes), [None, pa.py_buffer(codes)])


def _statistics(is_imported: bool, connection: Connection) -> list[Statistic]:
    add_arrow_function(connection, "stored_advice", _advice, ["UBIGINT", "UBIGINT"], "SMALLINT")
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
