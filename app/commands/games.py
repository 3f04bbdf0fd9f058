"""`trickwise games`"""

import sys

import click

from trickwise.commands.options import format_option, rule_option
from trickwise.commands.output import print_rows, visible


@click.group(invoke_without_command=True)
@click.pass_context
def games(context: click.Context) -> None:
    """List, write and check games."""
    if not context.invoked_subcommand:
        context.invoke(list_games)


@games.command("list")
@format_option
def list_games(form: str) -> None:
    """List the games that can be named, with their house rules."""
    from trickwise.catalogue import GameListing, game_catalogue

    print_rows(form, GameListing._fields, game_catalogue())


@games.command()
@click.argument("name")
def new(name: str) -> None:
    """Write NAME.py, a small game that works, to be changed into yours."""
    from shlex import quote

    from trickwise.workbench.new import write_game

    file = quote(str(write_game(name)))
    steps = f"trickwise games check {file}", f"trickwise match ismcts random --game {file}"
    click.echo("\n  ".join([f"Wrote {file}. Next:", *steps]), err=True)


@games.command()
@click.argument("game")
@click.option(
    "--boards",
    type=click.IntRange(1, 100_000),
    default=200,
    metavar="N",
    help="Games to play under the usual rules. Other rules get a tenth.  [default: 200]",
)
@click.option("--seed", default="check", help="Fixes the deals.")
@rule_option
def check(game: str, boards: int, seed: str, rules: dict[str, str]) -> None:
    """Hold a game in Python to the promises that ours keep. The status is 1 if it breaks one."""
    from trickwise.core.errors import GameError
    from trickwise.workbench.game_check import check_game

    try:
        for line in check_game(game, rules, boards, seed):
            print(visible(line))
    except GameError as error:
        print(visible(f"Problem: {error}", keep="\n"))
        sys.exit(1)
