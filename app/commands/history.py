"""`trickwise history`"""

from pathlib import Path

import click

from trickwise.analysis.matches.history import Experiment, experiments_under, progress_of
from trickwise.analysis.stats.verdict import decimals
from trickwise.commands.options import format_option
from trickwise.commands.output import Figure, print_rows, print_table, signed, visible
from trickwise.core.errors import UsageError

FIGURES = ("mean", "low", "high")
BAR = 30


@click.command()
@click.argument("folder", metavar="[DIR]", default="results", type=Path)
@click.option("--against", metavar="ROBOT", help="Show each run's margin over this opponent.")
@click.option("--plot", metavar="FILE.svg", type=Path, help="Draw that in a file too.")
@format_option
def history(folder: Path, against: str | None, plot: Path | None, form: str) -> None:
    """List the experiments under DIR, or under results/, with their verdicts."""
    if plot and not against:
        raise click.UsageError("--plot needs --against, to name the opponent")
    if plot and plot.suffix.lower() != ".svg":
        raise click.UsageError("the plot's name must end in .svg")
    experiments = experiments_under(folder.expanduser(), against)
    if against:
        _print_progress(experiments, against, plot, form)
    elif form == "table":
        for at, each in enumerate(experiments):
            print("\n" * bool(at) + "\n".join(map(visible, _in_words(each))))
    else:
        names = ["started", "label", "folder", "game", "robots", "entered_as", "commits", "boards"]
        names += [*FIGURES, "winner", "passed", "verdict"]
        print_rows(form, names, [[_fact(each, name) for name in names] for each in experiments])


def _fact(experiment: Experiment, name: str) -> object:
    if name == "started":
        return experiment.started.isoformat(timespec="seconds")
    return getattr(experiment if hasattr(experiment, name) else experiment.match, name, None)


def _in_words(each: Experiment) -> list[str]:
    robots = []
    for name, own, commit in zip(each.robots, each.entered_as, each.commits, strict=True):
        more = [commit] * (commit not in name) + [f"here {own}"] * (own != name)
        robots.append(f"{name} ({', '.join(more)})" if more else name)
    return [
        f"{each.started:%Y-%m-%d %H:%M}  {each.folder}  {each.label}".rstrip(),
        f"  {each.game}, {each.boards:,} boards: {', '.join(robots)}",
        f"  {each.verdict}",
    ]


def _print_progress(experiments: list[Experiment], name: str, plot: Path | None, form: str) -> None:
    if not (points := [*progress_of(experiments)]):
        raise UsageError(f"{name} has played no boards here")
    if len(units := {f"{run.game} in {match.unit}" for run, match in points}) > 1:
        raise UsageError(f"{name} has played {' and '.join(sorted(units))}: give a folder of one")
    if plot:
        from trickwise.analysis.report.charts import draw_progress  # Matplotlib is slow to import.

        titles = [(run.label or match.robots[0], match) for run, match in points]
        draw_progress(titles, plot.expanduser())
    names = ["started", "label", "robot", "boards", *FIGURES]
    if form != "table":
        rows = [
            [
                _fact(run, "started"),
                run.label,
                it.robots[0],
                it.boards,
                it.mean,
                it.low,
                it.high,
                run.folder,
            ]
            for run, it in points
        ]
        print_rows(form, [*names, "folder"], rows)
        return
    matches = [match for _, match in points]
    places = decimals(max((each.high or each.mean) - each.mean for each in matches))
    ends = [0, *(end for each in matches for end in (each.mean, each.low, each.high) if end)]
    print(visible(f"The margin over {name}, in {matches[0].unit} a board (95%)") + "\n")
    print_table(
        [*names, ""],
        [
            [f"{run.started:%Y-%m-%d %H:%M}", run.label, it.robots[0], Figure(f"{it.boards:,}")]
            + [signed(getattr(it, figure), places) for figure in FIGURES]
            + [_bar(it.mean, it.low, it.high, min(ends), max(ends))]
            for run, it in points
        ],
    )


def _bar(mean: float, low: float | None, high: float | None, least: float, most: float) -> str:
    """An interval as text, with | at zero."""

    def place(value: float) -> int:
        return round((BAR - 1) * (value - least) / (most - least or 1))

    span = range(place(mean if low is None else low), place(mean if high is None else high) + 1)
    marks = dict.fromkeys(span, "-") | {place(0): "|", place(mean): "o"}
    return "".join(marks.get(at, " ") for at in range(BAR))
