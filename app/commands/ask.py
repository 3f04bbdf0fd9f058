"""`trickwise ask`"""

import faulthandler
from typing import Any, BinaryIO

import click

from trickwise.commands.options import format_option, rule_option
from trickwise.commands.output import print_record, visible


@click.command()
@click.argument("robot")
@click.option("--hand", metavar="AKQ32.K4.J98.762", help="The cards of the seat to call.")
@click.option("--auction", default="", metavar="'1H Pass'", help="The calls so far.")
@click.option("--dealer", metavar="SEAT", help="[default: N]")
@click.option("--vulnerable", metavar="None|NS|EW|All", help="In bridge.  [default: None]")
@click.option("--game", metavar="GAME", help="[default: the robot's own]")
@rule_option
@click.option("--seed", default="", help="Fixes the robot's random numbers.")
@click.option(
    "--position",
    type=click.File("rb"),
    metavar="FILE",
    help="A position record in place of all these, or - to paste one. It may be in the play.",
)
@format_option
def ask(robot: str, position: BinaryIO | None, form: str, **question: Any) -> None:
    """Print ROBOT's call for a hand and an auction, then its meaning if the robot tells it."""
    from trickwise.core.positions.record import record_in
    from trickwise.workbench.ask import Question, answer_to

    asked: object
    if position and not any(question.values()):
        asked = record_in(position, getattr(position, "name", "<stdin>"))
    elif question["hand"] is not None and not position:
        asked = Question(**question)
    else:
        raise click.UsageError("give --hand with its options, or --position alone")
    faulthandler.enable(2)  # A compiled robot's crash would otherwise say nothing.
    answer = answer_to(robot, asked)._asdict()
    if form != "table":
        print_record(form, answer)
    else:
        print(*map(visible, filter(None, (answer["action"], answer["meaning"]))), sep="\n")
