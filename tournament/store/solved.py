"""What perfect play makes of a folder's deals and cards, in files beside its results."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from xxhash import xxh3_64_hexdigest

from trickwise.core.bridge.trick_tables import Hands, by_strain, from_strains
from trickwise.core.errors import TrickwiseError
from trickwise.core.log import log
from trickwise.tournament.store.arrow import hands_in
from trickwise.tournament.store.disk import Writer

Row = dict[str, Any]


class SolvedFiles(NamedTuple):
    """Files named by a prefix and their checksum, which have one row for each key."""

    prefix: str
    schema: pa.Schema
    key: tuple[str, ...]

    def key_of(self, row: Row) -> tuple[Any, ...]:
        return tuple(row[name] for name in self.key)

    def read(self, folders: Sequence[Path]) -> pa.Table:
        tables = []
        for path in (path for folder in folders for path in self._paths(folder)):
            content = path.read_bytes()
            if path.name == self._name(content):
                tables.append(pa.ipc.open_file(content).read_all())
            else:
                log.warning("%s fails its checksum and is left out: solve again.", path)
        if len(tables) > 1:
            return self._table(row for table in tables for row in table.to_pylist())
        return tables[0] if tables else pa.Table.from_batches([], self.schema)

    def add(self, folder: Path, rows: Sequence[Row]) -> None:
        """Put these rows with those that the folder has, in one file."""
        if not rows:
            return
        earlier, sink = self._paths(folder), pa.BufferOutputStream()
        with pa.ipc.new_file(sink, self.schema) as writer:
            writer.write_table(self._table([*self.read([folder]).to_pylist(), *rows]))
        content = sink.getvalue().to_pybytes()
        try:
            path = folder / self._name(content)
            Writer(folder / f".{self.prefix}-{os.getpid()}").place(path, content)
            for old in set(earlier) - {path}:
                old.unlink(missing_ok=True)
        except OSError as error:
            raise TrickwiseError(f"cannot write to {folder}: {error.strerror}") from None

    def _table(self, rows: Iterable[Row]) -> pa.Table:
        return pa.Table.from_pylist([*{self.key_of(r): r for r in rows}.values()], self.schema)

    def _paths(self, folder: Path) -> list[Path]:
        return sorted(folder.glob(f"{self.prefix}-*.arrow"))

    def _name(self, content: bytes) -> str:
        return f"{self.prefix}-{xxh3_64_hexdigest(content)}.arrow"


_VERSION = {"trickwise_format": "1"}
_PAR_COLUMNS = {
    "low": pa.uint64(),
    "high": pa.uint64(),
    "dealer": pa.string(),
    "vulnerable": pa.string(),
    "ns_score": pa.int32(),
    "contracts": pa.list_(pa.string()),
    "tricks": pa.struct(dict.fromkeys(by_strain(bytes(20)), pa.list_(pa.int32()))),
}
PAR = SolvedFiles("par", pa.schema(_PAR_COLUMNS, _VERSION), ("low", "high", "dealer", "vulnerable"))
"""A row with only `low`, `high` and `tricks` is a table that came with its deal."""
COSTS = SolvedFiles(
    "costs", pa.schema({"key": pa.string(), "costs": pa.list_(pa.int8())}, _VERSION), ("key",)
)


def trick_tables_in(folder: Path, pack: int) -> dict[Hands, bytes]:
    rows = PAR.read([folder]).select(["low", "high", "tricks"]).to_pylist()
    return {hands_in((r["low"], r["high"]), pack): from_strains(r["tricks"]) for r in rows}


def keep_trick_tables(folder: Path, tables: Mapping[Hands, bytes]) -> None:
    rows = [
        {"low": east | west, "high": south | west, "tricks": by_strain(tricks)}
        | dict.fromkeys(("dealer", "vulnerable"))
        for (_, east, south, west), tricks in tables.items()
    ]
    PAR.add(folder, rows)
