"""A results folder, opened for questions."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self, TextIO

import duckdb

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.database.statements import Connection, cause_of
from trickwise.analysis.matches.head_to_head import match_between
from trickwise.analysis.matches.why import Why, why_of
from trickwise.analysis.replay.positions import position_at
from trickwise.analysis.replay.show import describe_board
from trickwise.analysis.stats.ratings import Ranking
from trickwise.analysis.stats.verdict import MatchResult
from trickwise.core.errors import UsageError
from trickwise.core.positions.record import write_record
from trickwise.opening import open_dataset

_NOTEBOOK = "trickwise.analysis.report.notebook"


class _Leaderboard(list[Ranking]):
    """A list that a notebook draws."""

    unit = ""

    def _repr_html_(self) -> str:
        return str(resolve_name(_NOTEBOOK).of_leaderboard(self, self.unit))


class _Board(str):
    """A text that a notebook shows in the report's viewer."""

    _repr_html_: Callable[[], str]

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


class Results:
    """The whole boards that a folder held when it was opened. A run may still be adding more."""

    def __init__(self, folder: str | os.PathLike[str], *others: str | os.PathLike[str]) -> None:
        """Open a folder. Any `others` add their boards to it, and no match counts twice."""
        self._dataset = open_dataset(folder, *others)
        self.folder = self._dataset.folder

    def __repr__(self) -> str:
        return f"Results({', '.join(repr(str(each.folder)) for each in self._dataset.sources)})"

    def _repr_html_(self) -> str:
        return str(resolve_name(_NOTEBOOK).of_leaderboard(self._dataset.leaderboard, self.unit))

    def close(self) -> None:
        """Free the files, memory and threads that it holds. Its connections end too."""
        self._dataset.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def game(self) -> str:
        return self._dataset.game.name

    @property
    def seed(self) -> str:
        return self._dataset.manifest.seed

    @property
    def rules(self) -> dict[str, bool | int | str]:
        return dict(self._dataset.manifest.rules)

    @property
    def robots(self) -> list[str]:
        """The robots' names or, in an imported folder, those of the teams and pairs."""
        return list(self._dataset.robots)

    @property
    def unit(self) -> str:
        """What margins and ratings are counted in."""
        return self._dataset.unit

    def connect(self) -> Connection:
        """A new DuckDB connection with the views in place."""
        return self._dataset.connect()

    def sql(self, query: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        """The rows of a query. Each `?` in it takes one of `parameters`."""
        try:
            return self._dataset.query(query, parameters)
        except duckdb.Error as error:
            raise UsageError(cause_of(error)) from None

    def leaderboard(self) -> list[Ranking]:
        """The robots, best first."""
        rows = _Leaderboard(self._dataset.leaderboard)
        rows.unit = self.unit
        return rows

    def match(self, robot: str, opponent: str) -> MatchResult:
        """The boards between two robots, from the first one's side."""
        return match_between(self._dataset, robot, opponent)

    def show(self, board: int, *robots: str, explain: bool = False) -> str:
        """A board's hands, auction, tricks and score, at every table that has all of `robots`.

        `explain` loads the robots, and asks what their calls meant.
        """
        tables = self._dataset.tables(board, robots)
        if explain:
            from trickwise.workbench.consulting import explained

            tables = explained(self._dataset.played_manifest(), tables)
        text = _Board(describe_board(self._dataset, tables))
        text._repr_html_ = lambda: resolve_name(_NOTEBOOK).of_board(self._dataset, tables)
        return text

    def why(
        self, *robots: str, by: str | None = None, cause: str | None = None, swings: int = 10
    ) -> Why:
        """Where the first of two robots won and lost, as `trickwise why` tells it."""
        return why_of(self._dataset, robots, by, cause, swings)

    def position(
        self,
        board: int,
        *robots: str,
        table: int | None = None,
        hand: int | None = None,
        move: int | None = None,
    ) -> str:
        """A position record that questions a hand's action number `move`, or else of a fault."""
        tables = self._dataset.tables(board, robots)
        if not (tables := [each for each in tables if table in (None, each.number)]):
            raise UsageError(f"board {board} has no table {table}")
        faulted = [each for each in tables if each.fault and move is None]
        if not faulted and len({each.pairing for each in tables}) > 1:
            raise UsageError(f"several pairings played board {board}: name the two robots")
        manifest = self._dataset.only_folder().manifest
        return write_record(position_at(manifest, (faulted or tables)[0], hand, move))

    def solve(
        self,
        *,
        workers: int | None = None,
        address: str | None = None,
        progress: bool = False,
        cards: bool = False,
    ) -> None:
        """Solve every bridge deal double dummy, on Ray, and keep the results as the view `par`.

        With `cards`, also keep the tricks that each card gave away, for the view `cards`.
        """
        from trickwise.workbench.solve import solve_folder

        solve_folder(self._dataset, workers, address, progress, cards=cards)
        self._dataset.refresh_views()

    def export(
        self,
        to: str,
        out: str | os.PathLike[str] | TextIO,
        *,
        robots: Sequence[str] = (),
        phases: Sequence[str] = (),
    ) -> None:
        """Write pbn, lin, csv, parquet, duckdb or decisions to a new file.

        The first three may go to a stream. `robots` and `phases` keep only some of the decisions.
        """
        from trickwise.analysis.export.files import export

        self._dataset.check_open()
        export(self._dataset, to, out, robots, phases)

    def report(
        self,
        out: str | os.PathLike[str] | None = None,
        *,
        robot: str | None = None,
        redact: bool = False,
    ) -> Path:
        """Write one HTML file, by default the folder's report.html. It may replace a report.

        With `robot`, it tells only that robot's matches, from its side. `redact` leaves out the
        seed, and every other robot's tracebacks and notes.
        """
        from trickwise.analysis.report.writing import write_report

        return write_report(self._dataset, out, robot, redact=redact)


def dataset_of(results: Results) -> Dataset:
    """The `Dataset` behind `Results`, for Trickwise's own code, which needs more than is public."""
    return results._dataset
