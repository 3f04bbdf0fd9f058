"""What an organiser does to a ladder: make it, enter and withdraw robots, and issue tokens."""

import itertools
import secrets
import sqlite3
import time
import unicodedata
from collections.abc import Container
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from trickwise.core.errors import TrickwiseError, UsageError, brief, unknown
from trickwise.core.files import replacing, sync
from trickwise.core.game import game_named
from trickwise.core.version import VERSION
from trickwise.ladder import entry_files, uploads
from trickwise.ladder.entry_check import checked_copy
from trickwise.ladder.index import (
    ENTRIES,
    FAILED,
    GOOD,
    HOUSE,
    NAME,
    RESULTS,
    SCHEMA_1,
    SCHEMA_2,
    WAITING,
    Entry,
    Index,
    Version,
    bring_back,
)
from trickwise.ladder.standings import Standings
from trickwise.ladder.uploads import UPLOADS_AN_HOUR
from trickwise.robots.loading.resolve import resolve
from trickwise.tournament.config.checked_spec import check_spec
from trickwise.tournament.config.spec import Spec
from trickwise.tournament.engine.job import DEFAULT_MEMORY
from trickwise.tournament.store.manifest import Manifest, Schedule, read_manifest
from trickwise.tournament.store.writer import Store
from trickwise.tournament.workers.sandbox.installed import check_out_of_sight

DEFAULT_MOVE_TIME = 2.0
MAX_NAME = 40
MAX_VERSIONS, MAX_OWN_VERSIONS = 3000, 200


class TooOften(UsageError):
    """An entrant has used up its uploads for now."""


def new_ladder(folder: Path, spec: Spec) -> "Ladder":
    """`spec` has the terms of play, and the house robot twice."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists already: choose a new or empty folder")
    spec, (house, _), _ = check_spec(spec)
    game, rules = game_named(spec.game), spec.checked_rules()
    if game.is_field_scored(rules) or game.match_points(rules):
        raise UsageError("a ladder needs a scoring in which each board has a margin of its own")
    manifest = Manifest(
        trickwise=VERSION,
        game=game.name,
        rules=rules.as_dict(),
        seed=spec.seed or secrets.token_hex(16),
        boards=0,
        move_time=spec.move_time or DEFAULT_MOVE_TIME,
        memory=spec.memory or DEFAULT_MEMORY,
        isolate=False,
        robots=[],
        pairings=[],
        schedule=Schedule("ladder"),
    )
    (folder / ENTRIES).mkdir(parents=True)
    folder.chmod(0o700)  # It holds the seed, and everybody's code.
    with Store(folder / RESULTS) as store:
        store.begin(manifest)
    with entry_files.new_copy(folder) as files:
        reference, digest = entry_files.copy_robot(house, game.name, files), entry_files.keep(files)
    with (
        replacing(folder / NAME) as draft,
        closing(sqlite3.connect(draft)) as database,
    ):
        database.executescript(SCHEMA_1 + SCHEMA_2)
        _record(database, HOUSE, Entry(digest, reference, False), GOOD)
        database.commit()
    sync(folder)
    return Ladder(folder)


class Ladder:
    def __init__(self, folder: Path) -> None:
        self.folder, self.index = folder, Index(folder)
        self.terms = read_manifest(folder / RESULTS)
        """The manifest when the ladder was opened. Use it only for the fixed terms of play."""
        # A copy's index can be older than its boards, whose names must not be given out again.
        self._played = {robot.name for robot in self.terms.robots}

    @property
    def largest_margin(self) -> float:
        return game_named(self.terms.game).rulebook(self.terms.settings.rules).forfeit

    def standings(self) -> Standings:
        # Read `versions` last, so that it includes every version that the others mention.
        totals, current = self.index.totals(), self.index.current()
        return Standings(totals, current, self.index.versions(), self.largest_margin)

    def submit(self, name: str, robot: str, *, is_sandboxed: bool) -> tuple[Version, bool]:
        """Copy and check a robot. Returns its version, and whether the ladder changed."""
        _check_name(name)
        self._check_version_limit()
        if is_sandboxed:
            check_out_of_sight(self.folder)
        entrant = resolve(robot, self.terms.game)
        entry, failure = checked_copy(self.terms, self.folder, entrant, is_sandboxed=is_sandboxed)
        with self.index.transaction() as database:
            state = FAILED if failure else GOOD
            version, is_new = _record(database, name, entry, state, self._played)
        if failure:
            if version.state == FAILED:
                self.index.set_state(version, FAILED, failure)
            standing = self.index.current().get(name)
            stands = f", so version {standing.number} stands" if standing else ""
            raise TrickwiseError(
                f"version {version.number} of {name} failed its check{stands}:\n{failure}"
            )
        return version, is_new

    def upload(self, name: str, content: bytes, file_name: str, robot: str) -> Version:
        """Keep a stranger's file. The runner will check it, and always in a sandbox."""
        check_out_of_sight(self.folder)
        self._check_version_limit()
        if len(self.index.versions("entrant = ?", name)) >= MAX_OWN_VERSIONS:
            raise UsageError(f"an entrant may upload {MAX_OWN_VERSIONS} versions in all")
        with self.index.transaction() as database:
            _check_allowance(database, name)
        with entry_files.new_copy(self.folder) as files:
            reference = uploads.unpack(content, file_name, robot, self.terms.game, files)
            digest = entry_files.keep(files)
        with self.index.transaction() as database:
            _check_allowance(database, name)  # Others may have come meanwhile.
            database.execute("INSERT INTO uploads VALUES (?, ?)", (name, time.time()))
            return _record(database, name, Entry(digest, reference, True), WAITING, self._played)[0]

    def renew(self, version: Version) -> None:
        """Make a new version of the same files, since something else has changed how they play."""
        with self.index.transaction() as database:
            # Keeping the old `turn` lets an upload that awaits its check supersede this version.
            _add_version(database, version.entrant, version.entry, GOOD, self._played, version.turn)

    def withdraw(self, name: str) -> None:
        self._check_entrant(name)
        latest = "(SELECT max(turn) FROM versions)"
        self.index.rows(f"UPDATE entrants SET is_withdrawn = {latest} WHERE name = ?", name)

    def issue_token(self, name: str) -> str:
        """A new token for an entrant, in place of any other. Only its hash is kept."""
        _check_name(name)
        token = f"tw_{secrets.token_urlsafe(32)}"
        with self.index.transaction() as database:
            _add_entrant(database, name)
            database.execute("UPDATE entrants SET token = ? WHERE name = ?", (_hashed(token), name))
        return token

    def revoke_token(self, name: str) -> None:
        self._check_entrant(name)
        self.index.rows("UPDATE entrants SET token = NULL WHERE name = ?", name)

    def owner_of(self, token: str) -> str | None:
        found = self.index.rows("SELECT name FROM entrants WHERE token = ?", _hashed(token.strip()))
        return found[0][0] if found else None

    def _check_version_limit(self) -> None:
        if len(self.index.versions()) >= MAX_VERSIONS:
            raise UsageError(f"a ladder holds {MAX_VERSIONS:,} versions in all: start a new one")

    def _check_entrant(self, name: str) -> None:
        _check_name(name)
        names = [row[0] for row in self.index.rows("SELECT name FROM entrants")]
        if name not in names:
            raise UsageError(unknown("entrant", name, sorted(set(names) - {HOUSE})))


