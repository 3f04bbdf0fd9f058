"""`trickwise connect`"""

import sys
from contextlib import redirect_stdout

import click

from trickwise.commands.options import Seconds, format_option
from trickwise.commands.output import print_rows


@click.command()
@click.argument("robot")
@click.option(
    "--seat",
    "seats",
    metavar="SEAT",
    multiple=True,
    required=True,
    help="N, E, S or W; or several, such as NS, each on its own connection.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The manager's address.")
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="N",
    default=2000,
    show_default=True,
    help="The manager's port.",
)
@click.option("--name", help="The team's name.  [default: the robot's]")
@click.option("--seed", help="Fixes the robot's random numbers.  [default: random]")
@click.option(
    "--wait",
    type=Seconds(0.001),
    default=600,
    show_default=True,
    help="How long the manager may stay silent.",
)
@format_option
def connect(
    robot: str,
    seats: tuple[str, ...],
    host: str,
    port: int,
    name: str | None,
    seed: str | None,
    wait: float,
    form: str,
) -> None:
    """Play ROBOT at someone else's table until the session ends, then list the boards."""
    from secrets import token_hex

    from trickwise.robots.protocols.bluechip.messages import read_seats
    from trickwise.table.bluechip.client import Outcome, play_seats
    from trickwise.tournament.workers.inspector import admitted

    wanted = read_seats(",".join(seats))
    seed = ascii(seed) if seed else token_hex(16)
    entrant = admitted(robot, "bridge", in_process=True)
    outcomes: list[Outcome] = []
    try:
        with redirect_stdout(sys.stderr):
            for outcome in play_seats(
                entrant, wanted, (host, port), team=name or entrant.name, seed=seed, patience=wait
            ):
                outcomes.append(outcome)  # One by one, to keep them if a later board fails.
    finally:
        if outcomes or not sys.exception():
            outcomes.sort(key=lambda outcome: (outcome.board, outcome.seat))
            print_rows(form, Outcome._fields, outcomes)
