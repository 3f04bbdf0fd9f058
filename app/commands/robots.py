"""`trickwise robots`"""

import shlex
import sys
from pathlib import Path

import click

from trickwise.commands.options import format_option, game_option, rule_option
from trickwise.commands.output import print_rows, visible
from trickwise.core.game import DEFAULT_GAME, PYTHON_GAMES
from trickwise.core.text.words import counted, duration

_own_game = click.option("--game", metavar="GAME", help="Only needed if the name has several.")


@click.group(invoke_without_command=True)
@click.pass_context
def robots(context: click.Context) -> None:
    """List, write, register and check robots."""
    if not context.invoked_subcommand:
        context.invoke(list_robots)


@robots.command("list")
@click.option("--game", metavar="GAME", help="Only this game's.")
@format_option
def list_robots(game: str | None, form: str) -> None:
    """List the robots that can be entered by name."""
    from trickwise.catalogue import Listing, catalogue

    print_rows(form, Listing._fields, catalogue(Path(), game))


@robots.command()
@click.argument("name")
@game_option
@click.option("--cython", is_flag=True, help="Write a compiled robot.")
@click.option(
    "--language",
    metavar="python|cython|javascript|c++",
    help="The last two give a program that speaks JSON Lines.  [default: python]",
)
@click.option("--tables", is_flag=True, help="Copy sayc's bidding tables into the folder NAME.")
def new(name: str, game: str | None, cython: bool, language: str | None, tables: bool) -> None:
    """Write a working robot: NAME.py with a test, a program in another language, or tables."""
    from trickwise.robots.loading.reference import Mention
    from trickwise.workbench.new import language_of, write_program, write_robot, write_tables

    if tables:
        if cython or language or game not in (None, "bridge"):
            raise click.UsageError("--tables is for bridge, and takes no language")
        folder = write_tables(name)
        edited = shlex.quote(str(Mention("sayc", {"tables": str(folder)})))
        step = f"trickwise match {edited} sayc --rule play=estimated"
        click.echo(f"Wrote sayc's tables to {folder}. Edit them, and then:\n  {step}", err=True)
        return
    language = language_of(name, language or ("cython" if cython else None))
    if cython and language != "cython":
        raise click.UsageError("give --cython or --language, not both")
    if language in ("python", "cython"):
        robot, test = write_robot(name, game or DEFAULT_GAME, cython=language == "cython")
        written, steps = f"{robot} and {test}", [f"trickwise robots add {robot}"]
    else:
        program, steps = write_program(name, game or DEFAULT_GAME, language)
        written = str(program)
    click.echo("\n  ".join([f"Wrote {written}. Next:", *steps]), err=True)


@robots.command()
@click.argument("words", metavar="[NAME] ROBOT", nargs=-1, required=True)
@_own_game
@click.option("--replace", is_flag=True, help="Take the name from another robot.")
@click.option("--python", metavar="PATH", help="Run it on this interpreter or virtual environment.")
def add(words: tuple[str, ...], game: str | None, replace: bool, python: str | None) -> None:
    """Register a robot for this folder and those below it.

    ROBOT is a file, a package or a class in one, or other robots with parameters or joined. NAME
    is by default the class's, in lower case.
    """
    from trickwise.catalogue import add_robot

    if len(words) > 2 or (len(words) == 2 and words[0].endswith((".py", ".pyx"))):
        raise click.UsageError("give one robot, with a name before it if you like")
    given = words[0] if words[1:] else None
    name, plays = add_robot(given, words[-1], game, python, replace=replace)
    click.echo(f"Registered {name}, which plays {plays}.", err=True)


@robots.command()
@click.argument("name")
@_own_game
def remove(name: str, game: str | None) -> None:
    """Forget a registered name. The robot's files stay."""
    from trickwise.robots.loading.registry import unregister

    unregister(Path(), name, game)
    click.echo(f"Removed {name}.", err=True)


@robots.command()
@click.argument("robot")
@_own_game
@click.option(
    "--boards", type=click.IntRange(1, 10_000), default=50, metavar="N", help="In each trial."
)
@click.option("--seed", default="check", help="Fixes the deals.")
@rule_option
@click.option(
    "--move-time",
    type=click.FloatRange(0.001, 1e6),
    default=10.0,
    metavar="SECONDS",
    help="The limit for a move. A tenth of it counts as slow.  [default: 10]",
)
@format_option
def check(
    robot: str,
    game: str | None,
    boards: int,
    seed: str,
    rules: dict[str, str],
    move_time: float,
    form: str,
) -> None:
    """Look for faults, slow moves, and results that do not repeat. The status is 1 if any show."""
    from contextlib import closing

    from trickwise.catalogue import entered
    from trickwise.core.positions.record import write_record
    from trickwise.tournament.progress import Progress
    from trickwise.workbench.check import RobotCheck, trials_for

    entrant, plays = entered(robot, game)
    if plays.name == PYTHON_GAMES:
        raise click.UsageError(f"{entrant.name} plays the games in Python: name one with --game")
    checkup, trials = RobotCheck(entrant, plays, seed, move_time), trials_for(plays, rules)
    with closing(Progress(0, boards * len(trials), shown=True)) as bar:
        for trial in trials:
            if not any(kind == "timeout" for kind, _ in checkup.problems):
                checkup.run(trial, boards, lambda: bar.advance(1))
    rows = [
        (each.kind, each.trial, each.times, each.detail, write_record(each.position))
        for each in checkup.problems.values()
    ]
    if form != "table":
        print_rows(form, ("kind", "trial", "times", "detail", "position"), rows)
    else:
        for kind, trial_name, times, detail, record in rows:
            noun = "time" if times == 1 else "times"
            title = f"{kind.capitalize()}, {times} {noun}, first in {trial_name}:"
            print(visible(f"{title}\n{detail}\n\n{record}\n", keep="\n"))
        pace = duration(checkup.seconds / max(checkup.moves, 1))
        found = counted(len(rows), "problem") if rows else "no problems"
        print(f"{entrant.name}: {found} in {checkup.moves:,} moves, at {pace} a move.")
        if rows:
            print("To meet one again, paste its position into: trickwise ask ROBOT --position -")
    sys.exit(1 if rows else 0)
