"""`trickwise leaderboard`"""

from pathlib import Path

import click

from trickwise.commands.options import format_option
from trickwise.commands.sql import print_query
from trickwise.commands.summary import print_grid, print_leaderboard
from trickwise.core.game import Game
from trickwise.opening import open_dataset


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=Path)
@click.option("--head-to-head", is_flag=True, help="Print only each pairing's margin.")
@click.option("--win-rates", is_flag=True, help="In Spades, print the shares of games won.")
@format_option
def leaderboard(folders: tuple[Path, ...], head_to_head: bool, win_rates: bool, form: str) -> None:
    """Rank the robots of a results folder, or of several together."""
    dataset = open_dataset(*folders)
    if win_rates:
        print_query(dataset.connect(), _win_rates(dataset.game, by_pair=head_to_head), form)
    elif not head_to_head:
        print_leaderboard(dataset, form)
    elif form == "table":
        print_grid(dataset)
    else:
        print_query(dataset.connect(), "FROM head_to_head ORDER BY robot, opponent", form)


def _win_rates(game: Game, *, by_pair: bool) -> str:
    if "winner" not in game.details:
        raise click.UsageError(f"{game.name} is not played in games that are won or lost")
    if by_pair:
        return "FROM win_rates ORDER BY robot, opponent"
    return """
        SELECT rank, robot, rating, games, win_rate, rates.low, rates.high
        FROM leaderboard JOIN stored.overall_win_rates rates USING (robot) ORDER BY rank, robot
    """
