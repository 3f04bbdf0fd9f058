"""The group of commands, and the one place where errors become messages and exit statuses."""

import os
import sys
import traceback
from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.version import VERSION

FAILED, MISUSED, BROKE = 1, 2, 3
RESUMABLE = ("match", "run", "serve", "tune", "ladder")
SUMMARIES = {
    "match": "Play two robots against each other, and give a verdict.",
    "run": "Play a tournament, or carry one on.",
    "leaderboard": "Rank the robots of one results folder or several.",
    "ladder": "Keep a standing league, with a web site.",
    "history": "List past experiments, with their verdicts.",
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
    "games": "List, write and check games.",
    "ask": "Ask a robot for its call.",
    "play": "Play against robots.",
    "serve": "Manage a Blue Chip bridge table for outside programs.",
    "connect": "Seat a bridge robot at a Blue Chip table.",
    "import": "Make a results folder from PBN and LIN files.",
    "export": "Write a results folder in another format.",
}


def command_named(name: str) -> click.Command:
    """A command, imported from its own module only now that it is needed."""
    word = f"{name}_" if iskeyword(name) else name
    command: click.Command = getattr(import_module(f"trickwise.commands.{word}"), word)
    return command


def fail_with(status: int) -> None:
    """End this command with another status if it breaks, since it gives FAILED a meaning."""
    from trickwise.tournament.signals import give_up_with

    click.get_current_context().meta["failure"] = status
    give_up_with(status)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        return name, command_named(name) if name else None, rest

    def invoke(self, ctx: click.Context) -> Any:
        from trickwise.core.log import logging_to_stderr
        from trickwise.core.text.words import visible
        from trickwise.tournament.signals import raise_if_interrupted

        name = "".join(sys.argv[1:2])
        interrupted = (
            "Interrupted. The same command carries on." if name in RESUMABLE else "Interrupted."
        )
        ctx.with_resource(logging_to_stderr())
        try:
            if take_over_signals := ctx.obj:  # Set by `__main__`, and not when run in-process.
                take_over_signals(interrupted)
            try:
                result = super().invoke(ctx)
            except Exception:
                raise_if_interrupted()
                raise
            sys.stdout.flush()
            return result
        except TrickwiseError as error:
            click.echo("Error: " + visible(str(error), keep="\n"), err=True)
            if isinstance(error, UsageError):
                ctx.exit(MISUSED)
        except KeyboardInterrupt:
            click.echo(interrupted, err=True)
        except BrokenPipeError:  # The reader, such as `head`, has closed the pipe.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            ctx.exit(ctx.meta.get("failure", 0))
        except OSError as error:
            click.echo(f"Error: {error}", err=True)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception:
            if "failure" not in ctx.meta:
                raise
            traceback.print_exc()
        raise click.exceptions.Exit(ctx.meta.get("failure", FAILED))


@click.group(
    cls=_Commands,
    commands=[click.Command(name, help=summary) for name, summary in SUMMARIES.items()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="trickwise")
def trickwise() -> None:
    """Duplicate tournaments for card-playing robots."""
