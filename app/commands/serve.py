"""`trickwise serve`"""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from trickwise.commands.match import print_match
from trickwise.commands.options import format_option, rule_option
from trickwise.commands.output import visible
from trickwise.core.errors import UsageError, unknown

if TYPE_CHECKING:
    from trickwise.core.seats import Seat
    from trickwise.robots.bridge.bluechip.lobby import Chair

log = logging.getLogger("trickwise")


class Seconds(click.FloatRange):
    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(seconds := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number.", param, ctx)
        return seconds


@click.command(short_help="Manage a bridge table for outside programs (Blue Chip protocol).")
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
    type=Seconds(0, 1e6),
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
@click.option("--boards", type=int, metavar="N", help="Boards to play.  [default: 1000]")
@click.option("--seed", help="Fixes the deals.  [default: the folder's own, or random]")
@rule_option
@click.option(
    "--deals", type=click.Path(path_type=Path), metavar="FILE", help="Play this file's deals."
)
@click.option(
    "--out", metavar="DIR", help="The results folder.  [default: a new one under results/]"
)
@click.option(
    "--move-time", type=float, metavar="SECONDS", help="The limit for a move.  [default: 10]"
)
@click.option(
    "--memory", type=int, metavar="MB", help="How much ROBOT's process may grow.  [default: 2000]"
)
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
    from trickwise.analysis.results import Results
    from trickwise.robots.bridge.bluechip.lobby import Lobby
    from trickwise.robots.reference import Reference, read_reference
    from trickwise.serving import Manager, ServingPool, Team
    from trickwise.tournament.driver import run_tournament
    from trickwise.tournament.spec import Spec

    defaults = ("guest",) if robot else ("guest1", "guest2")
    if len(names) > len(defaults):
        raise UsageError("give one --name for each outside team")
    names += defaults[len(names) :]
    if len(set(names)) < len(names):
        raise UsageError(f"two teams are named {names[0]!r}")
    if out == "" or not host:
        raise UsageError(f"--{'out' if host else 'host'} is empty")
    own = [read_reference(robot)] if robot else []
    opponents = [each.alias or each.short for each in own] or names[::-1]
    chairs = _chairs(names, opponents, seats, profiles, delay)

    with ExitStack() as stack:
        file = transcript and stack.enter_context(transcript.open("a", 1, "utf-8"))
        teams: list[Team] = []
        for at, (name, its) in enumerate(chairs.items()):
            for chair in its.values():
                stack.callback(_dismiss, chair)
                if file:
                    chair.trace = partial(_write_line, file, "" if robot else f"{name} ")
            # Two pairs make one table, at one port. Two teams of four both have a North.
            if len(its) == 4 or not teams:
                listed = [its] if len(its) == 4 else chairs.values()
                offered = [chair for team in listed for chair in team.values()]
                lobby = Lobby(offered, host, port and port + at, log.info)
                stack.enter_context(closing(lobby))
            teams.append(Team(name, its, lobby, f"{host}:{lobby.port}"))
        robots: list[Reference] = [*(team.reference for team in teams), *own]
        spec = Spec(
            robots=robots, workers=0, out=Path(out).expanduser() if out else None, **options
        )
        folder, entered = run_tournament(
            spec, progress=True, pool_for=lambda given: ServingPool(Manager(given, teams, wait))
        )
    print_match(Results(folder).match(*entered), form)


def _chairs(
    names: Sequence[str],
    opponents: Sequence[str],
    seats: str,
    profiles: Sequence[str],
    delay: float,
) -> dict[str, dict[Seat, Chair]]:
    from trickwise.core.seats import SEATS
    from trickwise.robots.bridge.bluechip.lobby import Chair
    from trickwise.robots.bridge.bluechip.messages import read_seats
    from trickwise.robots.bridge.bluechip.profiles import Profile, profile_named

    first = read_seats(seats)
    second = [seat for seat in SEATS if seat not in first] or first
    chairs = {
        name: {seat: Chair(seat, Profile(), opponent, delay) for seat in its}
        for name, opponent, its in zip(names, opponents, (first, second), strict=False)
    }
    everyone = [chair for team in chairs.values() for chair in team.values()]
    for text in sorted(profiles, key=lambda text: "=" in text):  # The general ones go first.
        whose, _, profile = text.rpartition("=")
        if whose in chairs:
            chosen = list(chairs[whose].values())
        else:
            try:
                chosen = [c for c in everyone if c.seat in (read_seats(whose) if whose else SEATS)]
            except UsageError:
                chosen = []
        if not chosen:
            known = [*dict.fromkeys(chair.seat.value for chair in everyone), *chairs]
            raise UsageError(f"--profile: {unknown('seat or team', whose, known)}")
        for chair in chosen:
            chair.profile = profile_named(profile)
    return chairs


def _dismiss(chair: Chair) -> None:
    if chair.session:
        chair.session.close()
    elif chair.line:
        chair.line.close()


def _write_line(file: TextIO, team: str, chair: Chair, is_sent: bool, text: str) -> None:
    way = f"TM>{chair.seat}" if is_sent else f"{chair.seat}>TM"
    if not file.closed:
        file.write(f"{team}{way} {visible(text)}\n")
