"""A version's worst boards, made ready for the viewer."""

from contextlib import closing
from functools import lru_cache
from pathlib import Path

from trickwise.analysis.database.dataset import Dataset, Row
from trickwise.analysis.report.replays import scenes_of
from trickwise.ladder.dataset import stored_boards
from trickwise.ladder.index import Version
from trickwise.ladder.ladder import Ladder


def worst_boards(ladder: Ladder, version: Version, *, for_owner: bool = False) -> list[Row]:
    """Each has its `board`, `margin`, `opponent` and `replay`. None of them had a fault."""
    query = "SELECT board, margin FROM losses WHERE version = ? ORDER BY margin, board"
    losses = ladder.index.rows(query, version.id)
    folder = ladder.folder.absolute()
    return _replayed(folder, version.robot, tuple(losses), for_owner) if losses else []


@lru_cache(100)  # Opening the results takes longer than all the rest of a page.
def _replayed(
    folder: Path, robot: str, losses: tuple[tuple[int, float], ...], for_owner: bool
) -> list[Row]:
    boards = f"board IN {[board for board, _ in losses]}"
    with closing(Dataset([stored_boards(folder)], lean=True)) as dataset:
        tables = dataset.tables_where(boards)
        partings = dataset.query(f"FROM partings WHERE {boards} AND robot = ?", [robot])
    found = []
    for board, margin in losses:
        if own := [table for table in tables if table.board == board]:
            [opponent] = set(own[0].pairing) - {robot}
            parted = [row for row in partings if row["board"] == board]
            replay = scenes_of(own, parted, [robot] if for_owner else [])
            found.append({"board": board, "margin": margin, "opponent": opponent, "replay": replay})
    return found
