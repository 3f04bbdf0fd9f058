"""A results folder in the formats that other programs read."""

import os
import shutil
import tempfile
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from pkgutil import resolve_name
from typing import TextIO

import duckdb

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.database.statements import cause_of, quoted, streamed
from trickwise.analysis.export.csv_json import write_csv
from trickwise.analysis.export.decisions import write_decisions
from trickwise.core.errors import TrickwiseError, UsageError, brief, unknown
from trickwise.core.files import new_file
from trickwise.core.game import games_with
from trickwise.core.log import log

MOST_HANDS_IN_FULL = 100_000


def export(
    dataset: Dataset,
    to: str,
    out: str | os.PathLike[str] | TextIO,
    robots: Collection[str] = (),
    phases: Collection[str] = (),
) -> None:
    if (robots or phases) and to != "decisions":
        raise UsageError("only decisions can be chosen by robot or phase")
    chosen = [[each] if isinstance(each, str) else each for each in (robots, phases)]
    files: dict[str, Callable[[Dataset, Path], None]] = {"parquet": _parquet, "duckdb": _duckdb}
    files["decisions"] = lambda dataset, path: write_decisions(dataset, path, *chosen)
    texts = {name: resolve_name(at) for name, at in dataset.game.analysis.exports.items()}
    texts["csv"] = _csv
    if to not in texts and to not in files:
        if games := games_with(lambda game: to in game.analysis.exports):
            held = f"{dataset.folder} holds {dataset.game.name}: choose csv, parquet or duckdb"
            raise UsageError(f"{to.upper()} is for {games}, and {held}")
        raise UsageError(unknown("format", str(to), [*texts, *files]))
    try:
        if isinstance(out, str | os.PathLike):
            if not os.fspath(out):
                raise UsageError("the file's name is empty")
            path = Path(out).expanduser()
            with new_file(path, _refuse_existing) as draft:
                if to in files:
                    files[to](dataset, draft)
                else:
                    with draft.open("w", encoding="utf-8", newline="") as file:
                        texts[to](dataset, file)
        elif to in files or not hasattr(out, "write"):
            raise UsageError(f"an export to {to} needs the name of a file, not {brief(out)}")
        else:
            texts[to](dataset, out)
    except duckdb.Error as error:
        raise TrickwiseError(f"cannot export {dataset.folder}: {cause_of(error)}") from None


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise UsageError(f"{path} already exists: remove it, or choose another name")


def _csv(dataset: Dataset, file: TextIO) -> None:
    with closing(dataset.connect(in_order=True)) as connection:
        write_csv(file, *streamed(connection, "FROM results"))


def _parquet(dataset: Dataset, path: Path) -> None:
    with closing(dataset.connect(in_order=True)) as connection:
        # A decoded row takes kilobytes, and further threads would hold many to keep their order.
        connection.execute(f"""
            SET threads = 1;
            COPY (FROM results) TO {quoted(str(path))}
            (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 16384)
        """)


def _duckdb(dataset: Dataset, path: Path) -> None:
    """Write each view as a table, so that the file needs neither the folder nor Trickwise."""
    with closing(dataset.connect()) as connection:
        views = connection.execute("""
            SELECT view_name FROM duckdb_views WHERE schema_name = 'main' AND NOT temporary
        """).fetchall()
        connection.execute("SET VARIABLE stored_quiet = true")  # Unsolved views are just empty.
        [(hands,)] = connection.execute("SELECT count(*) FROM stored.rows").fetchall()
        if hands > MOST_HANDS_IN_FULL:
            log.warning("With so many hands, `moves`, `calls`, `cards` and `notes` are left out.")
            views = [view for view in views if view[0] not in ("moves", "calls", "cards", "notes")]
        try:
            _ = dataset.leaderboard
        except UsageError as error:
            log.warning("The leaderboard is left out: %s.", error)
            views.remove(("leaderboard",))
        # DuckDB cuts a path at "?", so the file is made elsewhere.
        with tempfile.TemporaryDirectory(prefix="trickwise-") as folder:
            made = f"{folder}/export.duckdb"
            connection.execute(f"ATTACH {quoted(made)} AS exported (STORAGE_VERSION 'v1.0.0')")
            for (view,) in views:
                connection.execute(f'CREATE TABLE exported."{view}" AS FROM "{view}"')
            connection.execute("CHECKPOINT exported; DETACH exported")
            shutil.move(made, path)
