"""A version's worst boards, read straight from their files and made ready for the viewer."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from trickwise.analysis.dataset.stored_tables import StoredTable, tables_from
from trickwise.analysis.db.ladder_index import RESULTS, Version
from trickwise.analysis.ladder.ladder import Ladder
from trickwise.analysis.report.replays import scenes_of
from trickwise.core.game import game_named
from trickwise.tournament.store.inventory import listed_files

Row = dict[str, Any]


def worst_boards(ladder: Ladder, version: Version) -> list[Row]:
    """Each has its `board`, `margin`, `opponent` and `replay`. None of them had a fault."""
    query = "SELECT board, margin FROM losses WHERE version = ? ORDER BY margin, board"
    game, rules, found = game_named(ladder.terms.game), ladder.terms.settings.rules, []
    losses, files = ladder.index.rows(query, version.id), listed_files(ladder.folder / RESULTS)
    for board, margin in losses:
        if tables := tables_from(_rows_of(files, board), game, rules):
            [opponent] = set(tables[0].pairing) - {version.robot}
            replay = scenes_of(tables, list(_partings(tables, version.robot, opponent)))
            found.append({"board": board, "margin": margin, "opponent": opponent, "replay": replay})
    return found


def _rows_of(files: list[Path], board: int) -> list[Row]:
    for path in files:
        _, first, last, _ = path.name.split("-")
        if int(first) <= board <= int(last):
            with suppress(OSError, pa.ArrowException):  # The runner may just have merged it away.
                table = pa.ipc.open_file(path.read_bytes()).read_all()
                if rows := table.filter(pc.equal(table["board"], board)).to_pylist():
                    return list(rows)
    return []


def _partings(tables: list[StoredTable], robot: str, opponent: str) -> Iterator[Row]:
    """For each table and its mirror, the first move that differs, as in the view `partings`."""
    half = len(tables) // 2
    for table, mirror in zip(tables[:half], tables[half:], strict=True):
        hands = zip(table.replayed(), mirror.replayed(), strict=False)
        differences = (
            (here.hand_no, move, own[0], own[2], other[2])
            for here, there in hands
            for move, (own, other) in enumerate(zip(here.moves, there.moves, strict=False), 1)
            if own != other
        )
        for hand, move, seat, *actions in islice(differences, 1):
            is_own = table.names[seat] == robot
            ours, theirs = actions if is_own else actions[::-1]
            yield {
                "table_no": (table if is_own else mirror).number,
                "hand": hand,
                "move": move,
                "seat": seat,
                "robot": robot,
                "opponent": opponent,
                "robot_action": ours,
                "opponent_action": theirs,
            }
