"""`trickwise show`"""

from pathlib import Path

import click

from trickwise.commands.options import (
    board_option,
    folder_argument,
    format_option,
    moment_options,
    robots_option,
)
from trickwise.commands.output import print_rows, visible

NAMES = ("robot", "opponent", "north", "east", "south", "west")


@click.command()
@folder_argument
@board_option
@robots_option
@click.option("--explain", is_flag=True, help="Load the robots, and ask what their calls meant.")
@click.option("--record", is_flag=True, help="Print a position record: of --move, or of a fault.")
@moment_options
@format_option
def show(
    folder: Path,
    board: int,
    robots: tuple[str, ...],
    explain: bool,
    record: bool,
    form: str,
    **moment: int | None,
) -> None:
    """Print a board's hands, auction, tricks and score at each table."""
    from trickwise.analysis.results import Results

    results = Results(folder)
    if record or any(value is not None for value in moment.values()):
        print(results.position(board, *robots, **moment))
        return
    text = results.show(board, *robots, explain=explain)
    if form == "table":
        print(visible(text, keep="\n"))
        return
    rows = results.sql(f"FROM results WHERE board = {board}")
    rows = [row for row in rows if set(robots) <= {row[name] for name in NAMES}]
    print_rows(form, list(rows[0]), [list(row.values()) for row in rows])
