"""`trickwise why`"""

from pathlib import Path

import click

from trickwise.commands.options import folder_argument, format_option
from trickwise.commands.output import print_rows, print_table, to_json
from trickwise.commands.summary import signed


@click.command(short_help="Show where a match was won and lost.")
@folder_argument
@click.argument("robots", metavar="[A B]", nargs=-1)
@click.option(
    "--swings", type=click.IntRange(0, 100), default=10, metavar="N", help="[default: 10]"
)
@format_option
def why(folder: Path, robots: tuple[str, ...], swings: int, form: str) -> None:
    """Split A's margin over B by cause, and list the biggest swings with where the tables part."""
    from trickwise.analysis.reasons import reasons
    from trickwise.analysis.results import Results
    from trickwise.analysis.verdict import decimals

    results = Results(folder)
    pair = robots or results.robots
    if len(pair) != 2:
        raise click.UsageError(f"name two robots of {folder}")
    match, found = results.match(*pair), reasons(results, pair[0], pair[1], swings)
    if form == "json":
        print(to_json({"robots": match.robots, "unit": match.unit} | found._asdict()))
        return
    if form == "csv":
        names = ["cause", "boards", "gained", "lost", "mean", "low", "high"]
        print_rows(form, names, [[row[name] for name in names] for row in found.causes])
        return
    print(match.verdict)
    if not found.causes:
        return
    places = decimals(max((row["high"] or row["mean"]) - row["mean"] for row in found.causes))
    print(f"\nBy cause, for {pair[0]}: {match.unit} gained and lost, and the mean a board (95%)\n")
    print_table(
        ["cause", "boards", "gained", "lost", "mean", "low", "high"],
        [
            [row["cause"], row["boards"], row["gained"], row["lost"]]
            + [signed(row[name], places) for name in ("mean", "low", "high")]
            for row in found.causes
        ],
    )
    if found.swings:
        print("\nThe biggest swings, and the first move at which the tables part\n")
        columns = ["board", "margin", "cause", "table_no", "hand", "move", "seat"]
        columns += ["robot_action", "opponent_action"]
        titles = {"table_no": "table", "robot_action": pair[0], "opponent_action": pair[1]}
        columns = [c for c in columns if c != "hand" or any(row[c] != 1 for row in found.swings)]
        rows = [[row[column] for column in columns] for row in found.swings]
        print_table([titles.get(column, column) for column in columns], rows)
