"""`trickwise import`"""

import click


@click.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--out", metavar="DIR", required=True, help="A new or empty folder.")
@click.option(
    "--strict",
    is_flag=True,
    help="Fail, writing nothing, if any record, or any part of one, would be left out.",
)
def import_(files: tuple[str, ...], out: str, strict: bool) -> None:
    """Make a results folder from PBN and LIN files.

    Every auction and play is replayed. An unsound record is reported and left out.
    """
    from trickwise.analysis.bridge.importing import import_into

    import_into(out, files, strict=strict)
