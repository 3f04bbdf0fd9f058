"""`trickwise solve`"""

from pathlib import Path

import click

from trickwise.commands.options import address_option, folder_argument, format_option
from trickwise.commands.output import print_rows, print_table, to_json, visible


@click.command()
@folder_argument
@click.option("--board", type=int, metavar="N", help="One board, with each card that cost a trick.")
@click.option(
    "--workers", type=int, metavar="N", help="0 solves in this process.  [default: all cores]"
)
@address_option
@format_option
def solve(
    folder: Path, board: int | None, workers: int | None, address: str | None, form: str
) -> None:
    """Find each board's par, and keep it in the folder as the view `par`."""
    from trickwise.analysis.results import Results, dataset_of
    from trickwise.commands.sql import print_query

    results = Results(folder)
    if board is None:
        results.solve(workers=workers, address=address, progress=True)
        columns = "board, ns_score, contracts" if form == "table" else "*"
        print_query(results.connect(), f"SELECT {columns} FROM par ORDER BY board", form)
        return
    from trickwise.analysis.bridge.hindsight import COSTLY_COLUMNS, hindsight

    found = hindsight(dataset_of(results), board)
    if form == "json":
        cards = [dict(zip(COSTLY_COLUMNS, row, strict=True)) for row in found.costly_cards]
        print(to_json(found._asdict() | {"costly_cards": cards}))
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
