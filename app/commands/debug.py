"""`trickwise debug`"""

import signal
from pathlib import Path

import click

from trickwise.commands.options import folder_argument
from trickwise.commands.output import visible


@click.command()
@folder_argument
@click.option("--board", type=int, metavar="N", help="[default: the first with a fault]")
@click.option("--robot", metavar="NAME", help="Whose fault, if several robots failed.")
def debug(folder: Path, board: int | None, robot: str | None) -> None:
    """Replay a board up to a fault, and open pdb on the failing move.

    After an exception pdb opens where it was raised. For other faults it stops at the start of the
    move, with no limit of time or memory. A compiled robot's move is only run again.
    """
    import faulthandler
    import inspect
    import pdb

    from trickwise.core.errors import brief
    from trickwise.opening import open_dataset
    from trickwise.robots.runtime.faults import describe_exception
    from trickwise.workbench.debug import moment_of_fault

    moment = moment_of_fault(open_dataset(folder), board, robot)
    fault = moment.fault
    story = (
        f"{moment.position}\n\nThe fault in seat {fault.seat} was {fault.kind}:\n{fault.detail}\n"
    )
    print(visible(story, keep="\n"), flush=True)
    faulthandler.enable()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # Ctrl-C is the debugger's now.
    try:
        with moment.surroundings.moving(moment.view):
            method = moment.find_method()
            if inspect.isbuiltin(method):
                print("pdb cannot enter a compiled robot: run this command under gdb.", flush=True)
            if fault.kind == "exception" or inspect.isbuiltin(method):
                print(f"This time the robot answers {brief(method(moment.view))}.")
            elif (answer := pdb.runcall(method, moment.view)) is not None:
                print(f"The robot answers {brief(answer)}.")
    except (Exception, SystemExit) as error:
        print(visible(f"It fails again:\n{describe_exception(error)}", keep="\n"))
        pdb.post_mortem(error.__traceback__)
