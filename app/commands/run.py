"""`trickwise run`"""

from pathlib import Path
from typing import Any

import click

from trickwise import api
from trickwise.commands.options import format_option, tournament_options
from trickwise.commands.summary import print_leaderboard
from trickwise.opening import open_dataset
from trickwise.results import dataset_of
from trickwise.tournament.running.run import SetAsideError


@click.command()
@click.argument("entries", metavar="SPEC.toml | ROBOT...", nargs=-1, required=True)
@tournament_options()
@format_option
def run(entries: tuple[str, ...], form: str, **options: Any) -> None:
    """Play a round robin of the named robots, or the tournament in a TOML spec.

    Options override the spec. The same command again plays only what is missing.
    """
    if len(entries) == 1 and Path(entries[0]).is_dir():
        raise click.UsageError(f"to carry {entries[0]} on, repeat the command that began it")
    specs = [entry for entry in entries if entry.lower().endswith(".toml")]
    is_spec = len(entries) == len(specs) == 1
    if not is_spec and any("=" not in entry for entry in specs):
        raise click.UsageError("give one spec or some robots, not both")
    try:
        results = api.run(entries[0] if is_spec else entries, progress=True, **options)
    except SetAsideError as error:
        print_leaderboard(open_dataset(error.folder), form)
        raise
    print_leaderboard(dataset_of(results), form)
