"""What is printed when a tournament ends: the standings, and any faults."""

import shlex
from dataclasses import astuple, fields

import click

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.stats.ratings import Ranking
from trickwise.analysis.stats.supplied import supplied_text
from trickwise.analysis.stats.verdict import audit_notes, decimals
from trickwise.commands.output import Figure, as_text, print_rows, signed, visible
from trickwise.core.errors import UsageError
from trickwise.core.text.words import counted

GRID_ROBOTS = 12
MAX_GRID = 100
NO_MATCHES = "Nobody is rated: no board was played at both tables of a match."


def print_leaderboard(dataset: Dataset, form: str) -> None:
    standings = dataset.leaderboard
    if not standings:
        click.echo(NO_MATCHES, err=True)
        if form in ("table", "markdown"):
            return
    if any(source.manifest.sprt for source in dataset.sources):
        click.echo("A sequential test chose when to stop, which biases these figures.", err=True)
    if form in ("json", "csv"):
        names, rows = [field.name for field in fields(Ranking)], list(map(astuple, standings))
        if dataset.has_standings:
            places = {row.pop("robot"): row for row in dataset.query("FROM standings")}
            names += ["place", "points", "reached"]
            rows = [(*row, *places.get(row[1], dict.fromkeys(range(3))).values()) for row in rows]
        print_rows(form, names, rows)
        print_faults(dataset, err=True)
        return
    reaches = [
        row.high - row.low for row in standings if row.high is not None and row.low is not None
    ]
    digits = decimals(max(reaches, default=0) / 2)
    _print_standings(dataset, form)
    basis = " against the house robot" if dataset.is_ladder else ""
    ending = "with 95% intervals and the ranks that they allow"
    print(f"Ratings in {dataset.unit} a board{basis}, {ending}\n")
    for number, rows_of_group in enumerate(_in_groups(dataset), 1):
        if len(dataset.groups) > 1:
            if number > 1:
                print()
            print(f"Group {number}, which met no other\n")
        _print_ratings(rows_of_group, digits, form, has_ranks=len(dataset.groups) < 2)
    if len(standings) <= GRID_ROBOTS:
        print()
        print_grid(dataset, form=form)
        if dataset.is_ladder:
            print("\nThese narrower intervals hold only for a single look at a single pair.")
        if dataset.has_faults and any(row.faults for row in standings):
            print()
            print_grid(dataset, "stored.clean_matches", "On the boards without a fault", form)
    if dataset.supplied:
        print(f"\n{as_text(supplied_text(dataset.supplied), form)}")
    for source in dataset.sources:
        audits = {source.names.get(name, name): it for name, it in source.manifest.audits.items()}
        for note in audit_notes(audits):
            print(f"\n{as_text(note, form)}")
    print_faults(dataset, err=form != "table")


def _in_groups(dataset: Dataset) -> list[list[Ranking]]:
    """The leaderboard, split into groups that no chain of matches links. The unrated come last."""
    number_of = {name: at for at, group in enumerate(dataset.groups) for name in group}
    groups: list[list[Ranking]] = [[] for _ in dataset.groups] or [[]]
    for row in dataset.leaderboard:
        groups[number_of.get(row.robot, -1)].append(row)
    return groups


def _print_ratings(rankings: list[Ranking], digits: int, form: str, *, has_ranks: bool) -> None:
    names = ["rank", "robot", "rating", "low", "high", "boards", "faults"]
    rows = [
        [
            Figure("-".join(map(str, sorted({row.best_rank, row.worst_rank})))),
            row.robot,
            *(signed(value, digits) for value in (row.rating, row.low, row.high)),
            Figure(f"{row.boards:,}"),
            row.faults,
        ]
        for row in rankings
    ]
    first = 0 if has_ranks else 1
    print_rows(form, names[first:], [row[first:] for row in rows])


def _print_standings(dataset: Dataset, form: str) -> None:
    """Print any knockouts and standings, where the format or the scoring decides the places."""
    manifest = dataset.manifest
    counts_matches = dataset.game.match_points(dataset.rules)
    if not dataset.is_combined and manifest.schedule.qualifiers:
        rows = dataset.query("""
            SELECT stage, robot, opponent, total FROM matches JOIN stored.stages USING (stage)
            WHERE low > 1 AND (total > 0 OR total = 0 AND robot < opponent) ORDER BY low, robot
        """)
        print(f"Knockouts, with each margin in {dataset.unit}\n")
        print_rows(
            form, ["stage", "robot", "opponent", "margin"], [list(row.values()) for row in rows]
        )
        print()
    if dataset.has_standings:
        print(f"Standings, with points in {'victory points' if counts_matches else dataset.unit}\n")
        names = ["place", "robot", "points"]
        if manifest.schedule.qualifiers:
            names.append("reached")
        rows = dataset.query("SELECT * REPLACE (points::DECIMAL(18, 2) AS points) FROM standings")
        print_rows(form, names, [[row[name] for name in names] for row in rows])
        print()


def print_grid(
    dataset: Dataset, view: str = "head_to_head", title: str = "Head to head", form: str = "table"
) -> None:
    names = [row.robot for row in dataset.leaderboard]
    if not names:
        click.echo(NO_MATCHES, err=True)
        return
    if len(names) > MAX_GRID:
        raise UsageError(f"{len(names):,} sides are too many for a grid: use --format csv")
    cells = {}
    for row in dataset.figures(f"SELECT robot, opponent, mean, high - mean AS reach FROM {view}"):
        places = decimals(row["reach"] or 0)
        reach = "?" if row["reach"] is None else f"{row['reach']:.{places}f}"
        cells[row["robot"], row["opponent"]] = Figure(f"{signed(row['mean'], places)} ±{reach}")
    print(f"{title}: the row's margin over the column\n")
    print_rows(
        form,
        ["", *names],
        [[robot, *(cells.get((robot, other), "") for other in names)] for robot in names],
    )


def print_faults(dataset: Dataset, *, err: bool) -> None:
    """Each failing robot's count, and how to meet its first fault in a debugger."""
    rows = dataset.figures("""
        SELECT robot, count(*) AS faults, min(board) AS board,
            arg_min(kind, (board, opponent, table_no)) AS kind,
            arg_min(detail, (board, opponent, table_no)) AS detail
        FROM faults GROUP BY robot ORDER BY robot
    """)
    for row in rows:
        lines = row["detail"].splitlines() or [""]
        cause = visible(lines[-1 if row["kind"] == "exception" else 0])[:200]
        command = ["trickwise", "debug", str(dataset.folder), "--board", str(row["board"])]
        robot = visible(row["robot"] or "?")
        click.echo(
            f"\n{robot} had {counted(row['faults'], 'fault')}. "
            f"The first, on board {row['board']}, was {row['kind']}: {cause}",
            err=err,
        )
        if not (dataset.manifest.imported or dataset.manifest.sandbox or dataset.is_combined):
            click.echo(f"To reproduce it: {shlex.join([*command, '--robot', robot])}", err=err)
