"""A DuckDB connection with the documented views over folders' Arrow files."""

import secrets
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, fields
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs

from trickwise.analysis.sources import Source
from trickwise.analysis.student import t95_sql
from trickwise.core.game import game_named
from trickwise.core.notation import Term
from trickwise.tournament.encoding import SEAT_COLUMNS, schema_of, thinking_in
from trickwise.tournament.inventory import Inventory

Connection = duckdb.DuckDBPyConnection
_TYPES: dict[object, str] = {int: "BIGINT", float: "DOUBLE", str: "VARCHAR"}


def connect(sources: Sequence[Source]) -> Connection:
    """With the views that every figure rests on. views.py adds the rest."""
    manifest = sources[0].manifest
    game, rules = game_named(manifest.game), manifest.conditions.rules
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,  # It would download them.
            "temp_directory": str(Path(tempfile.gettempdir(), f"trickwise-{secrets.token_hex(8)}")),
        }
    )
    for at, source in enumerate(sources):
        connection.register(f"stored_rows_{at}", _dataset(source.inventory))
    rows = " UNION ALL ".join(_rows(source, at) for at, source in enumerate(sources))
    connection.execute(f"""
        SET enable_progress_bar = false;
        CREATE SCHEMA stored;
        CREATE VIEW stored.rows AS {rows};
        CREATE MACRO stored.pack() AS {game.rulebook(rules).pack}::UBIGINT;
        CREATE MACRO stored.card(code) AS {_names(game.card)}[code + 1];
        CREATE MACRO stored.call(code) AS {_names(game.call)}[code + 1];
        CREATE MACRO stored.t95(freedom) AS {t95_sql("freedom")};
        CREATE VIEW stored.margins AS
        SELECT board::INTEGER AS board, robot, opponent, margin::DOUBLE AS margin
        FROM stored.rows WHERE margin IS NOT NULL;
    """)
    if game.is_field_scored(rules):
        # Scores are multiples of ten, and beyond 4,000 a difference is worth no more.
        worth = [game.rulebook(rules).margin_of([[lead] * 4]) for lead in range(-4000, 4001, 10)]
        lookup = f"{worth}::DOUBLE[])[least(greatest(lead, -4000), 4000) // 10 + 401]"
        connection.execute(f"CREATE MACRO stored.worth(lead) AS ({lookup}")
        run_script(connection, "field")
    add_table(
        connection,
        "stored.thinking",
        "robot VARCHAR, moves BIGINT, seconds DOUBLE",
        _thinking(sources),
    )
    for name in ("common", game.name):
        run_script(connection, name)
    return connection


def run_script(connection: Connection, name: str) -> None:
    connection.execute(files("trickwise.analysis.sql").joinpath(f"{name}.sql").read_text())


def add_table(
    connection: Connection, name: str, columns: str, rows: Iterable[Sequence[str | float]]
) -> None:
    connection.execute(f"CREATE TABLE {name} ({columns})")
    texts = [", ".join(quoted(v) if isinstance(v, str) else str(v) for v in row) for row in rows]
    if texts:
        connection.execute(f"INSERT INTO {name} VALUES ({'), ('.join(texts)})")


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


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _names(kind: type[Term]) -> str:
    members = [kind._members.get(code) for code in range(64)]
    return f"[{', '.join(quoted(member) if member else 'NULL' for member in members)}]"


def _rows(source: Source, at: int) -> str:
    changes = [f"board + {source.offset} AS board"] * bool(source.offset)
    renames = [f"WHEN {quoted(a)} THEN {quoted(b)}" for a, b in source.names.items() if a != b]
    for column in ("robot", "opponent", *SEAT_COLUMNS) if renames else ():
        changes.append(f"CASE {column} {' '.join(renames)} ELSE {column} END AS {column}")
    query = (
        f"SELECT * {f'REPLACE ({chr(44).join(changes)})' * bool(changes)} FROM stored_rows_{at} s"
    )
    if not source.repeats:
        return query
    repeats = [
        f"({quoted(each.robot)}, {quoted(each.opponent)}, {each.first}, {each.last})"
        for each in source.repeats
    ]
    return f"""{query} ANTI JOIN (VALUES {", ".join(repeats)}) r(one, other, low, high)
        ON s.robot = one AND s.opponent = other AND s.board BETWEEN low AND high"""


def _dataset(inventory: Inventory) -> ds.Dataset:
    arrow, board = ds.IpcFileFormat(), ds.field("board")
    imported = bool(inventory.manifest.imported)
    fragments = []
    for file, handle in inventory.sound.items():
        # Stating each file's boards lets a query for a few boards skip the other files.
        held = None if imported else (board >= file.shard.first) & (board <= file.shard.last)
        fragments.append(arrow.make_fragment(handle, partition_expression=held))
    schema = schema_of(game_named(inventory.manifest.game), imported=imported)
    return ds.FileSystemDataset(fragments, schema, arrow, pa.fs.LocalFileSystem())


def _thinking(sources: Sequence[Source]) -> list[tuple[str, int, float]]:
    return [
        (source.names.get(name, name), int(moves), float(seconds))
        for source in sources
        for handle in source.inventory.sound.values()
        for name, (moves, seconds) in thinking_in(pa.ipc.open_file(handle).schema).items()
    ]
