"""The group of commands, and the one place where errors become messages and exit statuses."""

import os
import signal
import sys
from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.version import VERSION

FAILED, MISUSED = 1, 2
SUMMARIES = {
    "match": "Play two robots against each other, and give a verdict.",
    "run": "Play a tournament, or carry one on.",
    "leaderboard": "Rank the robots of one results folder or several.",
    "ladder": "Keep a standing league, with a web site.",
    "sql": "Query results with SQL.",
    "show": "Print a board as it went at each table.",
    "why": "Show where a match was won and lost.",
    "report": "Write a results folder up as one HTML file.",
    "solve": "Solve bridge boards double dummy.",
    "study": "Judge one decision.",
    "suite": "Check a robot's answers in files of positions.",
    "tune": "Search for a robot's best parameters.",
    "debug": "Meet a robot's fault again, in the debugger.",
    "robots": "List, write, register and check robots.",
    "ask": "Ask a robot for its call.",
    "play": "Play against robots.",
    "serve": "Manage a Blue Chip bridge table for outside programs.",
    "connect": "Seat a bridge robot at a Blue Chip table.",
    "import": "Make a results folder from PBN and LIN files.",
    "export": "Write a results folder in another format.",
}


def command_named(name: str) -> click.Command:
    """A command, imported from its own module only now that it is needed."""
    word = name + "_" * iskeyword(name)
    command: click.Command = getattr(import_module(f"trickwise.commands.{word}"), word)
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, command_named(name) if name else None, rest

    def invoke(self, ctx: click.Context) -> Any:
        import logging

        from trickwise.core.log import log
        from trickwise.core.text.words import visible
        from trickwise.tournament.process import signals

        log.handlers, log.propagate = [logging.StreamHandler()], False
        log.setLevel(logging.INFO)
        sys.unraisablehook = signals.repeat_if_dropped
        signals.interrupt_on(signal.SIGTERM)
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # Else it is ignored.
            signals.interrupt_on(signal.SIGINT)
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="backslashreplace")
        try:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT, signal.SIGTERM])
            try:
                result = super().invoke(ctx)
            except Exception:
                signals.raise_if_interrupted()
                raise
            sys.stdout.flush()
            return result
        except TrickwiseError as error:
            click.echo("Error: " + visible(str(error), keep="\n"), err=True)
            ctx.exit(MISUSED if isinstance(error, UsageError) else FAILED)
        except KeyboardInterrupt:
            name = ctx.invoked_subcommand or "".join(sys.argv[1:2])
            resumes = name in ("match", "run", "serve", "tune", "ladder")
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
    commands=[click.Command(name, help=summary) for name, summary in SUMMARIES.items()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="trickwise")
def trickwise() -> None:
    """Duplicate tournaments for card-playing robots."""
