"""`trickwise tune`"""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from trickwise.commands.options import Seconds, format_option, tournament_options
from trickwise.commands.output import print_record, visible


@click.command()
@click.argument("robot")
@click.option(
    "--vary",
    metavar="NAME=LOW:HIGH",
    multiple=True,
    required=True,
    help="Whole numbers if both ends are, or else decimals; or NAME=ONE,OTHER. May be repeated.",
)
@click.option("--against", metavar="ROBOT", help="The opponent.  [default: ROBOT as it is]")
@click.option(
    "--time", "seconds", type=Seconds(1), default=60.0, help="About how long.  [default: 60]"
)
@click.option(
    "--rounds", type=click.IntRange(1, 10_000), default=15, metavar="N", show_default=True
)
@click.option(
    "--boards", type=int, metavar="N", help="For each candidate in a round, in place of --time."
)
@tournament_options("game", "seed", "rules", "assigner", "out", "label")
@tournament_options("workers", "address", "move_time")
@format_option
def tune(
    robot: str,
    vary: tuple[str, ...],
    against: str | None,
    seconds: float,
    rounds: int,
    form: str,
    **options: Any,
) -> None:
    """Search for ROBOT's best parameters, then test them against its own on unseen deals."""
    from trickwise.tournament.config.spec import Spec
    from trickwise.workbench.tune.space import read_space
    from trickwise.workbench.tune.tuner import Tuner

    space = read_space(vary)
    settings = {name: value for name, value in options.items() if value is not None}
    if "out" in settings:
        settings["out"] = Path(settings["out"]).expanduser()
    spec = Spec(robots=[robot, against or robot], progress=True, **settings)
    tuned = Tuner(spec, space, rounds, seconds).run()
    match = tuned.match
    if form != "table":
        facts = {"parameters": tuned.parameters, "robot": tuned.robot, "is_gain": match.passed}
        facts |= {"gain": match.mean, "low": match.low, "high": match.high}
        print_record(
            form, facts | {"verdict": match.verdict, "plot": tuned.plot, "match": asdict(match)}
        )
        return
    print(visible(f"Best values: {', '.join(f'{k}={v}' for k, v in tuned.parameters.items())}"))
    print(visible(f"Each parameter's effect is drawn in {tuned.plot}"))
    print(visible(f"On {match.boards:,} unseen boards: {match.verdict}"))
    if match.passed:
        print(visible(f"Use {tuned.robot}"))
    elif match.winner:
        print("The starting values are better, so keep them.")
    elif not match.boards_needed:
        print(visible(f"No gain is shown for {tuned.robot}, so keep the starting values."))
    else:
        words = ["trickwise", "match", tuned.robot, robot, "--game", tuned.game]
        words += ["--against", against] if against else []
        words += ["--assigner", spec.assigner] if isinstance(spec.assigner, str) else []
        words += [f"--rule={name}={value}" for name, value in spec.rules.items()]
        print("It is not settled whether these values gain. This match would probably settle it:")
        print(visible(shlex.join([*words, "--boards", str(match.boards_needed)])))
