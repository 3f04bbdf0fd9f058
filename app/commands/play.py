"""`trickwise play`"""

from contextlib import closing
from pathlib import Path
from typing import Any

import click

from trickwise.commands.options import game_option, rule_option


@click.command()
@game_option
@click.option("--seat", help="Yours.  [default: S]")
@click.option("--opponents", metavar="ROBOT", help="The robot on your left and right.")
@click.option("--partner", metavar="ROBOT", help="The robot opposite.  [default: as opponents]")
@click.option("--adviser", metavar="ROBOT", help="The robot that hints.  [default: as partner]")
@click.option("--seed", help="Fixes the deals.  [default: random]")
@click.option("--board", type=click.IntRange(1, 10**9), metavar="N", help="The first to play.")
@rule_option
@click.option("--contract", metavar="'4H S'", help="In bridge, play this in place of an auction.")
@click.option("--resume", type=Path, metavar="FILE", help="Carry on from a position record.")
@click.option("--open-cards", is_flag=True, help="Show all four hands.")
@click.option("--web", is_flag=True, help="Play in the browser.")
@click.option(
    "--port", type=click.IntRange(1, 65535), metavar="N", help="For --web.  [default: a free one]"
)
@click.option("--no-browser", is_flag=True, help="With --web, only print the address.")
def play(
    contract: str | None,
    open_cards: bool,
    web: bool,
    port: int | None,
    no_browser: bool,
    **choices: Any,
) -> None:
    """Take a seat against robots, in the terminal or the browser."""
    if not web and (port or no_browser):
        raise click.UsageError("--port and --no-browser go with --web")
    from trickwise.table.new_session import sit_down
    from trickwise.table.terminal import Terminal, read_contract

    with closing(sit_down(**choices)) as session:
        if contract is not None:
            session.assign(*read_contract(contract, session.person))
        if web:
            from trickwise.table.browser.server import serve

            serve(session, port or 0, open_cards=open_cards, opens_browser=not no_browser)
        else:
            Terminal(session, open_cards=open_cards).run()
