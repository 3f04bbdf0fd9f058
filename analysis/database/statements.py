"""Helpers that run SQL scripts, quote text, and add tables and views to a connection."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, fields
from itertools import chain
from pathlib import Path
from typing import Any, get_args

import duckdb

Connection = duckdb.DuckDBPyConnection
Computed = Callable[[Callable[[Connection], Iterable[Any]]], Callable[[], Iterable[Any]]]
"""Binds a function to a second connection, since a view cannot query the one that is reading it."""
SHARED_SQL = Path(__file__).parent / "sql"
_TYPES: dict[object, str] = {int: "BIGINT", float: "DOUBLE", str: "VARCHAR"}


def run_script(connection: Connection, name: str, folder: Path = SHARED_SQL) -> None:
    # Checking every view would take longer than most queries, which check those that they use.
    script = (folder / name).read_text("utf-8")
    connection.execute(
        re.sub(r"(?m)^(CREATE VIEW \S+) AS\b", r"\1 WITH (DEFER_BINDING) AS", script)
    )


def add_table(
    connection: Connection, name: str, columns: str, rows: Iterable[Sequence[str | float | None]]
) -> None:
    connection.execute(f"CREATE TABLE {name} ({columns})")
    if texts := [", ".join(map(_literal, row)) for row in rows]:
        connection.execute(f"INSERT INTO {name} VALUES ({'), ('.join(texts)})")


def add_arrow_function(
    connection: Connection, name: str, function: Any, takes: Any, gives: Any, **options: Any
) -> None:
    """Define an SQL function over Arrow arrays. `takes` and `gives` name its SQL types."""
    options["type"] = "arrow"
    connection.create_function(name, function, takes, gives, **options)


def streamed(connection: Connection, query: str) -> tuple[list[str], Iterable[Sequence[Any]]]:
    """A query's column names, and its rows, which are fetched in batches as they are read."""
    names = [column[0] for column in connection.execute(query).description]
    return names, chain.from_iterable(iter(lambda: connection.fetchmany(2048), []))


def add_computed_view(
    connection: Connection, name: str, row_class: Any, compute: Callable[[], Iterable[Any]]
) -> None:
    """A view of dataclass rows, which are computed only when a query reads it."""
    kinds = {each.name: (*get_args(each.type), each.type)[0] for each in fields(row_class)}
    columns = ", ".join(f'"{column}" {_TYPES[kind]}' for column, kind in kinds.items())
    function = f"stored_{name.rpartition('.')[2]}"
    connection.create_function(
        function,
        lambda: [asdict(row) for row in compute()],
        [],
        duckdb.sqltype(f"STRUCT({columns})[]"),
        side_effects=True,
    )
    connection.execute(f"CREATE VIEW {name} AS SELECT unnest({function}(), recursive := true)")


def cause_of(error: Exception) -> str:
    """The text of DuckDB's error. Re-raises a Ctrl-C that DuckDB caught in a Python function."""
    if re.search(r"(?s)Python exception.*\bKeyboardInterrupt\b", text := str(error)):
        raise KeyboardInterrupt from None
    return text


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _literal(value: str | float | None) -> str:
    return quoted(value) if isinstance(value, str) else "NULL" if value is None else str(value)
