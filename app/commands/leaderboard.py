"""`trickwise leaderboard`"""

from pathlib import Path

import click

from trickwise.commands.options import format_option
from trickwise.commands.summary import print_grid, print_leaderboard


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=Path)
@click.option("--head-to-head", is_flag=True, help="Print only each pairing's margin.")
@format_option
def leaderboard(folders: tuple[Path, ...], head_to_head: bool, form: str) -> None:
    """Rank the robots of a results folder, or of several together."""
    from trickwise.analysis.dataset.dataset import Dataset
    from trickwise.commands.sql import print_query

    dataset = Dataset(*folders)
    if not head_to_head:
        print_leaderboard(dataset, form)
    elif form == "table":
        print_grid(dataset)
    else:
        print_query(dataset.connect(), "FROM head_to_head ORDER BY robot, opponent", form)
