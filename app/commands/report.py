"""`trickwise report`"""

from pathlib import Path

import click


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=Path)
@click.option("--out", metavar="FILE", help="Where to write it.  [default: DIR/report.html]")
@click.option("--robot", metavar="NAME", help="Tell only this robot's matches, from its side.")
@click.option(
    "--redact",
    is_flag=True,
    help="Leave out the seed, and the tracebacks and notes of all but --robot.",
)
def report(folders: tuple[Path, ...], out: str | None, robot: str | None, redact: bool) -> None:
    """Write one HTML file that works offline, with charts and the biggest swings to step through.

    Several folders are taken together. It may replace an earlier report, but no other file.
    """
    from trickwise.results import Results

    print(Results(*folders).report(out, robot=robot, redact=redact))
