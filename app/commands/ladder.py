"""`trickwise ladder`"""

from pathlib import Path
from typing import Any

import click

from trickwise.commands.options import Seconds, folder_argument, format_option, tournament_options
from trickwise.commands.output import print_rows, signed, visible
from trickwise.commands.summary import print_leaderboard
from trickwise.core.errors import UsageError, unknown
from trickwise.core.game import DEFAULT_GAME, game_named
from trickwise.core.text.words import counted
from trickwise.ladder.ladder import Ladder, new_ladder
from trickwise.opening import open_dataset
from trickwise.tournament.config.spec import Spec

_playing_options = tournament_options("workers", "address")


@click.group()
def ladder() -> None:
    """Keep a standing league. `leaderboard`, `sql` and `report` take its folder."""


@ladder.command()
@folder_argument
@click.option(
    "--house", metavar="ROBOT", help="Ratings count from it.  [default: a quick built-in]"
)
@click.option("--move-time", type=Seconds(0.001), help="The limit for a move.  [default: 2]")
@click.option("--seed", help="Whoever guesses it knows every deal.  [default: random]")
@tournament_options("game", "rules", "memory")
def new(folder: Path, house: str | None, **options: Any) -> None:
    """Make a ladder in a new folder."""

    house = house or game_named(options["game"] or DEFAULT_GAME).robots.steady
    settings = {name: value for name, value in options.items() if value is not None}
    new_ladder(folder, Spec(robots=[house, house], **settings))
    click.echo(visible(f"Made the ladder {folder}, whose house robot is {house}."), err=True)


@ladder.command()
@click.argument("place", metavar="DIR|URL")
@click.argument("robot")
@click.option("--name", help="The entrant. At a URL, the token says who.")
@click.option("--token", envvar="TRICKWISE_TOKEN", help="For a URL.  [default: TRICKWISE_TOKEN]")
@click.option("--sandbox", is_flag=True, help="It is a stranger's, and must always run in one.")
def submit(place: str, robot: str, name: str | None, token: str | None, sandbox: bool) -> None:
    """Copy and check ROBOT, and make it an entrant's latest version."""
    if place.lower().startswith(("http://", "https://")):
        from trickwise.ladder.site.client import upload

        if sandbox:
            raise click.UsageError(
                "packing ROBOT runs it here, so upload a stranger's in a browser"
            )
        if not token:
            raise click.UsageError("give the --token that the organiser issued")
        click.echo(visible(upload(place, robot, token.strip(), name)), err=True)
        return

    if name is None:
        raise click.UsageError("give the entrant's --name")
    version, is_new = Ladder(Path(place)).submit(name, robot, is_sandboxed=sandbox)
    fate = "is on the ladder" if is_new else "is unchanged, and keeps its boards"
    click.echo(f"Version {version.number} of {name} {fate}.", err=True)


@ladder.command()
@folder_argument
@click.argument("name")
def withdraw(folder: Path, name: str) -> None:
    """Take an entrant off the leaderboard. Its history stays, and a submission brings it back."""
    Ladder(folder).withdraw(name)
    click.echo(f"Withdrew {name}.", err=True)


@ladder.command()
@folder_argument
@click.argument("name")
@click.option("--revoke", is_flag=True, help="End the entrant's token, and issue none.")
def token(folder: Path, name: str, revoke: bool) -> None:
    """Print a new token with which NAME can upload. Any earlier one stops working."""
    if revoke:
        Ladder(folder).revoke_token(name)
        click.echo(f"{name} has no token now.", err=True)
    else:
        print(Ladder(folder).issue_token(name))


@ladder.command()
@folder_argument
@click.argument("copy", type=click.Path(path_type=Path))
def backup(folder: Path, copy: Path) -> None:
    """Copy the ladder to a new folder, even while it plays. The copy is a ladder too."""
    from trickwise.ladder.backup import back_up

    boards = counted(back_up(folder, copy), "board")
    click.echo(visible(f"Copied {folder} to {copy}, with {boards}."), err=True)


@ladder.command()
@folder_argument
@click.argument("name")
@format_option
def history(folder: Path, name: str, form: str) -> None:
    """Print each of an entrant's versions, and whether it beats the one before."""
    standings = Ladder(folder).standings()
    if not (rows := standings.history(name)):
        raise UsageError(unknown("entrant", name, {each.entrant for each in standings.versions}))
    names = [*rows[0]]
    if form == "table":
        figures = ["rating", "low", "high", "gain", "gain_low", "gain_high"]
        names = ["version", "state", "boards", "faults", *figures, "verdict"]
        for row in rows:
            row |= {key: signed(row[key], 2) for key in figures} | {"verdict": row["verdict"] or ""}
    print_rows(form, names, [[row[key] for key in names] for row in rows])


@ladder.command()
@folder_argument
@click.option("--boards", type=click.IntRange(1), metavar="N", help="Stop after so many more.")
@click.option("--until-settled", is_flag=True, help="Stop where it would rest.")
@_playing_options
@format_option
def run(folder: Path, boards: int | None, until_settled: bool, form: str, **options: Any) -> None:
    """Play the matches that say most about the order, and rest whenever that is settled."""
    from trickwise.ladder.runner import running

    with running(Ladder(folder), **options) as runner:
        runner.run(boards, until_settled=until_settled)
    print_leaderboard(open_dataset(folder), form)


@ladder.command()
@folder_argument
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, help="0 is any.  [default: 8000]"
)
@click.option(
    "--public-name", "names", metavar="HOST[:PORT]", multiple=True, help="That of a proxy."
)
@_playing_options
def serve(folder: Path, host: str, port: int, names: tuple[str, ...], **options: Any) -> None:
    """Run the ladder and its web site, until Ctrl-C."""
    from trickwise.ladder.runner import running
    from trickwise.ladder.site.server import serving

    opened = Ladder(folder)
    with running(opened, **options) as runner, serving(opened, host, port, names) as address:
        click.echo(address)
        runner.run()
