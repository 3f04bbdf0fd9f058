"""`trickwise show`"""

from pathlib import Path

import click

from trickwise.commands.options import board_option, folder_argument, format_option
from trickwise.commands.output import print_rows, visible

NAMES = ("robot", "opponent", "north", "east", "south", "west")


@click.command()
@folder_argument
@board_option
@click.option(
    "--robot", "robots", metavar="NAME", multiple=True, help="Only its tables. May be repeated."
)
@format_option
def show(folder: Path, board: int, robots: tuple[str, ...], form: str) -> None:
    """Print a board's hands, auction, tricks and score at each table."""
    from trickwise.analysis.results import Results

    results = Results(folder)
    text = results.show(board, *robots)
    if form == "table":
        print(visible(text, keep="\n"))
        return
    rows = results.sql(f"FROM results WHERE board = {board}")
    rows = [row for row in rows if set(robots) <= {row[name] for name in NAMES}]
    print_rows(form, list(rows[0]), [list(row.values()) for row in rows])
