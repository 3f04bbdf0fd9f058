"""`trickwise export`"""

import sys
from pathlib import Path

import click

from trickwise.commands.options import folder_argument
from trickwise.core.errors import UsageError


@click.command()
@folder_argument
@click.option(
    "--to",
    type=click.Choice(
        ["pbn", "lin", "parquet", "duckdb", "csv", "decisions"], case_sensitive=False
    ),
    required=True,
    help="PBN and LIN are for bridge. Decisions are training data, as Parquet.",
)
@click.option("--out", metavar="FILE", default="-", help="A new file.  [default: standard output]")
@click.option("--robot", "robots", metavar="NAME", multiple=True, help="Only its decisions.")
@click.option("--phase", "phases", metavar="METHOD", multiple=True, help="Only these, such as bid.")
def export(
    folder: Path, to: str, out: str, robots: tuple[str, ...], phases: tuple[str, ...]
) -> None:
    """Write a results folder in another format."""
    from trickwise.results import Results

    if out == "-" and to in ("parquet", "duckdb", "decisions"):
        raise UsageError(f"{to} is not text: name a file with --out FILE")
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    Results(folder).export(to, sys.stdout if out == "-" else out, robots=robots, phases=phases)
