"""The user's cache of solved contracts. If it is locked or damaged, contracts are solved again."""

import sqlite3
from contextlib import closing, suppress
from typing import Any
from zlib import crc32

from trickwise.core.files import cache_folder

NAME = "double-dummy-2.sqlite"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def look_up(contract: bytes) -> int | None:
    row = _execute("SELECT tricks, checksum FROM solved WHERE contract = ?", contract)
    return row[0] if row and row[1] == _checksum(contract, row[0]) else None


def keep(contract: bytes, tricks: int) -> None:
    checksum = _checksum(contract, tricks)
    _execute("INSERT OR REPLACE INTO solved VALUES (?, ?, ?)", contract, tricks, checksum)


def _checksum(contract: bytes, tricks: object) -> int:
    """SQLite would not notice a changed number, and a wrong one would change results."""
    return crc32(contract + repr(tricks).encode())


def _execute(statement: str, *values: object) -> Any:
    path = cache_folder() / NAME
    try:
        # No write-ahead log: it needs shared memory, which hosts with one network home lack.
        # Solving again is quicker than a long wait for the lock.
        with closing(sqlite3.connect(path, timeout=0.02)) as cache, cache:
            cache.executescript(
                "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS "
                "solved (contract BLOB PRIMARY KEY, tricks, checksum) WITHOUT ROWID"
            )
            return cache.execute(statement, values).fetchone()
    except (sqlite3.Error, UnicodeError) as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGED:
            with suppress(OSError):
                path.unlink()
        return None
