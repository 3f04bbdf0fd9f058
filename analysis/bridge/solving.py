"""Double-dummy analysis of a folder's boards. Their par is kept beside the results."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa
from xxhash import xxh3_64_hexdigest

from trickwise.analysis.db.statements import Connection
from trickwise.core.bridge import dds, double_dummy
from trickwise.core.bridge.calls import Strain, Vulnerability
from trickwise.core.deal import Deal
from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.hand import Hand
from trickwise.core.log import log
from trickwise.tournament.pools.ray_job import lasting
from trickwise.tournament.pools.ray_map import ray_map
from trickwise.tournament.progress import Progress
from trickwise.tournament.store.disk import Writer

MAX_DEALS = 1_000_000
DEALS_A_TASK = 4
SCHEMA = pa.schema(
    {
        "low": pa.uint64(),
        "high": pa.uint64(),
        "dealer": pa.string(),
        "vulnerable": pa.string(),
        "ns_score": pa.int32(),
        "contracts": pa.list_(pa.string()),
        "tricks": pa.struct({str(strain): pa.list_(pa.int32()) for strain in Strain}),
    },
    {"trickwise_format": "1"},
)
_KEY = ("low", "high", "dealer", "vulnerable")


def solved_deals(folders: Sequence[Path]) -> pa.Table:
    tables = []
    for path in (path for folder in folders for path in sorted(folder.glob("par-*.arrow"))):
        content = path.read_bytes()
        if path.name == _name(content):
            tables.append(pa.ipc.open_file(content).read_all())
        else:
            log.warning("%s fails its checksum and is left out: solve again.", path)
    if len(tables) > 1:
        rows = {tuple(row[key] for key in _KEY): row for t in tables for row in t.to_pylist()}
        return pa.Table.from_pylist(list(rows.values()), SCHEMA)
    return tables[0] if tables else pa.Table.from_batches([], SCHEMA)


def solve_folder(
    connection: Connection, folder: Path, workers: int | None, address: str | None, progress: bool
) -> None:
    dds.require()
    if (kept := lasting(folder, folder.name)) != folder:
        log.info("Solved deals go to %s", kept)
    boards = connection.execute(f"""
        SELECT low, high, dealer, vulnerable, first(hands) FROM (
            SELECT holders[1] AS low, holders[2] AS high, dealer, vulnerable, hands
            FROM stored.decoded WHERE table_no = 1
        ) GROUP BY ALL ORDER BY ALL LIMIT {MAX_DEALS + 1}
    """).fetchall()
    if len(boards) > MAX_DEALS:
        raise UsageError(f"up to {MAX_DEALS:,} deals can be solved, at about three a core-second")
    rows = solved_deals([folder]).to_pylist()
    known = {tuple(row[key] for key in _KEY) for row in rows}
    due = [board for board in boards if board[:4] not in known]
    tasks = [due[at : at + DEALS_A_TASK] for at in range(0, len(due), DEALS_A_TASK)]
    with closing(Progress(len(boards) - len(due), len(boards), shown=progress)) as bar:
        try:
            for solved in ray_map(_solve, tasks, workers, address):
                rows += solved
                bar.advance(len(solved))
        finally:  # What is solved is kept, also after Ctrl-C.
            if len(rows) > len(known):
                _store(folder, rows)


def _solve(boards: Sequence[tuple[Any, ...]], _entrants: object) -> list[dict[str, Any]]:
    rows = []
    for *key, hands in boards:
        deal = Deal([Hand(cards) for cards in hands], key[2])
        tricks = double_dummy.trick_table(deal)
        par = dds.par(tricks, deal.dealer, Vulnerability(key[3] or "None"))
        table = {str(strain): made for strain, made in tricks.items()}
        rows.append(dict(zip(_KEY, key, strict=True)) | par._asdict() | {"tricks": table})
    return rows


def _name(content: bytes) -> str:
    return f"par-{xxh3_64_hexdigest(content)}.arrow"


def _store(folder: Path, rows: list[dict[str, Any]]) -> None:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, SCHEMA) as writer:
        writer.write_table(pa.Table.from_pylist(rows, SCHEMA))
    content = sink.getvalue().to_pybytes()
    try:
        earlier = set(folder.glob("par-*.arrow"))
        Writer(folder / f".par-{os.getpid()}").place(folder / _name(content), content)
        for path in earlier - {folder / _name(content)}:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise TrickwiseError(f"cannot write to {folder}: {error.strerror}") from None
