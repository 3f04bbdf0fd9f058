"""`trickwise serve`"""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import click

from trickwise.commands.match import print_match
from trickwise.commands.options import Seconds, format_option, tournament_options
from trickwise.core.errors import UsageError


@click.command()
@click.argument("robot", required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65534),
    metavar="N",
    default=2000,
    show_default=True,
    help="0 takes any free port.",
)
@click.option(
    "--seats",
    type=click.Choice(["NESW", "NS", "EW"], case_sensitive=False),
    metavar="NESW|NS|EW",
    default="NESW",
    help="Four programs, or a pair that plays each deal twice.  [default: NESW]",
)
@click.option(
    "--name",
    "names",
    metavar="NAME",
    multiple=True,
    help="An outside team's name in the results.  [default: guest]",
)
@click.option(
    "--profile",
    "profiles",
    metavar="[SEAT=|NAME=]PROFILE",
    multiple=True,
    help="The programs' habits: standard, ben, bridge_env or wbridge5. May be repeated.",
)
@click.option(
    "--wait",
    type=Seconds(0),
    default=30,
    show_default=True,
    help="How long a seat may stay empty between boards.",
)
@click.option("--delay", type=Seconds(0, 5), default=0, help="A pause before each line sent.")
@click.option(
    "--transcript",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Add every line sent and received to this file.",
)
@tournament_options("boards", "seed", "rules", "deals", "out", "move_time", "memory")
@format_option
def serve(
    robot: str | None,
    host: str,
    port: int,
    seats: str,
    names: tuple[str, ...],
    profiles: tuple[str, ...],
    wait: float,
    delay: float,
    transcript: Path | None,
    out: str | None,
    form: str,
    **options: Any,
) -> None:
    """Play a match between ROBOT and programs that connect, and say which is better.

    Without ROBOT, two outside teams meet. The same command again plays only what is missing.
    """
    from trickwise.results import Results
    from trickwise.robots.loading.reference import read_reference
    from trickwise.table.bluechip.manager import Manager
    from trickwise.table.bluechip.teams import Listeners, assign_profiles, outside_teams
    from trickwise.tournament.config.spec import Spec
    from trickwise.tournament.running.run import run_tournament

    if out == "" or not host:
        raise UsageError(f"--{'out' if host else 'host'} is empty")
    own = [] if robot is None else [read_reference(robot)]
    teams = outside_teams(names, (own[0].alias or own[0].short) if own else None, seats, delay)
    assign_profiles(teams, profiles)
    spec = Spec(
        game="bridge",
        robots=[*(team.reference for team in teams), *own],
        workers=0,
        progress=True,
        out=Path(out).expanduser() if out else None,
        **options,
    )
    with closing(Listeners(teams, host, port, transcript)) as listeners:
        folder, entered, _ = run_tournament(spec, partial(Manager, listeners=listeners, wait=wait))
    print_match(Results(folder).match(*entered), form)
