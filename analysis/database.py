"""A DuckDB connection with the documented views over a folder's Arrow files."""

import tempfile
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs

from trickwise.analysis.student import t95_sql
from trickwise.core.game import game_named
from trickwise.core.notation import Term
from trickwise.tournament.encoding import schema_of, thinking_in
from trickwise.tournament.inventory import Inventory

Connection = duckdb.DuckDBPyConnection
LEADERBOARD_ROW = (
    "STRUCT(rank INTEGER, robot VARCHAR, rating DOUBLE, low DOUBLE, high DOUBLE, "
    "boards BIGINT, faults BIGINT)"
)


def connect(inventory: Inventory, leaderboard: Callable[[], list[dict[str, object]]]) -> Connection:
    """`leaderboard` is called only when a query reads that view."""
    manifest = inventory.manifest
    game = game_named(manifest.game)
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,  # It would download them.
            "temp_directory": str(Path(tempfile.gettempdir(), f"trickwise-{id(inventory):x}")),
        }
    )
    connection.register("stored_rows", _dataset(inventory))
    connection.create_function(
        "stored_leaderboard",
        leaderboard,
        [],
        duckdb.sqltype(f"{LEADERBOARD_ROW}[]"),
        side_effects=True,
    )
    connection.execute(f"""
        SET enable_progress_bar = false;
        CREATE SCHEMA stored;
        CREATE VIEW stored.rows AS FROM stored_rows;
        CREATE MACRO stored.pack() AS {game.rulebook(manifest.conditions.rules).pack}::UBIGINT;
        CREATE MACRO stored.card(code) AS {_names(game.card)}[code + 1];
        CREATE MACRO stored.call(code) AS {_names(game.call)}[code + 1];
        CREATE MACRO stored.t95(freedom) AS {t95_sql("freedom")};
        CREATE TABLE stored.thinking (robot VARCHAR, moves BIGINT, seconds DOUBLE);
    """)
    if thinking := _thinking(inventory):
        rows = ", ".join(
            f"({quoted(name)}, {moves}, {seconds})" for name, moves, seconds in thinking
        )
        connection.execute(f"INSERT INTO stored.thinking VALUES {rows}")
    for name in ("common", game.name, *["imported"] * bool(manifest.imported)):
        connection.execute(files("trickwise.analysis.sql").joinpath(f"{name}.sql").read_text())
    return connection


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _names(kind: type[Term]) -> str:
    members = [kind._members.get(code) for code in range(64)]
    return f"[{', '.join(quoted(member) if member else 'NULL' for member in members)}]"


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


def _thinking(inventory: Inventory) -> list[tuple[str, int, float]]:
    return [
        (name, int(moves), float(seconds))
        for handle in inventory.sound.values()
        for name, (moves, seconds) in thinking_in(pa.ipc.open_file(handle).schema).items()
    ]
