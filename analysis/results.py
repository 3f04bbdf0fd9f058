"""A results folder, opened for questions."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

import duckdb
from msgspec import structs

from trickwise.analysis import views
from trickwise.analysis.boards import StoredTable, describe_board, stored_tables
from trickwise.analysis.database import connect
from trickwise.analysis.margins import margins_of
from trickwise.analysis.positions import position_at
from trickwise.analysis.ratings import Ranking, standings
from trickwise.analysis.sources import Source, open_sources
from trickwise.analysis.statements import Connection, quoted
from trickwise.analysis.verdict import MatchResult, SequentialTest
from trickwise.core.errors import UsageError, unknown
from trickwise.core.game import game_named
from trickwise.core.record import write_record
from trickwise.tournament import sequential
from trickwise.tournament.manifest import Manifest, Sprt

__all__ = ["Results"]

MAX_LISTED = 100
"""Names in one message."""


class Results:
    """The whole boards that a folder held when it was opened. A run may still be adding more."""

    def __init__(self, folder: str | os.PathLike[str], *others: str | os.PathLike[str]) -> None:
        """With `others`, their boards are added to its own, and no match is counted twice."""
        self.folder = Path(folder)
        self._sources = open_sources([self.folder, *map(Path, others)])
        self._manifest = self._sources[0].manifest
        self._turn = threading.Lock()

    def __repr__(self) -> str:
        return f"Results({', '.join(repr(str(each.folder)) for each in self._sources)})"

    @property
    def game(self) -> str:
        return self._manifest.game

    @property
    def seed(self) -> str:
        return self._manifest.seed

    @property
    def rules(self) -> dict[str, bool | int | str]:
        return dict(self._manifest.rules)

    @property
    def robots(self) -> list[str]:
        """In an imported folder, the teams and pairs."""
        if self._manifest.imported:
            return self._names_in("stored.rows")
        return list(dict.fromkeys(name for each in self._sources for name in each.names.values()))

    @property
    def unit(self) -> str:
        """What margins and ratings are counted in."""
        return game_named(self.game).unit(self._manifest.conditions.rules)

    def connect(self) -> Connection:
        """A new DuckDB connection with the views in place."""
        connection = connect(self._sources)
        views.add_views(connection, self._sources, self._computed, lambda _: self._standings)
        return connection

    def sql(self, query: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        """The rows of a query. Each `?` in it takes one of `parameters`."""
        try:
            return _as_dicts(self._for_queries.execute(query, parameters))
        except duckdb.Error as error:
            raise UsageError(str(error)) from None

    def leaderboard(self) -> list[Ranking]:
        """The robots, best first."""
        return list(self._standings)

    def match(self, robot: str, opponent: str) -> MatchResult:
        """The boards between two robots, from the first one's side."""
        self._check_names((robot, opponent))
        pair = f"robot = {quoted(robot)} AND opponent = {quoted(opponent)}"
        reverse = f"robot = {quoted(opponent)} AND opponent = {quoted(robot)}"
        query = self._for_figures.execute
        found = query(
            f"SELECT boards, mean, low, high, won, tied, lost FROM head_to_head WHERE {pair}"
        )
        if not (row := found.fetchone()):
            raise UsageError(f"{robot} and {opponent} have played no board in {self.folder}")
        boards, mean, low, high, won, tied, lost = row
        [faults] = query(
            f"SELECT count(*) FILTER ({pair}), count(*) FILTER ({reverse}) FROM faults"
        ).fetchall()
        details = query(f"""
            SELECT figure, first(value) FILTER ({pair}), first(value) FILTER ({reverse})
            FROM stored.match_details GROUP BY figure ORDER BY figure
        """).fetchall()
        return MatchResult(
            robots=(robot, opponent),
            boards=boards,
            unit=self.unit,
            mean=mean,
            low=low,
            high=high,
            won=won,
            tied=tied,
            lost=lost,
            faults=(faults[0], faults[1]),
            details={figure: (ours, theirs) for figure, ours, theirs in details},
            seed=self.seed,
            folder=self.folder,
            sprt=self._sequential_test(robot),
        )

    def _sequential_test(self, robot: str) -> SequentialTest | None:
        if not (test := self._manifest.sprt) or len(self._sources) > 1:
            return None
        if robot != self.robots[0]:  # The same test, seen from the other side.
            test = Sprt(0 - test.high, 0 - test.low, test.beta, test.alpha)
        [sums] = self._for_figures.execute(f"""
            SELECT boards, if(robot = {quoted(robot)}, total, -total), squares, won + lost
            FROM stored.pairs
        """).fetchall()
        most = game_named(self.game).rulebook(self._manifest.conditions.rules).forfeit
        ratio, is_decided = sequential.evidence(test, most, *sums)
        lower, upper = sequential.bounds(test)
        return SequentialTest(
            **structs.asdict(test),
            llr=float(ratio),
            lower_bound=lower,
            upper_bound=upper,
            passed=bool(ratio > 0) if is_decided else None,
        )

    def show(self, board: int, *robots: str, explain: bool = False) -> str:
        """A board's hands, auction, tricks and score, at every table that has all of `robots`.

        `explain` loads the robots, and asks what their calls meant.
        """
        tables = self._tables(board, robots)
        if explain:
            from trickwise.analysis.consulting import explained

            tables = explained(self._played_manifest(), tables)
        query = f"SELECT robot, opponent, margin FROM stored.margins WHERE board = {board}"
        return describe_board(tables, self._for_figures.execute(query).fetchall(), self.unit)

    def position(
        self,
        board: int,
        *robots: str,
        table: int | None = None,
        hand: int | None = None,
        move: int | None = None,
    ) -> str:
        """A position record that questions a hand's action number `move`, or else of a fault."""
        tables = [each for each in self._tables(board, robots) if table in (None, each.number)]
        if not tables:
            raise UsageError(f"board {board} has no table {table}")
        faulted = [each for each in tables if each.fault and move is None]
        if not faulted and len({each.pairing for each in tables}) > 1:
            raise UsageError(f"several pairings played board {board}: name the two robots")
        manifest = self._only_source().manifest
        return write_record(position_at(manifest, (faulted or tables)[0], hand, move))

    def solve(
        self, *, workers: int | None = None, address: str | None = None, progress: bool = False
    ) -> None:
        """Solve every bridge deal double dummy, on Ray, and keep the results as the view `par`."""
        from trickwise.analysis.solving import solve_folder

        self._check_solvable()
        solve_folder(self._for_figures, self.folder, workers, address, progress)
        vars(self).pop("_for_queries", None)

    def export(self, to: str, out: str | os.PathLike[str] | TextIO) -> None:
        """Write pbn, lin, csv, parquet or duckdb to a new file, or the first three to a stream."""
        from trickwise.analysis.exporting import export

        export(self, to, out)

    @property
    def _has_standings(self) -> bool:
        """Whether the format or the scoring decides places, apart from the ratings."""
        counts_matches = game_named(self.game).match_points(self._manifest.conditions.rules)
        return bool(counts_matches) or self._manifest.schedule.is_staged

    def _computed(self, work: Callable[[Connection], Iterable[Any]]) -> Callable[[], list[Any]]:
        def rows() -> list[Any]:
            with self._turn:  # DuckDB may read several computed views at once.
                return list(work(self._for_figures))

        return rows

    def report(self, out: str | os.PathLike[str] | None = None) -> Path:
        """Write one HTML file, by default the folder's report.html. It may replace a report."""
        from trickwise.analysis.report.writing import write_report

        return write_report(self, out)

    def _figures(self, query: str) -> list[dict[str, Any]]:
        """As `sql`, for the basic views alone, which are quicker to set up."""
        return _as_dicts(self._for_figures.execute(query))

    def _check_solvable(self) -> None:
        if self.game != "bridge":
            raise UsageError(f"only bridge can be solved, and {self.folder} holds {self.game}")

    def _only_source(self) -> Source:
        if len(self._sources) > 1:
            raise UsageError("this needs one folder, and cannot be done for several combined")
        return self._sources[0]

    def _played_manifest(self) -> Manifest:
        if self._manifest.imported:
            raise UsageError(f"{self.folder} was imported, so it has no robots to run")
        return self._only_source().manifest

    def _names_in(self, view: str) -> list[str]:
        found = self._for_figures.execute(
            f"SELECT robot FROM {view} UNION SELECT opponent FROM {view} ORDER BY 1"
        )
        return [name for (name,) in found.fetchall()]

    def _tables(self, board: int, robots: Sequence[str]) -> list[StoredTable]:
        if not self._manifest.imported:  # There, a player's name will do as well.
            self._check_names(robots)
        rules = self._manifest.conditions.rules
        tables = stored_tables(self._for_figures, game_named(self.game), rules, board)
        if not tables:
            query = "SELECT min(board), max(board) FROM stored.rows"
            [(first, last)] = self._for_figures.execute(query).fetchall()
            held = f"its last is {last:,}" if last else "it has none yet"
            held = f"its first is {first:,} and {held}" if last and first > 1 else held
            raise UsageError(f"{self.folder} has no board {board}: {held}")
        if not (chosen := [table for table in tables if table.seats_all(robots)]):
            raise UsageError(f"no table of board {board} seats {' and '.join(robots)}")
        return chosen

    def _check_names(self, robots: Sequence[str]) -> None:
        for name in robots:
            if name not in (known := self.robots):
                if len(known) > MAX_LISTED:
                    known = get_close_matches(str(name), known, 10, cutoff=0)
                raise UsageError(unknown("robot", name, known))

    @cached_property
    def _for_queries(self) -> Connection:
        return self.connect()

    @cached_property
    def _for_figures(self) -> Connection:
        """Apart from users' queries, which may replace a view, or be waiting for the ratings."""
        return connect(self._sources)

    @cached_property
    def _standings(self) -> list[Ranking]:
        is_imported = self._manifest.imported
        rated = self._names_in("stored.margins") if is_imported else self.robots
        return standings(
            self._for_figures, rated, margins_of(self._for_figures, self._sources, rated)
        )


def _as_dicts(cursor: Connection) -> list[dict[str, Any]]:
    names = distinct([column[0] for column in cursor.description or ()])
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def distinct(names: Sequence[str]) -> list[str]:
    """Column names with repeats numbered, so that none is lost as a key."""
    seen: list[str] = []
    for name in names:
        options = (name if n == 1 else f"{name}_{n}" for n in range(1, len(names) + 2))
        seen.append(next(option for option in options if option not in seen))
    return seen
