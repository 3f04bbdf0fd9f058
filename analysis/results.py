"""A results folder, opened for questions."""

import logging
import os
from collections.abc import Sequence
from dataclasses import asdict
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

import duckdb

from trickwise.analysis.boards import StoredTable, describe_board, stored_tables
from trickwise.analysis.database import Connection, connect, quoted
from trickwise.analysis.ratings import Standing, standings
from trickwise.analysis.verdict import MatchResult
from trickwise.core.errors import UsageError, unknown
from trickwise.core.game import game_named
from trickwise.core.text import counted
from trickwise.tournament.inventory import take_inventory

__all__ = ["Results"]

MAX_LISTED = 100
"""Names in one message."""

log = logging.getLogger("trickwise")


class Results:
    """The whole boards that a folder held when it was opened. A run may still be adding more."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self._inventory = take_inventory(self.folder)
        self._manifest = self._inventory.manifest
        remedy = "import again" if self._manifest.imported else "run again to replay it"
        for path in self._inventory.damaged:
            log.warning("%s fails its checksum and is left out: %s.", path, remedy)
        missing = sum(shard.boards for shard in self._inventory.missing)
        if missing and self._manifest.imported:
            log.warning("%s has lost %s.", self.folder, counted(missing, "record"))
        elif missing:
            log.warning("%s is unfinished, with %s boards to play.", self.folder, f"{missing:,}")

    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r})"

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
        return [robot.name for robot in self._manifest.robots]

    @property
    def unit(self) -> str:
        """What margins and ratings are counted in."""
        return game_named(self.game).unit(self._manifest.conditions.rules)

    def connect(self) -> Connection:
        """A new DuckDB connection with the views in place."""
        return connect(self._inventory, lambda: [asdict(row) for row in self.leaderboard()])

    def sql(self, query: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        """The rows of a query. Each `?` in it takes one of `parameters`."""
        try:
            cursor = self._for_queries.execute(query, parameters)
            names = distinct([column[0] for column in cursor.description or ()])
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]
        except duckdb.Error as error:
            raise UsageError(str(error)) from None

    def leaderboard(self) -> list[Standing]:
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
            out=self.folder,
        )

    def show(self, board: int, *robots: str) -> str:
        """A board's hands, auction, tricks and score, at every table that has all of `robots`."""
        return describe_board(self._tables(board, robots), self.unit)

    def export(self, to: str, out: str | os.PathLike[str] | TextIO) -> None:
        """Write pbn, lin, csv, parquet or duckdb to a new file, or the first three to a stream."""
        from trickwise.analysis.exporting import export

        export(self, to, out)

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
        return self.connect()

    @cached_property
    def _standings(self) -> list[Standing]:
        is_imported = self._manifest.imported
        rated = self._names_in("stored.margins") if is_imported else self.robots
        return standings(self._for_figures, rated)


def distinct(names: Sequence[str]) -> list[str]:
    """Column names with repeats numbered, so that none is lost as a key."""
    seen: list[str] = []
    for name in names:
        options = (name if n == 1 else f"{name}_{n}" for n in range(1, len(names) + 2))
        seen.append(next(option for option in options if option not in seen))
    return seen
