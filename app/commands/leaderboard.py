"""`trickwise leaderboard`"""

from pathlib import Path

import click

from trickwise.commands.options import folder_argument, format_option
from trickwise.commands.summary import print_grid, print_leaderboard


@click.command()
@folder_argument
@click.option("--head-to-head", is_flag=True, help="Print only each pairing's margin.")
@format_option
def leaderboard(folder: Path, head_to_head: bool, form: str) -> None:
    """Rank the robots of a results folder."""
    from trickwise.analysis.results import Results
    from trickwise.commands.sql import print_query

    results = Results(folder)
    if not head_to_head:
        print_leaderboard(results, form)
    elif form == "table":
        print_grid(results)
    else:
        print_query(results.connect(), "FROM head_to_head ORDER BY robot, opponent", form)
