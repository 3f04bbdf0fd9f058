"""`trickwise why`"""

from pathlib import Path
from typing import Any

import click

from trickwise.analysis.matches.causes import analyse_matches
from trickwise.analysis.matches.head_to_head import match_between
from trickwise.commands.options import folder_argument, format_option
from trickwise.commands.output import print_rows, print_table, signed, to_json
from trickwise.core.errors import UsageError, listed
from trickwise.core.text.words import visible
from trickwise.opening import open_dataset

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
    help="How many losses to list, and how many gains.",
)
@format_option
def why(folder: Path, robots: tuple[str, ...], swings: int, form: str) -> None:
    """Split A's margin over B by cause, and list A's biggest losses and gains."""
    dataset = open_dataset(folder)
    names = robots or dataset.robots
    if len(names) != 2:
        raise UsageError(f"name two of the robots in {folder}: {listed(dataset.robots, 20)}")
    match = match_between(dataset, *names)
    if third := match.against:
        raise UsageError(f"{names[0]} and {names[1]} each met {third}: name one of them, and it")
    [pair] = analyse_matches(dataset, [match], swings)
    causes = [{name: row[name] for name in CAUSE} for row in pair.causes[::-1]]
    sections = {"swings": pair.swings[:swings], "losses": pair.losses, "gains": pair.gains}
    biggest = {title: list(map(_swing, each)) for title, each in sections.items()}
    if form == "json":
        print(to_json({"robots": names, "unit": dataset.unit, "causes": causes, **biggest}))
        return
    rows = [list(row.values()) for row in causes]
    if form == "csv":
        print_rows(form, CAUSE, rows)
        return
    print(visible(pair.match.verdict))
    if causes:
        figures = f"{dataset.unit} in all, and the mean a board (95%)"
        print(f"\nBy cause, for {visible(names[0])}: {figures}\n")
        for row in rows:
            row[2:4] = [round(total, 1) for total in row[2:4]]
            row[4:] = [signed(figure, pair.places) for figure in row[4:]]
        print_table(CAUSE, rows)
    titles = {"table_no": "table", "robot_action": names[0], "opponent_action": names[1]}
    has_hands = any((row["hand"] or 1) > 1 for each in biggest.values() for row in each)
    columns = [column for column in SWING if column != "hand" or has_hands]
    for title in ("losses", "gains"):
        if rows := [["-" if row[c] is None else row[c] for c in columns] for row in biggest[title]]:
            whose = f"The biggest swings {'against' if title == 'losses' else 'to'} {names[0]}"
            print(f"\n{visible(whose)}: its {title}, and the move at which the tables part\n")
            print_table([titles.get(column, column) for column in columns], rows)
    if any(row["cause"] == "fault" for row in causes):
        print("\nBoards with a fault were forfeited, and are not listed: see the view `faults`.")


def _swing(row: dict[str, Any]) -> dict[str, Any]:
    """A board's `SWING` columns, with the first move at which its tables differ, if any does."""
    facts = (row["partings"][0] if row["partings"] else {}) | row
    return {key: facts.get(key) for key in SWING}
