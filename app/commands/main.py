"""The group of commands, and the one place where errors become messages and exit statuses."""

import logging
import os
import signal
import sys
from typing import Any

import click

from trickwise.commands.ask import ask
from trickwise.commands.connect import connect
from trickwise.commands.debug import debug
from trickwise.commands.exchange import export, import_
from trickwise.commands.leaderboard import leaderboard
from trickwise.commands.match import match
from trickwise.commands.output import visible
from trickwise.commands.play import play
from trickwise.commands.report import report
from trickwise.commands.robots import robots
from trickwise.commands.run import run
from trickwise.commands.serve import serve
from trickwise.commands.show import show
from trickwise.commands.solve import solve
from trickwise.commands.sql import sql
from trickwise.commands.study import study
from trickwise.commands.why import why
from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.version import VERSION

FAILED, MISUSED = 1, 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        log = logging.getLogger("trickwise")
        log.handlers, log.propagate = [logging.StreamHandler()], False
        log.setLevel(logging.INFO)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="backslashreplace")
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except TrickwiseError as error:
            click.echo("Error: " + visible(str(error), keep="\n"), err=True)
            ctx.exit(MISUSED if isinstance(error, UsageError) else FAILED)
        except KeyboardInterrupt:
            resumes = ctx.invoked_subcommand in ("match", "run", "serve")
            click.echo(f"Interrupted.{' The same command carries on.' * resumes}", err=True)
            ctx.exit(FAILED)
        except BrokenPipeError:  # The reader, such as `head`, has had enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            ctx.exit(0)
        except OSError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(FAILED)


@click.group(
    cls=_Commands,
    commands=[
        match,
        run,
        leaderboard,
        sql,
        show,
        why,
        report,
        solve,
        study,
        debug,
        robots,
        ask,
        play,
        serve,
        connect,
        import_,
        export,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="trickwise")
def trickwise() -> None:
    """Duplicate tournaments for card-playing robots."""
