"""`trickwise connect`"""

import logging
import secrets
import sys
from contextlib import ExitStack, closing, redirect_stdout
from pathlib import Path

import click

from trickwise.commands.options import format_option
from trickwise.commands.output import print_rows
from trickwise.commands.serve import Seconds

log = logging.getLogger("trickwise")


@click.command(short_help="Seat a bridge robot at a table manager (Blue Chip protocol).")
@click.argument("robot")
@click.option(
    "--seat",
    "seats",
    metavar="SEAT",
    multiple=True,
    required=True,
    help="N, E, S or W; or several, such as NS, each on a line of its own.",
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The manager's address.")
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", default=2000, show_default=True)
@click.option("--name", help="The team's name.  [default: the robot's]")
@click.option("--seed", help="Fixes the robot's random numbers.  [default: random]")
@click.option(
    "--wait",
    type=Seconds(0.001, 1e6),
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
    from queue import SimpleQueue
    from threading import Thread

    from trickwise.core.game import game_named
    from trickwise.robots.bridge.bluechip.client import Client, Outcome, dial
    from trickwise.robots.bridge.bluechip.messages import read_seats
    from trickwise.robots.occupant import seated
    from trickwise.robots.resolve import resolve_all
    from trickwise.tournament.admission import admit

    wanted = read_seats(",".join(seats))
    seed = ascii(seed) if seed else secrets.token_hex(16)
    [entrant] = admit(resolve_all([robot], "bridge", Path()), "bridge", in_process=True)
    outcomes: list[Outcome] = []
    endings: SimpleQueue[BaseException | None] = SimpleQueue()

    def play(client: Client) -> None:
        try:
            for outcome in client.play(name or entrant.name):
                outcomes.append(outcome)  # One by one, to keep them if a later board fails.
            endings.put(None)
        except BaseException as error:
            endings.put(error)

    try:
        with redirect_stdout(sys.stderr), ExitStack() as lines:
            for seat in wanted:
                occupant = seated(entrant, game_named("bridge"))
                line = lines.enter_context(closing(dial(host, port, wait)))
                client = Client(line, seat, occupant, seed, wait)
                Thread(target=play, args=[client], daemon=True).start()
            log.info("Connected to %s:%d.", host, port)
            for _ in wanted:
                if error := endings.get():
                    raise error
    finally:
        if outcomes:
            rows = sorted(outcomes, key=lambda row: (row.board, "NESW".index(row.seat)))
            print_rows(form, Outcome._fields, rows)
    if not outcomes:
        print_rows(form, Outcome._fields, [])
