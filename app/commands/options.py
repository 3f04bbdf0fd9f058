"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


class Seconds(click.types.FloatParamType):
    name = "seconds"

    def __init__(self, low: float, high: float = 1_000_000) -> None:
        self._low, self._high = low, high

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        if not self._low <= seconds <= self._high:  # Unlike click's own range, this refuses nan.
            self.fail(f"{value} is not a number from {self._low} to {self._high:,}.", param, ctx)
        return seconds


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

_TOURNAMENT = {
    "game": game_option,
    "boards": click.option(
        "--boards", type=int, metavar="N", help="Boards a pairing.  [default: 1000]"
    ),
    "seed": click.option("--seed", help="Fixes the deals.  [default: the folder's own, or random]"),
    "rule": rule_option,
    "deals": click.option(
        "--deals",
        metavar="FILE|DIR",
        help="Play a file's deals (PBN, LIN or one a line), or a results folder's boards.",
    ),
    "filter": click.option(
        "--filter", metavar="FILE.py:FUNCTION", help="Play only the deals that it keeps."
    ),
    "assigner": click.option(
        "--assigner",
        metavar="standard|FILE.py:FUNCTION",
        help="Assign contracts, to compare card play alone.",
    ),
    "out": click.option(
        "--out", metavar="DIR", help="The results folder.  [default: a new one under results/]"
    ),
    "workers": click.option(
        "--workers",
        type=int,
        metavar="N",
        help="Shards played at once; 0 plays in this process.  [default: all cores]",
    ),
    "address": click.option("--address", metavar="HOST:PORT", help="Play on this Ray cluster."),
    "gpus": click.option(
        "--gpus", type=int, metavar="N", help="GPUs on this machine that robots may use."
    ),
    "move-time": click.option(
        "--move-time", type=float, metavar="SECONDS", help="The limit for a move.  [default: 10]"
    ),
    "memory": click.option(
        "--memory",
        type=int,
        metavar="MB",
        help="How much a playing process may grow.  [default: 2000]",
    ),
    "isolate": click.option(
        "--isolate", is_flag=True, default=None, help="Give each seat a process of its own."
    ),
    "format": format_option,
}


def moment_options(command: F) -> F:
    for name, text in (
        ("move", "The hand's action, from 1, counting calls and cards alike."),
        ("hand", "In a game of several hands.  [default: 1]"),
        ("table", "Of the board's tables.  [default: 1]"),
    ):
        flag = "--hand-no" if name == "hand" else f"--{name}"  # In `ask`, --hand is cards.
        command = click.option(flag, name, type=int, metavar="N", help=text)(command)
    return command


def tournament_options(*only: str) -> Callable[[F], F]:
    """All of them, unless some are named."""

    def add(command: F) -> F:
        for name in reversed(only or _TOURNAMENT):
            command = _TOURNAMENT[name](command)
        return command

    return add
