"""`trickwise show`"""

from dataclasses import replace
from pathlib import Path

import click

from trickwise.commands import options
from trickwise.commands.output import print_rows
from trickwise.core.text.words import visible


@click.command()
@options.folder_argument
@options.board_option
@options.robots_option
@click.option("--explain", is_flag=True, help="Load the robots, and ask what their calls meant.")
@click.option("--record", is_flag=True, help="Print a position record: of --move, or of a fault.")
@options.moment_options
@click.option(
    "--accept",
    metavar="ACTION",
    multiple=True,
    help="Make the record of --move a suite's case with this right answer. May be repeated.",
)
@options.format_option
def show(
    folder: Path,
    board: int,
    robots: tuple[str, ...],
    explain: bool,
    record: bool,
    accept: tuple[str, ...],
    form: str,
    **moment: int | None,
) -> None:
    """Print a board's hands, auction, tricks and score at each table."""
    record = record or moment["move"] is not None
    if not record and (accept or any(value is not None for value in moment.values())):
        raise click.UsageError("--accept, --table and --hand-no go with --move or --record")
    if record and (explain or form != "table"):
        raise click.UsageError("a position record takes no --explain or --format")
    if explain and form != "table":
        raise click.UsageError(f"--explain does not go with --format {form}")
    from trickwise.core.positions.record import legal_answers, read_record, write_record
    from trickwise.results import Results, dataset_of

    results = Results(folder)
    if record and not accept:
        print(results.position(board, *robots, **moment))
    elif record:
        position = read_record(results.position(board, *robots, **moment))
        accepted = legal_answers(position.table(), "--accept", accept)
        print(write_record(replace(position, accepted=accepted)))
    elif form == "table":
        print(visible(results.show(board, *robots, explain=explain), keep="\n"))
    else:
        tables = dataset_of(results).tables(board, robots)
        chosen = {(*table.pairing, table.number) for table in tables}
        rows = results.sql(f"FROM results WHERE board = {board}")
        rows = [row for row in rows if (row["robot"], row["opponent"], row["table_no"]) in chosen]
        print_rows(form, list(rows[0]), [list(row.values()) for row in rows])
