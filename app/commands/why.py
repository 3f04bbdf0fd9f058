"""`trickwise why`"""

from collections.abc import Sequence
from pathlib import Path

import click

from trickwise.analysis.database.dataset import Dataset, Row
from trickwise.analysis.matches import parts
from trickwise.analysis.matches.why import MOST_SWINGS, SWING, Why, why_of
from trickwise.analysis.stats.verdict import MatchResult, decimals
from trickwise.commands.options import folder_argument, format_option
from trickwise.commands.output import print_rows, print_table, signed, to_json
from trickwise.core.text.words import counted, visible
from trickwise.opening import open_dataset

MOST_VALUES = 15
"""A table shows so many of a key's costliest values, and as many of its best."""


@click.command()
@folder_argument
@click.argument("robots", metavar="[A B]", nargs=-1)
@click.option("--by", "key", metavar="KEY", help="Rank the values that A noted by what they cost.")
@click.option("--cause", metavar="CAUSE", help="List that cause's boards, with the hands.")
@click.option(
    "--swings",
    type=click.IntRange(0, MOST_SWINGS),
    default=10,
    show_default=True,
    metavar="N",
    help="How many losses to list, and how many gains.",
)
@format_option
def why(
    folder: Path,
    robots: tuple[str, ...],
    key: str | None,
    cause: str | None,
    swings: int,
    form: str,
) -> None:
    """Split A's margin over B by cause, and list A's biggest losses and gains."""
    dataset = open_dataset(folder)
    found = why_of(dataset, robots, key, cause, swings)
    facts: Row = {"robots": found.match.robots, "unit": dataset.unit}
    if found.key is not None:
        facts |= {"key": found.key, "values": found.values}
        rows = found.values
    elif found.cause is not None:
        rows = found.boards
        facts |= {"cause": found.cause, "boards": rows}
    else:
        rows = found.causes
        facts |= {"causes": rows, "directions": found.directions, "swings": found.swings}
        facts |= {"losses": found.losses, "gains": found.gains}
    if form == "json":
        print(to_json(facts))
    elif form == "csv":
        columns = list(rows[0]) if rows else ["cause", *parts.FIGURES]
        print_rows(form, columns, [list(row.values()) for row in rows])
    else:
        print(visible(found.match.verdict))
        if found.key is not None:
            _print_values(found)
        elif found.cause is not None:
            _print_boards(dataset, found, rows)
        else:
            _print_causes(found)
            _print_swings(found)


def _print_parts(match: MatchResult, title: str, columns: Sequence[str], rows: list[Row]) -> None:
    places = decimals((match.high or match.mean) - match.mean)

    def cell(row: Row, column: str) -> object:
        if column in ("mean", "low", "high"):
            return signed(row[column], places)
        if column in ("gained", "conceded"):
            return round(row[column], 1)
        return "" if row[column] is None else row[column]

    figures = f"{match.unit} in all, and the mean a board (95%)"
    print(visible(f"\n{title}, for {match.robots[0]}: {figures}\n", keep="\n"))
    print_table(columns, [[cell(row, column) for column in columns] for row in rows])


def _print_causes(found: Why) -> None:
    if not found.causes:
        return
    robot, opponent = found.match.robots
    _print_parts(found.match, "By cause", list(found.causes[0]), found.causes)
    print(visible(f"`own` counts the contracts of {robot}, and `rival` those of {opponent}."))
    if rows := found.directions:
        _print_parts(found.match, "Where they bid the same cards otherwise", list(rows[0]), rows)


def _print_swings(found: Why) -> None:
    robot, opponent = found.match.robots
    titles = {"table_no": "table", "robot_action": robot, "opponent_action": opponent}
    has_hands = any((row["hand"] or 1) > 1 for row in (*found.losses, *found.gains))
    columns = [column for column in SWING if column != "hand" or has_hands]
    for title, way, swings in ("losses", "against", found.losses), ("gains", "to", found.gains):
        if rows := [["-" if row[c] is None else row[c] for c in columns] for row in swings]:
            whose = visible(f"The biggest swings {way} {robot}")
            print(f"\n{whose}: its {title}, and the move at which the tables part\n")
            print_table([titles.get(column, column) for column in columns], rows)
    if any(row["cause"] == "fault" for row in found.causes):
        print("\nBoards with a fault were forfeited, and are not listed: see the view `faults`.")


def _print_values(found: Why) -> None:
    rows, left_out = found.values, len(found.values) - 2 * MOST_VALUES
    if left_out > 0:
        rows = rows[:MOST_VALUES] + rows[-MOST_VALUES:]
    title = f"By the {found.key} noted where the tables parted"
    title += f" in a hand of {found.cause}" if found.cause else ""
    _print_parts(found.match, title, [*parts.FIGURES, "worst_board", "value"], rows)
    if left_out > 0:
        print(f"{counted(left_out, 'value')} in the middle left out: --format csv has all.")


def _print_boards(dataset: Dataset, found: Why, rows: list[Row]) -> None:
    robot, opponent = found.match.robots
    [whole] = [row for row in found.causes if row["cause"] == found.cause]
    _print_parts(found.match, "The cause", list(whole), [whole])
    print(f"\n{len(rows):,} of its {counted(whole['boards'], 'board')}, from the worst:")
    whose = {"own": f"the contract of {robot}", "opponent": f"the contract of {opponent}"}
    bolder = {"bolder": f"{robot} was the bolder", "more timid": f"{opponent} was the bolder"}
    if dataset.game.adjudicator(dataset.rules, {}):
        print("The cards were not played, so the tricks and the scores were worked out.")
    for row in rows:
        hand = f", hand {row['hand']}" if (row["hand"] or 1) > 1 else ""
        facts = [f"{round(row['margin'], 3):+g} {dataset.unit}", whose.get(row["contract"])]
        facts += [bolder.get(row["direction"])]
        lines = [f"\nBoard {row['board']}{hand}: {', '.join(filter(None, facts))}"]
        if row["move"]:
            ours, theirs = row["robot_action"], row["opponent_action"]
            choices = f"{robot} chose {ours}, and {opponent} {theirs}"
            lines.append(f"At move {row['move']}, as {row['seat']}, {choices}.")
        lines += [f"{robot} noted {row['note']}"] if row["note"] else []
        print("\n".join(visible(line, keep="\n") for line in (*lines, row["diagram"]) if line))
