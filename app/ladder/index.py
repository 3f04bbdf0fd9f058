"""A ladder's index: its entrants, their versions, and the totals of each pair that has met.

The boards themselves are an ordinary results folder beside it.
"""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from trickwise.core.errors import TrickwiseError, UsageError

NAME, RESULTS, ENTRIES = "ladder.sqlite", "results", "entries"
FORMAT = 2
HOUSE = "house"
WAITING, GOOD, FAILED = "waiting", "good", "failed"

# A new ladder is made in format 1 and upgraded, as an old one is.
SCHEMA_1 = """
    PRAGMA user_version = 1;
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
SCHEMA_2 = """
    PRAGMA user_version = 2;
    -- `dealt` is the last board number that was ever used.
    CREATE TABLE progress AS SELECT 0 AS dealt;
    -- The note `may recover` marks a version that failed to load, and is tried again.
    INSERT OR IGNORE INTO notes SELECT id, 'may recover', '' FROM versions
    WHERE state = 'failed' AND id IN (SELECT one FROM matches UNION SELECT other FROM matches);
    UPDATE losses SET pairing = (
        SELECT one + other - losses.version FROM matches WHERE matches.pairing = losses.pairing
    );
    ALTER TABLE losses RENAME pairing TO opponent;
    ALTER TABLE matches RENAME TO each_match;
    -- A row for each pair of versions, with the lower id as `one`.
    CREATE TABLE matches (
        one INTEGER, other INTEGER, boards INTEGER, total REAL, squares REAL, untied INTEGER,
        faults INTEGER, other_faults INTEGER, PRIMARY KEY (one, other)
    );
    INSERT INTO matches SELECT min(one, other), max(one, other), sum(boards),
        sum(iif(one < other, total, -total)), sum(squares), sum(untied),
        sum(iif(one < other, faults, other_faults)), sum(iif(one < other, other_faults, faults))
    FROM each_match GROUP BY 1, 2;
    DROP TABLE each_match;
"""


class Totals(NamedTuple):
    """Some boards between two versions, given by id. `total` is the margin of `one`."""

    one: int
    other: int
    boards: int
    total: float
    squares: float
    untied: int
    faults: int
    other_faults: int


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

    def totals(self) -> list[Totals]:
        return [
            Totals(*row) for row in self.rows(f"SELECT {', '.join(Totals._fields)} FROM matches")
        ]

    def may_recover(self) -> list[Version]:
        return self.versions("id IN (SELECT version FROM notes WHERE kind = 'may recover')")

    def take_boards(self, count: int) -> int:
        """Use up so many board numbers, and return the last one before them."""
        with self.transaction() as database:
            [(dealt,)] = database.execute("SELECT dealt FROM progress")
            database.execute("UPDATE progress SET dealt = ?", [dealt + count])
        return int(dealt)

    def set_state(
        self, version: Version, state: str, error: str = "", *, may_recover: bool = False
    ) -> None:
        with self.transaction() as database:
            database.execute("UPDATE versions SET state = ? WHERE id = ?", (state, version.id))
            database.execute("REPLACE INTO notes VALUES (?, 'error', ?)", (version.id, error))
            mark = "DELETE FROM notes WHERE version = ? AND kind = 'may recover'"
            if may_recover:
                mark = "REPLACE INTO notes VALUES (?, 'may recover', '')"
            database.execute(mark, [version.id])
            if state == GOOD:
                [(turn,)] = database.execute("SELECT turn FROM versions WHERE id = ?", [version.id])
                bring_back(database, version.entrant, turn)


def bring_back(database: sqlite3.Connection, entrant: str, turn: float = math.inf) -> bool:
    """Undo a withdrawal, and return whether there was one. `is_withdrawn` holds its turn."""
    statement = """UPDATE entrants SET is_withdrawn = 0
        WHERE name = ? AND is_withdrawn AND is_withdrawn < ?"""
    return bool(database.execute(statement, [entrant, turn]).rowcount)
