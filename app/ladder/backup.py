"""Copies a ladder as it is at one moment, even while it plays."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.files import sync
from trickwise.ladder.index import ENTRIES, NAME, RESULTS, Index
from trickwise.ladder.match_totals import bring_up_to_date
from trickwise.tournament.store import manifest
from trickwise.tournament.store.inventory import SHARDS, take_inventory
from trickwise.tournament.store.writer import ASIDE, Store


def back_up(folder: Path, target: Path) -> int:
    """Returns the number of boards in the copy, which appears only once it is whole."""
    Index(folder)
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise UsageError(f"{target} exists already: choose a new or empty folder")
    if target.resolve().is_relative_to(folder.resolve()):
        raise UsageError(f"{target} is within the ladder: choose a folder elsewhere")
    try:
        target.absolute().parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            prefix=".backup-", dir=target.absolute().parent
        ) as scratch:
            (draft := Path(scratch, "ladder")).mkdir(mode=0o700)
            boards = _copy(folder, draft)
            for path in (*draft.rglob("*"), draft):
                sync(path)
            draft.rename(target)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise TrickwiseError(f"cannot write {target}: {cause}") from None
    return boards


def _copy(folder: Path, copy: Path) -> int:
    """Each part is taken after those that refer to it, so it knows all that they do."""
    (copy / RESULTS / SHARDS).mkdir(parents=True)
    with closing(take_inventory(folder / RESULTS)) as inventory:
        for file, handle in inventory.sound.items():
            (copy / RESULTS / SHARDS / file.path.name).write_bytes(handle.read_at(file.size, 0))
        for path in (*inventory.damaged, *(folder / RESULTS / ASIDE).glob("*")):
            (copy / RESULTS / ASIDE).mkdir(exist_ok=True)
            shutil.copy(path, copy / RESULTS / ASIDE)
        (copy / RESULTS / manifest.NAME).write_bytes(inventory.manifest.encode())
    with (
        closing(sqlite3.connect(folder / NAME, timeout=60)) as source,
        closing(sqlite3.connect(copy / NAME)) as database,
    ):
        source.backup(database)
    index = Index(copy)
    (copy / ENTRIES).mkdir()
    for digest in {version.digest for version in index.versions()}:
        if (folder / ENTRIES / digest).is_dir():
            shutil.copytree(folder / ENTRIES / digest, copy / ENTRIES / digest)
    with Store(copy / RESULTS) as store:
        store.earlier_manifest()
        bring_up_to_date(index, store)
        return store.boards
