"""`trickwise suite`"""

import sys
from functools import cache, partial
from pathlib import Path

import click

from trickwise.commands.options import Seconds, format_option
from trickwise.commands.output import print_rows, visible
from trickwise.core.errors import UsageError
from trickwise.core.text.words import counted
from trickwise.tournament.workers.inspector import admitted
from trickwise.workbench.suite.reading import read_suite
from trickwise.workbench.suite.running import Outcome, outcomes_of, since_last_time


@click.command()
@click.argument("robot")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option("--game", metavar="GAME", help="Only this game's cases.")
@click.option(
    "--against", metavar="ROBOT", help="Tell changes from this robot.  [default: the last run]"
)
@click.option("--move-time", type=Seconds(0.001), default=10.0, help="[default: 10]")
@format_option
def suite(
    robot: str,
    files: tuple[Path, ...],
    game: str | None,
    against: str | None,
    move_time: float,
    form: str,
) -> None:
    """Ask ROBOT each position in the FILEs. The status is 1 if any answer fails."""
    cases = [case for case in read_suite(*files) if game in (None, case._position.game.name)]
    if not cases:
        raise UsageError(f"no case is of {game}")

    def ask_all(name: str) -> list[Outcome]:
        entrant_for = cache(partial(admitted, name, in_process=False))
        for each in {case._position.game.name for case in cases}:  # Fail before any case runs.
            entrant_for(each)
        return list(outcomes_of(cases, entrant_for, move_time))

    found = since_last_time(robot, cases, ask_all(robot))
    if against:
        pairs = zip(found, ask_all(against), strict=True)
        found = [each._replace(before=other.answer) for each, other in pairs]
    if form == "table":
        _print_outcomes(found, f"from {against}" if against else "since the last run")
    else:
        print_rows(form, Outcome._fields, found)
    sys.exit(not all(each.passed for each in found))


def _print_outcomes(found: list[Outcome], since: str) -> None:
    failed = [each for each in found if not each.passed]
    changed = [each for each in found if each.before not in (None, each.answer)]
    for each in failed:
        print(visible(f"Failed: {each.case}: got {each.answer}, expected {each.expected}"))
        for line in each.detail.splitlines():
            print("  " + visible(line))
    for each in changed:
        verb = "passes" if each.passed else "fails"
        print(visible(f"Changed: {each.case}: {each.before} is now {each.answer}, which {verb}"))
    passed = f"{len(found) - len(failed):,} of {counted(len(found), 'case')} passed"
    if any(each.before for each in found):
        passed += f", and {len(changed):,} changed {since}"
    print(visible(f"{passed}."))
