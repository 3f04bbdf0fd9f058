"""One results folder or several, opened. `Results` wraps it, and the commands use it directly."""

import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

from trickwise.analysis.database import views
from trickwise.analysis.database.combining import MAX_BOARD
from trickwise.analysis.database.connection import connect
from trickwise.analysis.database.folders import ResultsFolder
from trickwise.analysis.database.margins import margins_of, pair_totals
from trickwise.analysis.database.statements import Connection, quoted
from trickwise.analysis.stats.ratings import PairTotals, Ranking, rate
from trickwise.core.errors import UsageError, brief, unknown
from trickwise.core.game import game_named
from trickwise.core.log import log
from trickwise.tournament.store.arrow import may_hold_faults
from trickwise.tournament.store.manifest import Manifest
from trickwise.tournament.store.stored_tables import StoredTable, tables_from

Row = dict[str, Any]


class Dataset:
    def __init__(self, sources: Sequence[ResultsFolder], *, lean: bool = False) -> None:
        """With `lean`, queries use constant memory, and run a little more slowly."""
        self.folder, self.sources, self._is_lean = sources[0].folder, sources, lean
        self.manifest = self.sources[0].manifest
        self.game = game_named(self.manifest.game)
        self.rules = self.manifest.settings.rules
        self.unit = self.game.unit(self.rules)
        self.is_combined, self.is_ladder = len(sources) > 1, sources[0].is_ladder
        self._lock = threading.Lock()
        self._connections: weakref.WeakSet[Connection] = weakref.WeakSet()
        self._is_closed = False

    def close(self) -> None:
        """Close the files and every connection, including those that `connect` returned."""
        self._is_closed = True
        for connection in list(self._connections):
            connection.close()
        for name in ("connection", "_for_queries"):
            vars(self).pop(name, None)
        for source in self.sources:
            source.inventory.close()

    def check_open(self) -> None:
        if self._is_closed:
            raise UsageError(f"these results have been closed: open {self.folder} again")

    @cached_property
    def robots(self) -> list[str]:
        if self.manifest.imported:
            return self._names_in("stored.rows")
        return list(dict.fromkeys(name for each in self.sources for name in each.names.values()))

    @cached_property
    def supplied(self) -> dict[str, dict[str, str]]:
        """For each robot that lacks a method, by method, the robot that answered for it."""
        return {
            source.names[robot.name]: {name: each.robot for name, each in robot.supplied.items()}
            for source in self.sources
            for robot in source.robots
            if robot.supplied
        }

    @cached_property
    def leaderboard(self) -> list[Ranking]:
        rated = self._names_in("stored.margins") if self.manifest.imported else self.robots
        margins = margins_of(self.connection, self.sources, rated)
        faults = self.connection.execute("SELECT robot, count(*) FROM faults GROUP BY robot")
        rows = rate(
            rated,
            dict(faults.fetchall()),
            self.pair_totals,
            margins,
            by_boards=bool(self.manifest.imported),
        )
        if len(self.groups) > 1:
            log.warning(
                "These are %d groups that never met, and ratings compare only within a group.",
                len(self.groups),
            )
        return rows

    @cached_property
    def groups(self) -> list[set[str]]:
        """The sets of robots that chains of matches link, largest first."""
        if self.is_ladder:
            return []
        group_of: dict[str, set[str]] = {}
        for pair in (totals[:2] for totals in self.pair_totals):
            smaller, larger = sorted((group_of.setdefault(name, {name}) for name in pair), key=len)
            if smaller is not larger:
                larger |= smaller
                group_of |= dict.fromkeys(smaller, larger)
        groups = {id(group): group for group in group_of.values()}.values()
        return sorted(groups, key=lambda group: (-len(group), min(group)))

    @cached_property
    def pair_totals(self) -> list[PairTotals]:
        return pair_totals(self.connection)

    @property
    def has_faults(self) -> bool:
        return any(may_hold_faults(s) for source in self.sources for s in source.schemas.values())

    @property
    def has_standings(self) -> bool:
        """Whether the format or the scoring decides places, apart from the ratings."""
        return bool(self.game.match_points(self.rules)) or self.manifest.schedule.is_staged

    @cached_property
    def connection(self) -> Connection:
        """The connection for our own queries. It has only the basic views, which set up quickly."""
        return self._new_connection(lean=self._is_lean)

    def figures(self, query: str) -> list[Row]:
        return rows_of(self.connection.execute(query))

    def connect(self, *, in_order: bool = False) -> Connection:
        """A new connection, with every view. Rows come by pairing and board if `in_order`."""
        return _with_views(self, in_order)

    @cached_property
    def _for_queries(self) -> Connection:
        """The connection for users' queries, which may replace a view or wait for the ratings."""
        # Python cannot collect a cycle that passes through DuckDB.
        return _with_views(weakref.proxy(self))

    def query(self, query: str, parameters: Sequence[object] = ()) -> list[Row]:
        """The rows of a query that may use any view."""
        return rows_of(self._for_queries.execute(query, parameters))

    def refresh_views(self) -> None:
        vars(self).pop("_for_queries", None)

    def tables(self, board: int, robots: Sequence[str] = ()) -> list[StoredTable]:
        """The board's tables that seat all of `robots`. There is at least one."""
        if type(board) is not int:
            raise UsageError(f"a board is a whole number, not {brief(board)}")
        if not self.manifest.imported:  # Imports also accept a player's name.
            self.check_names(robots)
        # A number in the text, unlike a parameter, lets the scan skip the other boards' files.
        number = f"board = {max(0, min(board, MAX_BOARD))}"
        named = [] if self.manifest.imported else map(quoted, robots)
        seated = "".join(f" AND {name} IN (robot, opponent)" for name in named)
        if not (tables := self.tables_where(number + seated) or self.tables_where(number)):
            query = "SELECT min(board), max(board) FROM stored.rows"
            [(first, last)] = self.connection.execute(query).fetchall()
            held = f"its last is {last:,}" if last else "it has none yet"
            held = f"its first is {first:,} and {held}" if last and first > 1 else held
            raise UsageError(f"{self.folder} has no board {board}: {held}")
        if not (chosen := [table for table in tables if table.seats_all(robots)]):
            raise UsageError(f"no table of board {board} seats {' and '.join(robots)}")
        return chosen

    def tables_where(self, condition: str) -> list[StoredTable]:
        order = "board, robot, opponent, table_no, hand"
        rows = self.figures(f"FROM stored.rows WHERE {condition} ORDER BY {order}")
        return tables_from(rows, self.game, self.rules)

    def check_names(self, robots: Sequence[str]) -> None:
        for name in robots:
            if name not in self.robots:
                raise UsageError(unknown("robot", str(name), self.robots))

    def only_folder(self) -> ResultsFolder:
        if self.is_combined:
            raise UsageError("this needs one folder, and cannot be done for several combined")
        return self.sources[0]

    def played_manifest(self) -> Manifest:
        if self.manifest.imported:
            raise UsageError(f"{self.folder} was imported, so it has no robots to run")
        return self.only_folder().manifest

    def _names_in(self, view: str) -> list[str]:
        query = f"SELECT robot FROM {view} UNION SELECT opponent FROM {view} ORDER BY 1"
        return [name for (name,) in self.connection.execute(query).fetchall()]

    def _new_connection(self, *, lean: bool, in_order: bool = False) -> Connection:
        self.check_open()
        connection = connect(self.sources, lean=lean, in_order=in_order)
        self._connections.add(connection)
        return connection


def _with_views(dataset: Dataset, in_order: bool = False) -> Connection:
    def computed(work: Callable[[Connection], Iterable[Any]]) -> Callable[[], list[Any]]:
        def rows() -> list[Any]:
            with dataset._lock:  # DuckDB may read several computed views at once.
                return list(work(dataset.connection))

        return rows

    connection = dataset._new_connection(lean=True, in_order=in_order)
    views.add_views(connection, dataset.sources, computed, lambda _: dataset.leaderboard)
    return connection


def rows_of(cursor: Connection) -> list[Row]:
    names = distinct([column[0] for column in cursor.description or ()])
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def distinct(names: Sequence[str]) -> list[str]:
    """Column names with repeats numbered, so that none is lost as a key."""
    seen: list[str] = []
    for name in names:
        options = (name if n == 1 else f"{name}_{n}" for n in range(1, len(names) + 2))
        seen.append(next(option for option in options if option not in seen))
    return seen
