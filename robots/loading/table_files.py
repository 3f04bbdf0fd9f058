"""A folder of bidding tables, read once so that all of a run bids by the same text."""

from hashlib import sha256
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.core.files import read_text
from trickwise.robots.runtime.python_seat import files_in_use

MOST_FILES = 100

_read_in_play: dict[tuple[str, Path], "TableFiles"] = {}
"""The tables that users' robots have asked for themselves, by `place` and folder."""


class TableFiles(str):
    """A folder's path, with the text that each of its .bids files had when it was entered."""

    texts: tuple[tuple[str, str], ...]

    @property
    def digests(self) -> dict[str, str]:
        return {name: sha256(text.encode()).hexdigest() for name, text in self.texts}


def table_paths(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.bids") if not path.name.startswith("."))


def forget_tables() -> None:
    _read_in_play.clear()


def read_table_files(folder: Path) -> TableFiles:
    if not (robot := files_in_use(False)):
        return _read(folder)
    if (robot.place, folder) not in _read_in_play:  # It makes an instance for every table.
        _read_in_play[robot.place, folder] = _read(folder)
    return _read_in_play[robot.place, folder]


def _read(folder: Path) -> TableFiles:
    if not folder.is_dir():
        raise UsageError(f"there is no folder of tables {folder}")
    if not 0 < len(paths := table_paths(folder)) <= MOST_FILES:
        raise UsageError(f"{folder} must hold 1 to {MOST_FILES} .bids files, not {len(paths)}")
    files = TableFiles(folder)
    files.texts = tuple((path.name, read_text(path, "the table", 1)) for path in paths)
    return files
