"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from trickwise.tournament.config.options import OPTIONS

F = TypeVar("F", bound=Callable[..., Any])
_FLAG_TYPES: dict[Any, Any] = {int: int, float: float, tuple[float, float]: (float, float)}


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
rule_option = click.option(
    "--rule",
    "rules",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_read_rules,
    help="Set one of the game's options. May be repeated.",
)


def _format_option(*more: str) -> Callable[[F], F]:
    forms = click.Choice(["table", "json", "csv", *more])
    text = "How to print the result."
    return click.option("--format", "form", type=forms, default="table", help=text)


format_option: Callable[[Any], Any] = _format_option()
verdict_format_option: Callable[[Any], Any] = _format_option("markdown")


def tournament_option(name: str) -> Callable[[F], F]:
    """The flag for one of a tournament's `OPTIONS`."""
    if name == "rules":
        return rule_option
    option = OPTIONS[name]
    default_note = "" if option.default is None else f"  [default: {option.default}]"
    is_on = option.kind is bool and option.default
    return click.option(
        f"--{name}/--no-{name}" if is_on else f"--{name.replace('_', '-')}",
        type=_FLAG_TYPES.get(option.kind),
        is_flag=option.kind is bool or None,
        default=None,
        metavar=option.metavar,
        help=option.help + default_note,
    )


game_option = tournament_option("game")
address_option = tournament_option("address")
SPRT = ("sprt", "alpha", "beta")


def moment_options(command: F) -> F:
    """Add the flags that choose a move of a stored board. They are listed last to first."""
    for flag, name, text in (
        ("--move", "move", "The hand's action, from 1, counting calls and cards alike."),
        ("--hand-no", "hand", "In a game of several hands.  [default: 1]"),
        ("--table", "table", "Of the board's tables.  [default: 1]"),
    ):
        command = click.option(flag, name, type=int, metavar="N", help=text)(command)
    return command


def tournament_options(*names: str) -> Callable[[F], F]:
    """The named options' flags: by default, those of `run`."""
    usual = [n for n, each in OPTIONS.items() if (each.help or n == "rules") and n not in SPRT]

    def add(command: F) -> F:
        for name in reversed(names or usual):
            command = tournament_option(name)(command)
        return command

    return add
