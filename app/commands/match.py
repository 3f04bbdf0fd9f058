"""`trickwise match`"""

import sys
from dataclasses import asdict
from typing import Any

import click

from trickwise import api
from trickwise.analysis.stats.verdict import MatchResult
from trickwise.commands import markdown
from trickwise.commands.main import BROKE, fail_with
from trickwise.commands.options import SPRT, tournament_options, verdict_format_option
from trickwise.commands.output import print_record
from trickwise.core.text.words import counted
from trickwise.tournament.store.manifest import PASSED


@click.command()
@click.argument("robot", metavar="A")
@click.argument("opponent", metavar="B")
@click.option(
    "--against", metavar="C", help="Play A and B each against C, and judge the difference."
)
@tournament_options(*SPRT)
@click.option(
    "--gate", is_flag=True, help="Exit with 1 unless A wins or passes, and 3 on an error."
)
@tournament_options()
@verdict_format_option
def match(robot: str, opponent: str, gate: bool, form: str, **options: Any) -> None:
    """Play robot A against robot B, and say which is better.

    A robot is a name such as bbs, FILE.py:Class or MODULE:Class. Put ,NAME=VALUE after it for a
    parameter, and ALIAS= before it for a name. BIDDER+PLAYER joins two.
    """
    if gate:
        fail_with(BROKE)
    result = api.match(robot, opponent, progress=True, **options)
    if form == "markdown":
        print(markdown.of_match(result, options))
    else:
        print_match(result, form)
    if gate and not result.passed:
        sys.exit(1)


def print_match(result: MatchResult, form: str) -> None:
    if any(result.faults) or result.clean_boards != result.boards:
        from trickwise.commands.summary import print_faults
        from trickwise.opening import open_dataset

        print_faults(open_dataset(result.folder), err=form != "table")
    facts = asdict(result) | {
        name: getattr(result, name) for name in ("winner", "passed", "boards_needed", "verdict")
    }
    if not result.audit:
        del facts["audit"], facts["audits"]
    if form != "table":
        print_record(form, facts)
    else:
        first, second = result.robots
        each = f" that each played against {result.against}" if result.against else ""
        if any(result.faults):
            print()
        print(
            f"Of {counted(result.boards, 'board')}{each}, "
            f"{first} won {result.won:,}, tied {result.tied:,} and lost {result.lost:,}."
        )
        for figure, values in result.details.items():
            ours, theirs = (
                "none" if value is None else f"{value:,.2f}".removesuffix(".00") for value in values
            )
            print(f"{figure.replace('_', ' ').capitalize()}: {first} {ours}, {second} {theirs}.")
        if result.audit == PASSED:
            print("Audit passed: a fresh process, shown one seat alone, made the same moves.")
        if result.boards_needed:
            print(f"At this rate, it would take about {result.boards_needed:,} boards to settle.")
        print(result.verdict)
