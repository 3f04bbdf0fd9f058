"""Boards' margins as arrays, a window of boards at a time, for the ratings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from trickwise.analysis.database.folders import ResultsFolder
from trickwise.analysis.database.statements import Connection, quoted
from trickwise.analysis.stats.ratings import PairTotals
from trickwise.core.game import game_named
from trickwise.tournament.store.arrow import margins_by_shard


def pair_totals(connection: Connection) -> list[PairTotals]:
    """The figures of each pairing. This reads every stored margin."""
    return connection.execute("""
        SELECT robot, opponent, boards, total / boards, squares - total * total / boards,
            won + lost, last_board
        FROM stored.pairs ORDER BY robot, opponent
    """).fetchall()


class Margins:
    """Reads margins from the view `stored.margins`, which works for any kind of folder."""

    def __init__(self, connection: Connection, robots: Sequence[str]) -> None:
        self._connection, self._robots = connection, robots

    def windows(self, size: int, last_board: int) -> Iterable[int]:
        """The first board of each run of `size` that has any. Imports may leave long gaps."""
        query = f"SELECT DISTINCT board - (board - 1) % {size} FROM stored.margins ORDER BY 1"
        return [first for (first,) in self._connection.execute(query).fetchall()]

    def between(self, first: int, last: int) -> Iterator[Sequence[Any]]:
        """Yield columns: board less `first`, robot's index, opponent's index, and margin."""
        names = f"ENUM ({', '.join(map(quoted, self._robots))})"
        found = self._connection.execute(f"""
            SELECT board - {first}, enum_code(robot::{names}) AS one,
                enum_code(opponent::{names}) AS other, margin
            FROM stored.margins WHERE board BETWEEN {first} AND {last}
        """)
        yield [np.asarray(column) for column in found.fetchnumpy().values()]


class StoredMargins(Margins):
    """Reads margins straight from one folder's files, which is several times quicker."""

    def __init__(self, source: ResultsFolder, robots: Sequence[str]) -> None:
        self._source, self._robots = source, robots

    def windows(self, size: int, last_board: int) -> Iterable[int]:
        return range(1, last_board + 1, size)

    def between(self, first: int, last: int) -> Iterator[Sequence[Any]]:
        pairings = self._source.manifest.pairings
        for file, handle in self._source.inventory.sound.items():
            if not any(shard.first <= last and shard.last >= first for shard in file.shards):
                continue
            for shard, margins in margins_by_shard(handle, file.shards):
                low, high = max(first, shard.first), min(last, shard.last)
                if low <= high:
                    names = (self._source.names[name] for name in pairings[shard.pairing].names)
                    sides = map(self._robots.index, names)
                    within = margins[low - shard.first : high - shard.first + 1]
                    yield slice(low - first, high - first + 1), *sides, within


def margins_of(
    connection: Connection, sources: Sequence[ResultsFolder], robots: Sequence[str]
) -> Margins:
    manifest = sources[0].manifest
    is_field_scored = game_named(manifest.game).is_field_scored(manifest.settings.rules)
    if len(sources) > 1 or manifest.imported or manifest.may_repeat_deals or is_field_scored:
        return Margins(connection, robots)
    return StoredMargins(sources[0], robots)
