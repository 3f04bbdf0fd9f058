"""A results folder, opened for questions."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, TextIO

import duckdb

from trickwise.analysis.archive import Archive
from trickwise.analysis.commentary import describe_board
from trickwise.analysis.matches import match_between
from trickwise.analysis.positions import position_at
from trickwise.analysis.ratings import Ranking
from trickwise.analysis.statements import Connection
from trickwise.analysis.verdict import MatchResult
from trickwise.core.errors import UsageError
from trickwise.core.record import write_record


class Results:
    """The whole boards that a folder held when it was opened. A run may still be adding more."""

    def __init__(self, folder: str | os.PathLike[str], *others: str | os.PathLike[str]) -> None:
        """With `others`, their boards are added to its own, and no match is counted twice."""
        self._archive = Archive(folder, *others)
        self.folder = self._archive.folder

    def __repr__(self) -> str:
        return f"Results({', '.join(repr(str(each.folder)) for each in self._archive.sources)})"

    def close(self) -> None:
        """Free the files, memory and threads that it holds. Its connections end too."""
        self._archive.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def game(self) -> str:
        return self._archive.game.name

    @property
    def seed(self) -> str:
        return self._archive.manifest.seed

    @property
    def rules(self) -> dict[str, bool | int | str]:
        return dict(self._archive.manifest.rules)

    @property
    def robots(self) -> list[str]:
        """In an imported folder, the teams and pairs."""
        return list(self._archive.robots)

    @property
    def unit(self) -> str:
        """What margins and ratings are counted in."""
        return self._archive.unit

    def connect(self) -> Connection:
        """A new DuckDB connection with the views in place."""
        return self._archive.connect()

    def sql(self, query: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        """The rows of a query. Each `?` in it takes one of `parameters`."""
        try:
            return self._archive.query(query, parameters)
        except duckdb.Error as error:
            raise UsageError(str(error)) from None

    def leaderboard(self) -> list[Ranking]:
        """The robots, best first."""
        return list(self._archive.leaderboard)

    def match(self, robot: str, opponent: str) -> MatchResult:
        """The boards between two robots, from the first one's side."""
        return match_between(self._archive, robot, opponent)

    def show(self, board: int, *robots: str, explain: bool = False) -> str:
        """A board's hands, auction, tricks and score, at every table that has all of `robots`.

        `explain` loads the robots, and asks what their calls meant.
        """
        tables = self._archive.tables(board, robots)
        if explain:
            from trickwise.analysis.consulting import explained

            tables = explained(self._archive.played_manifest(), tables)
        return describe_board(self._archive, tables)

    def position(
        self,
        board: int,
        *robots: str,
        table: int | None = None,
        hand: int | None = None,
        move: int | None = None,
    ) -> str:
        """A position record that questions a hand's action number `move`, or else of a fault."""
        tables = self._archive.tables(board, robots)
        if not (tables := [each for each in tables if table in (None, each.number)]):
            raise UsageError(f"board {board} has no table {table}")
        faulted = [each for each in tables if each.fault and move is None]
        if not faulted and len({each.pairing for each in tables}) > 1:
            raise UsageError(f"several pairings played board {board}: name the two robots")
        manifest = self._archive.only_source().manifest
        return write_record(position_at(manifest, (faulted or tables)[0], hand, move))

    def solve(
        self, *, workers: int | None = None, address: str | None = None, progress: bool = False
    ) -> None:
        """Solve every bridge deal double dummy, on Ray, and keep the results as the view `par`."""
        from trickwise.analysis.solving import solve_folder

        self._archive.check_solvable()
        solve_folder(self._archive.connection, self.folder, workers, address, progress)
        self._archive.refresh_views()

    def export(self, to: str, out: str | os.PathLike[str] | TextIO) -> None:
        """Write pbn, lin, csv, parquet or duckdb to a new file, or the first three to a stream."""
        from trickwise.analysis.exporting import export

        self._archive.check_open()
        export(self._archive, to, out)

    def report(self, out: str | os.PathLike[str] | None = None) -> Path:
        """Write one HTML file, by default the folder's report.html. It may replace a report."""
        from trickwise.analysis.report.writing import write_report

        return write_report(self._archive, out)


def archive_of(results: Results) -> Archive:
    """For the rest of Trickwise, which needs more than is public."""
    return results._archive
