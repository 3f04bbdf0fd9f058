"""`trickwise leaderboard`"""

from contextlib import closing
from pathlib import Path

import click

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.database.folders import comparable_groups
from trickwise.commands import markdown
from trickwise.commands.options import verdict_format_option
from trickwise.commands.output import as_text
from trickwise.commands.sql import print_query
from trickwise.commands.summary import print_grid, print_leaderboard
from trickwise.core.errors import listed
from trickwise.core.game import Game
from trickwise.opening import open_dataset, results_in


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=Path)
@click.option("--head-to-head", is_flag=True, help="Print only each pairing's margin.")
@click.option("--win-rates", is_flag=True, help="In Spades, print the shares of games won.")
@verdict_format_option
def leaderboard(folders: tuple[Path, ...], head_to_head: bool, win_rates: bool, form: str) -> None:
    """Rank the robots of a results folder, of several together, or of a folder of folders."""
    found = results_in(*folders)
    # Folders that were named are meant to be combined, but those that were found may be unrelated.
    groups = comparable_groups(found) if len(folders) == 1 and len(found) > 1 else [found]
    if len(groups) > 1 and form in ("json", "csv"):
        some = " and ".join(str(group[0]) for group in groups[:2])
        raise click.UsageError(f"{some} differ in game or rules: name the folders to combine")
    for at, group in enumerate(groups):
        with closing(open_dataset(*group)) as dataset:
            if len(groups) > 1:
                title = f"{dataset.game.name.capitalize()}, from {listed([*map(str, group)], 5)}"
                title = as_text(title, form)
                print("\n" * bool(at) + f"{title}\n")
            _print_one(dataset, head_to_head, win_rates, form)
    if form == "markdown":
        flags = ["--head-to-head"] * head_to_head + ["--win-rates"] * win_rates
        print(f"\nTo repeat it:\n\n{markdown.command(['leaderboard', *map(str, folders), *flags])}")


def _print_one(dataset: Dataset, head_to_head: bool, win_rates: bool, form: str) -> None:
    if win_rates:
        print_query(dataset.connect(), _win_rates(dataset.game, by_pair=head_to_head), form)
    elif not head_to_head:
        print_leaderboard(dataset, form)
    elif form in ("table", "markdown"):
        print_grid(dataset, form=form)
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
