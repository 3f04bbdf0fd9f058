"""Gathers imported records by deal, on disk, so that files of any size fit in memory."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import msgpack

from trickwise.core.bridge.files.record import Record
from trickwise.core.bridge.files.values import board_number

# A deal keeps its first record's board number, unless an earlier deal took it. Other deals are
# numbered after the highest kept, unnumbered ones first, so that an export reads back the same.
_NUMBERING = """
    CREATE INDEX by_deal ON records (deal);
    CREATE TABLE deals AS SELECT deal, min(rowid) AS place, number FROM records GROUP BY deal;
    CREATE TABLE boards (board INTEGER PRIMARY KEY, deal BLOB, place INTEGER UNIQUE);
    INSERT OR IGNORE INTO boards
        SELECT number, deal, place FROM deals WHERE number IS NOT NULL ORDER BY place;
    INSERT INTO boards (deal, place)
        SELECT deal, place FROM deals WHERE place NOT IN (SELECT place FROM boards)
        ORDER BY number IS NOT NULL, place;
"""


class Staging:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path)
        self._database.executescript("""
            PRAGMA page_size = 16384;
            PRAGMA journal_mode = OFF;
            PRAGMA synchronous = OFF;
            CREATE TABLE records (deal BLOB, number INTEGER, source INTEGER, record BLOB);
        """)

    def close(self) -> None:
        self._database.close()

    def add(self, source: int, records: Iterable[Record]) -> int:
        """Add the records of file number `source`, and return how many there were."""
        encode = msgpack.Encoder().encode
        rows = (
            (record.identity, board_number(record.tags.get("Board")), source, encode(record))
            for record in records
        )
        with self._database as database:
            return database.executemany("INSERT INTO records VALUES (?, ?, ?, ?)", rows).rowcount

    def by_board(self) -> Iterator[tuple[int, int, Record]]:
        """Yield (board, source, record) by board. A board's records keep their order."""
        self._database.executescript(_NUMBERING)
        decode = msgpack.Decoder(Record).decode
        for board, source, record in self._database.execute("""
            SELECT board, source, record FROM boards CROSS JOIN records USING (deal)
            ORDER BY board, records.rowid
        """):
            yield board, source, decode(record)
