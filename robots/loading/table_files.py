"""A folder of bidding tables, read once so that all of a run bids by the same text."""

from hashlib import sha256
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.core.files import read_text

MOST_FILES = 100


class TableFiles(str):
    """A folder's path, with the text that each of its .bids files had when it was entered."""

    texts: tuple[tuple[str, str], ...]

    @property
    def digests(self) -> dict[str, str]:
        return {name: sha256(text.encode()).hexdigest() for name, text in self.texts}


def table_paths(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.bids") if not path.name.startswith("."))


def read_table_files(folder: Path) -> TableFiles:
    if not folder.is_dir():
        raise UsageError(f"there is no folder of tables {folder}")
    if not 0 < len(paths := table_paths(folder)) <= MOST_FILES:
        raise UsageError(f"{folder} must hold 1 to {MOST_FILES} .bids files, not {len(paths)}")
    files = TableFiles(folder)
    files.texts = tuple((path.name, read_text(path, "the table", 1)) for path in paths)
    return files
