"""`trickwise why`"""

from pathlib import Path

import click

from trickwise.commands.options import folder_argument, format_option
from trickwise.commands.output import print_rows, print_table, to_json
from trickwise.commands.summary import signed
from trickwise.core.errors import UsageError
from trickwise.core.text.words import visible

CAUSE = ("cause", "boards", "gained", "conceded", "mean", "low", "high")
SWING: tuple[str, ...] = ("board", "margin", "cause", "table_no", "hand", "move", "seat")
SWING += ("robot_action", "opponent_action")


@click.command()
@folder_argument
@click.argument("robots", metavar="[A B]", nargs=-1)
@click.option(
    "--swings",
    type=click.IntRange(0, 100),
    default=10,
    show_default=True,
    metavar="N",
    help="How many to list.",
)
@format_option
def why(folder: Path, robots: tuple[str, ...], swings: int, form: str) -> None:
    """Split A's margin over B by cause, and list the biggest swings with where the tables part."""
    from trickwise.analysis.dataset.dataset import Dataset
    from trickwise.analysis.matches.causes import analyse_matches
    from trickwise.analysis.matches.head_to_head import match_between

    dataset = Dataset(folder)
    names = robots or dataset.robots
    if len(names) != 2:
        raise UsageError(f"name two of the robots in {folder}: {', '.join(dataset.robots[:20])}")
    [pair] = analyse_matches(dataset, [match_between(dataset, *names)], swings)
    causes = [{name: row[name] for name in CAUSE} for row in pair.causes[::-1]]
    biggest = [
        {name: {**(row["partings"] or [{}])[0], **row}.get(name) for name in SWING}
        for row in pair.swings
    ]
    if form == "json":
        print(to_json({"robots": names, "unit": dataset.unit, "causes": causes, "swings": biggest}))
        return
    rows = [list(row.values()) for row in causes]
    if form == "csv":
        print_rows(form, CAUSE, rows)
        return
    print(visible(pair.match.verdict))
    if causes:
        figures = f"{dataset.unit} in all, and the mean a board (95%)"
        print(f"\nBy cause, for {visible(names[0])}: {figures}\n")
        print_table(CAUSE, [row[:4] + [signed(x, pair.places) for x in row[4:]] for row in rows])
    if biggest:
        print("\nThe biggest swings, and the first move at which the tables part\n")
        titles = {"table_no": "table", "robot_action": names[0], "opponent_action": names[1]}
        columns = [c for c in SWING if c != "hand" or any((row[c] or 1) > 1 for row in biggest)]
        rows = [["-" if row[c] is None else row[c] for c in columns] for row in biggest]
        print_table([titles.get(column, column) for column in columns], rows)
