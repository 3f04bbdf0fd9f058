"""A results folder in the formats that other programs read."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TextIO

import duckdb

from trickwise.analysis.archive import Archive
from trickwise.analysis.bridge_rows import stored_records
from trickwise.analysis.cells import write_csv
from trickwise.analysis.statements import quoted
from trickwise.core.bridge.files.lin_writer import loses_contract, write_lin
from trickwise.core.bridge.files.pbn_writer import HEADER, write_pbn
from trickwise.core.errors import TrickwiseError, UsageError, brief, unknown
from trickwise.core.text import counted

log = logging.getLogger("trickwise")


def export(archive: Archive, to: str, out: str | os.PathLike[str] | TextIO) -> None:
    if to not in _TEXTS and to not in _FILES:
        raise UsageError(unknown("format", str(to), [*_TEXTS, *_FILES]))
    if to in ("pbn", "lin") and archive.game.name != "bridge":
        raise UsageError(
            f"{to.upper()} is for bridge, and {archive.folder} holds {archive.game.name}: "
            "choose csv, parquet or duckdb"
        )
    try:
        if isinstance(out, str | os.PathLike):
            if not os.fspath(out):
                raise UsageError("the file's name is empty")
            with _new_file(Path(out).expanduser()) as path:
                if to in _FILES:
                    _FILES[to](archive, path)
                else:
                    with path.open("w", encoding="utf-8", newline="") as file:
                        _TEXTS[to](archive, file)
        elif to in _FILES or not hasattr(out, "write"):
            raise UsageError(f"an export to {to} needs the name of a file, not {brief(out)}")
        else:
            _TEXTS[to](archive, out)
    except duckdb.Error as error:
        raise TrickwiseError(f"cannot export {archive.folder}: {error}") from None


@contextmanager
def _new_file(path: Path) -> Iterator[Path]:
    """A path to write to, whose file takes the name `path` only when it is whole."""
    _refuse_existing(path)
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
    try:
        with tempfile.TemporaryDirectory(prefix=".export-", dir=path.parent) as folder:
            partial = Path(folder, "export").absolute()
            yield partial
            _refuse_existing(path)
            partial.rename(path)
    except OSError as error:
        raise TrickwiseError(f"cannot write {path}: {error.strerror}") from None


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise UsageError(f"{path} already exists: remove it, or choose another name")


def _pbn(archive: Archive, file: TextIO) -> None:
    file.write(HEADER)
    for record in stored_records(archive.only_source().inventory):
        if archive.manifest.has_assigner:  # Nobody bid the calls that stand for the contract.
            record.auction = b""
        file.write(write_pbn(record))


def _lin(archive: Archive, file: TextIO) -> None:
    lost = 0
    for record in stored_records(archive.only_source().inventory):
        file.write(write_lin(record))
        lost += loses_contract(record)
    if lost:
        log.warning(
            "LIN cannot give a contract without its auction, so it has no result for %s. "
            "PBN keeps them.",
            counted(lost, "table"),
        )


def _csv(archive: Archive, file: TextIO) -> None:
    with closing(archive.connect()) as connection:
        names = [column[0] for column in connection.execute("FROM results").description]
        batches = iter(lambda: connection.fetchmany(2048), [])
        write_csv(file, names, (row for batch in batches for row in batch))


def _parquet(archive: Archive, path: Path) -> None:
    with closing(archive.connect()) as connection:
        connection.execute(
            f"COPY (FROM results) TO {quoted(str(path))} (FORMAT parquet, COMPRESSION zstd)"
        )


def _duckdb(archive: Archive, path: Path) -> None:
    """Each view becomes a table, so the file needs neither the folder nor Trickwise."""
    with closing(archive.connect()) as connection:
        views = connection.execute("""
            SELECT view_name FROM duckdb_views WHERE schema_name = 'main' AND NOT temporary
        """).fetchall()
        try:
            _ = archive.leaderboard
        except UsageError as error:
            log.warning("The leaderboard is left out: %s.", error)
            views.remove(("leaderboard",))
        connection.execute(f"ATTACH {quoted(str(path))} AS exported")
        for (view,) in views:
            connection.execute(f'CREATE TABLE exported."{view}" AS FROM "{view}"')
        connection.execute("DETACH exported")


_TEXTS = {"pbn": _pbn, "lin": _lin, "csv": _csv}
_FILES = {"parquet": _parquet, "duckdb": _duckdb}
