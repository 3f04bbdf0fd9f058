"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


def _read_rules(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Any:
    rules: dict[str, str] = {}
    for text in given:
        name, equals, value = text.partition("=")
        name = name.strip().replace("-", "_")
        if not equals:
            raise click.BadParameter(f"write NAME=VALUE, not {text!r}")
        if name in rules:
            raise click.BadParameter(f"the rule {name} is given twice")
        rules[name] = value
    return rules


folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
board_option = click.option("--board", type=int, metavar="N", required=True, help="Counted from 1.")
robots_option = click.option(
    "--robot", "robots", metavar="NAME", multiple=True, help="Only its tables. May be repeated."
)
game_option = click.option(
    "--game", metavar="bridge|spades|schafkopf", help="The game.  [default: bridge]"
)
rule_option = click.option(
    "--rule",
    "rules",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_read_rules,
    help="Set one of the game's options. May be repeated.",
)
format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "csv"]),
    default="table",
    help="How to print the result.",
)

_TOURNAMENT = [
    game_option,
    click.option("--boards", type=int, metavar="N", help="Boards a pairing.  [default: 1000]"),
    click.option("--seed", help="Fixes the deals.  [default: the folder's own, or random]"),
    rule_option,
    click.option("--deals", metavar="FILE", help="Play this file's deals: PBN, LIN or one a line."),
    click.option("--filter", metavar="FILE.py:FUNCTION", help="Play only the deals that it keeps."),
    click.option(
        "--assigner",
        metavar="standard|FILE.py:FUNCTION",
        help="Assign contracts, to compare card play alone.",
    ),
    click.option(
        "--out", metavar="DIR", help="The results folder.  [default: a new one under results/]"
    ),
    click.option(
        "--workers",
        type=int,
        metavar="N",
        help="Shards played at once; 0 plays in this process.  [default: all cores]",
    ),
    click.option("--address", metavar="HOST:PORT", help="Play on this Ray cluster."),
    click.option("--gpus", type=int, metavar="N", help="GPUs on this machine that robots may use."),
    click.option(
        "--move-time", type=float, metavar="SECONDS", help="The limit for a move.  [default: 10]"
    ),
    click.option(
        "--memory",
        type=int,
        metavar="MB",
        help="How much a playing process may grow.  [default: 2000]",
    ),
    click.option(
        "--isolate", is_flag=True, default=None, help="Give each seat a process of its own."
    ),
    format_option,
]


def moment_options(command: F) -> F:
    for name, text in (
        ("move", "The hand's action, from 1, counting calls and cards alike."),
        ("hand", "In a game of several hands.  [default: 1]"),
        ("table", "Of the board's tables.  [default: 1]"),
    ):
        flag = "--hand-no" if name == "hand" else f"--{name}"  # In `ask`, --hand is cards.
        command = click.option(flag, name, type=int, metavar="N", help=text)(command)
    return command


def tournament_options(command: F) -> F:
    for option in reversed(_TOURNAMENT):
        command = option(command)
    return command
