"""`trickwise solve`"""

from pathlib import Path
from typing import Any

import click

from trickwise.commands.options import address_option, folder_argument, format_option
from trickwise.commands.output import print_rows, print_table, to_json, visible

AGAINST_PAR = """
    SELECT robot, boards, mean, mean - reach AS low, mean + reach AS high, at_par FROM (
        SELECT robot, count(*) AS boards, avg(imps) AS mean, avg(at_par) AS at_par,
            stored.t95(count(*) - 1) * stddev(imps) / sqrt(count(*)) AS reach
        FROM (
            SELECT robot, avg(imps) AS imps, avg((imps = 0)::INT) AS at_par
            FROM against_par GROUP BY robot, board
        )
        GROUP BY robot
    )
    ORDER BY mean DESC, robot
"""


@click.command()
@folder_argument
@click.option("--board", type=int, metavar="N", help="One board, with each card that cost a trick.")
@click.option("--cards", is_flag=True, help="Also keep each card's cost, for the view `cards`.")
@click.option("--against-par", is_flag=True, help="Print each robot's IMPs against par.")
@click.option(
    "--workers", type=int, metavar="N", help="0 solves in this process.  [default: all cores]"
)
@address_option
@format_option
def solve(
    folder: Path, board: int | None, cards: bool, against_par: bool, form: str, **pool: Any
) -> None:
    """Find each board's par, and keep it in the folder as the view `par`."""
    from trickwise.commands.sql import print_query
    from trickwise.results import Results, dataset_of

    if board is not None and (cards or against_par):
        raise click.UsageError("--cards and --against-par are for the whole folder, not a --board")
    results = Results(folder)
    if board is None:
        results.solve(progress=True, cards=cards, **pool)
        columns = "board, ns_score, contracts" if form == "table" else "*"
        query = AGAINST_PAR if against_par else f"SELECT {columns} FROM par ORDER BY board"
        print_query(results.connect(), query, form)
        return
    from trickwise.workbench.solve_board import COSTLY_COLUMNS, solve_board

    found = solve_board(dataset_of(results), board)
    if form == "json":
        costly = [dict(zip(COSTLY_COLUMNS, row, strict=True)) for row in found.costly_cards]
        print(to_json(found._asdict() | {"costly_cards": costly}))
    elif form == "csv":
        print_rows(form, COSTLY_COLUMNS, found.costly_cards)
    else:
        print("Tricks, by declarer\n")
        strains = list(found.tricks)[::-1]
        rows = [[seat, *(found.tricks[s][at] for s in strains)] for at, seat in enumerate("NESW")]
        print_table(["", *strains], rows)
        contracts = " or ".join(found.contracts) or "passed out"
        print(visible(f"\nPar is N-S {found.ns_score:+}: {contracts}.\n", keep="\n"))
        if found.costly_cards:
            print("Cards that cost a trick\n")
            print_table(COSTLY_COLUMNS, found.costly_cards)
        else:
            print("No card cost a trick.")
