"""A ladder's index: its entrants, their versions, and the totals of each finished match.

The boards themselves are an ordinary results folder beside it.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from trickwise.core.errors import TrickwiseError, UsageError

NAME, RESULTS, ENTRIES = "ladder.sqlite", "results", "entries"
FORMAT = 1
HOUSE = "house"
WAITING, GOOD, FAILED = "waiting", "good", "failed"

SCHEMA = f"""
    PRAGMA user_version = {FORMAT};
    CREATE TABLE entrants (
        name TEXT PRIMARY KEY, likeness TEXT UNIQUE, is_withdrawn INTEGER DEFAULT 0, token TEXT
    );
    -- An entrant's current version is the good one with the highest `turn`, and then `id`.
    CREATE TABLE versions (
        id INTEGER PRIMARY KEY, entrant TEXT, number INTEGER, digest TEXT, reference TEXT,
        is_sandboxed INTEGER, state TEXT, submitted REAL, turn INTEGER,
        board_seconds REAL DEFAULT 0, UNIQUE (entrant, number)
    );
    -- What only a version's owner may read: its `error`, its `log` and its latest `fault`.
    CREATE TABLE notes (version INTEGER, kind TEXT, text TEXT, PRIMARY KEY (version, kind));
    CREATE TABLE matches (
        pairing INTEGER PRIMARY KEY, one INTEGER, other INTEGER, boards INTEGER, total REAL,
        squares REAL, untied INTEGER, faults INTEGER, other_faults INTEGER
    );
    CREATE TABLE losses (
        version INTEGER, board INTEGER, margin REAL, pairing INTEGER, PRIMARY KEY (version, board)
    );
    CREATE TABLE uploads (entrant TEXT, time REAL);
"""


class Entry(NamedTuple):
    """What was submitted. Submitting the same entry again makes no new version."""

    digest: str
    reference: str
    is_sandboxed: bool


class Version(NamedTuple):
    id: int
    entrant: str
    number: int
    digest: str
    reference: str
    """The robot as a command line names it, relative to the folder of its stored files."""
    is_sandboxed: bool
    state: str
    submitted: float
    turn: int
    board_seconds: float

    @property
    def entry(self) -> Entry:
        return Entry(self.digest, self.reference, self.is_sandboxed)

    @property
    def robot(self) -> str:
        """Its name in the stored boards."""
        return f"{self.entrant}@{self.number}"


def is_ladder(folder: Path) -> bool:
    return (folder / NAME).is_file()


def files_in(ladder: Path, digest: str) -> Path:
    return ladder.resolve() / ENTRIES / digest / "files"


class Index:
    """Each transaction opens its own connection, so threads and processes can share an index."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not is_ladder(folder):
            raise UsageError(f"{folder} is not a ladder: make one with `trickwise ladder new`")
        if (found := self.rows("PRAGMA user_version")[0][0]) > FORMAT:
            raise TrickwiseError(f"{folder} has format {found}, from a later Trickwise: upgrade")

    @contextmanager
    def transaction(self, kind: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.folder / NAME, timeout=60)) as database, database:
                database.execute(f"BEGIN {kind}")
                yield database
        except sqlite3.Error as error:
            raise TrickwiseError(f"cannot use {self.folder / NAME}: {error}") from None

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self.transaction("DEFERRED") as database:
            return database.execute(statement, values).fetchall()

    def versions(self, condition: str = "true", *values: object) -> list[Version]:
        query = f"SELECT * FROM versions WHERE {condition} ORDER BY id"
        return [Version(*row) for row in self.rows(query, *values)]

    def current(self) -> dict[str, Version]:
        """The current version of each entrant that has not withdrawn."""
        standing = "state = ? AND entrant IN (SELECT name FROM entrants WHERE NOT is_withdrawn)"
        ordered = sorted(self.versions(standing, GOOD), key=lambda version: version.turn)
        return {version.entrant: version for version in ordered}

    def files_of(self, version: Version) -> Path:
        return files_in(self.folder, version.digest)

    def set_state(self, version: Version, state: str, error: str = "") -> None:
        with self.transaction() as database:
            database.execute("UPDATE versions SET state = ? WHERE id = ?", (state, version.id))
            database.execute("REPLACE INTO notes VALUES (?, 'error', ?)", (version.id, error))
            if state == GOOD:
                bring_back(database, version.entrant)


def bring_back(database: sqlite3.Connection, entrant: str) -> bool:
    """Undo a withdrawal, and return whether there was one."""
    statement = "UPDATE entrants SET is_withdrawn = 0 WHERE name = ? AND is_withdrawn"
    return bool(database.execute(statement, [entrant]).rowcount)