def _check_allowance(database: sqlite3.Connection, name: str) -> None:
    database.execute("DELETE FROM uploads WHERE time < ?", [time.time() - 3600])
    [(recent,)] = database.execute("SELECT count(*) FROM uploads WHERE entrant = ?", [name])
    if recent >= UPLOADS_AN_HOUR:
        raise TooOften(f"an entrant may upload {UPLOADS_AN_HOUR} times in an hour")


def _hashed(token: str) -> str:
    """A token is 256 random bits, so it needs neither salt nor a slow hash."""
    return sha256(token.encode(errors="replace")).hexdigest()


def _check_name(name: str) -> None:
    is_plain = name.isprintable() and name == name.strip() and not {*name} & {*"@:"}
    if not (is_plain and 0 < len(name) <= MAX_NAME):
        raise UsageError(
            f"{brief(name)} cannot be a name: use 1 to {MAX_NAME} signs, but not @ or :"
        )
    if _folded(name) == HOUSE:
        raise UsageError("the house robot stays for good, since every rating is measured from it")


def _folded(name: str) -> str:
    """A name in a normal form, so that two entrants' names cannot look alike."""
    return unicodedata.normalize("NFKC", name).casefold()


def _add_entrant(database: sqlite3.Connection, name: str) -> None:
    database.execute("INSERT OR IGNORE INTO entrants VALUES (?, ?, 0, NULL)", (name, _folded(name)))
    [(known,)] = database.execute("SELECT name FROM entrants WHERE likeness = ?", [_folded(name)])
    if known != name:
        raise UsageError(f"{name} is too like the name {known}")


def _record(
    database: sqlite3.Connection, name: str, entry: Entry, state: str, played: Container[str] = ()
) -> tuple[Version, bool]:
    """Make `entry` an entrant's latest version. Returns that, and whether anything has changed.

    An entry that was submitted before keeps its version number and its boards.
    """
    _add_entrant(database, name)
    query = "SELECT * FROM versions WHERE entrant = ? ORDER BY turn, id"
    versions = [Version(*row) for row in database.execute(query, [name])]
    same = [each for each in versions if each.entry == entry]
    is_good = state == GOOD or (state == WAITING and same and same[-1].state == GOOD)
    is_back = is_good and bring_back(database, name)
    if not same:
        return _add_version(database, name, entry, state, played), True
    if same[-1].state == GOOD and state == FAILED:
        return same[-1], False
    state = GOOD if same[-1].state == GOOD else state
    database.execute(
        "UPDATE versions SET state = ?, turn = (SELECT max(turn) + 1 FROM versions) WHERE id = ?",
        (state, same[-1].id),
    )
    standing = [each for each in versions if each.state == GOOD][-1:]
    return same[-1]._replace(state=state), bool(is_back) or standing != same[-1:]


def _add_version(
    database: sqlite3.Connection,
    name: str,
    entry: Entry,
    state: str,
    played: Container[str],
    turn: int | None = None,
) -> Version:
    [(count, last_turn, number)] = database.execute(
        "SELECT count(*), max(turn), max(number * (entrant = ?)) FROM versions", [name]
    )
    turn = turn or (last_turn or 0) + 1
    number = next(n for n in itertools.count((number or 0) + 1) if f"{name}@{n}" not in played)
    version = Version(count + 1, name, number, *entry, state, time.time(), turn, 0)
    database.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", version)
    return version
