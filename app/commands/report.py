"""`trickwise report`"""

from pathlib import Path

import click

from trickwise.commands.options import folder_argument


@click.command()
@folder_argument
@click.option("--out", metavar="FILE", help="Where to write it.  [default: DIR/report.html]")
def report(folder: Path, out: str | None) -> None:
    """Write one HTML file that works offline, with charts and the biggest swings to step through.

    It may replace an earlier report, but no other file.
    """
    from trickwise.analysis.results import Results

    print(Results(folder).report(out))
