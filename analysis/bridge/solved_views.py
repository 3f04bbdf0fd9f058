"""Views of the double-dummy results of `trickwise solve`. Before it has run, they warn or fail."""

import shlex
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from trickwise.analysis.database.statements import Connection, add_arrow_function, quoted
from trickwise.core.bridge.calls import Contract
from trickwise.core.log import log
from trickwise.tournament.store.arrow import rows_at, strings
from trickwise.tournament.store.solved import COSTS, PAR

UNSOLVED_TIES = (
    "A contract that both tables reached was not solved, so it has no tricks and the others are no "
    "fair sample. After `trickwise solve`, the view against_par has them all."
)


def add_solved_views(connection: Connection, folders: Sequence[Path], *, skips_ties: bool) -> None:
    """`skips_ties` says that a contract which both tables reached was given no tricks."""
    deals, costs = PAR.read(folders), COSTS.read(folders)
    command = f"trickwise solve {shlex.quote(str(folders[0]))}"
    no_par = f"no board has been solved yet: run `{command}`"
    _add_reminder(connection, "par", f"The view par is empty, since {no_par}.")
    _add_reminder(connection, "cost", f"No card has a cost until you run `{command} --cards`.")
    _add_reminder(connection, "tricks", UNSOLVED_TIES)
    connection.execute(f"""
        CREATE MACRO stored.tricks(tricks) AS if(
            {skips_ties} AND tricks IS NULL AND getvariable('stored_quiet') IS NULL,
            if(stored_no_tricks(tricks IS NULL), 0, NULL), tricks
        )::INTEGER
    """)
    connection.register("stored_solved", deals)
    connection.register("stored_costs", costs)
    connection.register("stored_scores", _scores())
    connection.execute("""
        CREATE VIEW stored.par AS
        SELECT board, ns_score, contracts, solved.tricks
        FROM (
            SELECT DISTINCT board, holders[1] AS low, holders[2] AS high, dealer, vulnerable
            FROM stored.rows
        ) boards
        JOIN stored_solved solved ON (boards.low, boards.high, boards.dealer, boards.vulnerable)
            IS NOT DISTINCT FROM (solved.low, solved.high, solved.dealer, solved.vulnerable);
        CREATE VIEW par AS FROM stored.par;
    """)
    if deals["ns_score"].null_count == len(deals):
        # Before solving, `par` is empty with a reminder. Figures built on it are refused.
        empty = "SELECT 0 AS board, ns_score, contracts, tricks FROM stored_solved LIMIT 0"
        row = f"FROM (SELECT NULL) LEFT JOIN ({empty}) ON true WHERE"
        connection.execute(f"""
            CREATE OR REPLACE VIEW par AS SELECT board, ns_score, contracts, tricks
            {row} stored_no_par(getvariable('stored_quiet') IS NULL);
            CREATE OR REPLACE VIEW stored.par AS SELECT board, ns_score, contracts, tricks
            {row} if(getvariable('stored_quiet'), false, error({quoted(no_par)}));
        """)
    if len(costs):
        connection.execute("""
            CREATE OR REPLACE VIEW stored.played AS SELECT own.*, costs FROM stored.rows own
            LEFT JOIN stored_costs ON key = stored.play_key(holders, contract, play)
        """)
    else:
        connection.execute("""
            CREATE OR REPLACE MACRO stored.cost(cost) AS if(
                stored_no_cost(cost IS NULL AND getvariable('stored_quiet') IS NULL), 0, NULL
            )::INTEGER
        """)


def _add_reminder(connection: Connection, name: str, text: str) -> None:
    """Define `stored_no_NAME(aloud)`. It returns false, and warns once if `aloud` is true."""
    warn = cache(lambda: log.warning("%s", text))

    def remind(aloud: Any) -> Any:
        if len(aloud) and aloud[0].as_py():
            warn()
        zeros = pa.py_buffer(bytes(len(aloud) // 8 + 1))
        return pa.Array.from_buffers(pa.bool_(), len(aloud), [None, zeros])

    add_arrow_function(
        connection, f"stored_no_{name}", remind, ["BOOLEAN"], "BOOLEAN", side_effects=name == "par"
    )


@cache
def _scores() -> pa.Table:
    """Declarer's score for every result, from the core."""
    rows = [
        (str(contract), is_vulnerable, tricks, contract.score(tricks, vulnerable=is_vulnerable))
        for contract in Contract._members.values()
        for is_vulnerable in (False, True)
        for tricks in range(14)
    ]
    names, *numbers = zip(*rows, strict=True)
    columns = [strings(names), *(rows_at(np.array(each, np.int64)) for each in numbers)]
    return pa.Table.from_arrays(columns, ["contract", "vulnerable", "tricks", "score"])
