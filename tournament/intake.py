"""Writes a folder of imported records. It is no results folder until it is complete."""

import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from msgspec import structs
from xxhash import xxh3_64_intdigest

from trickwise.core.errors import UsageError
from trickwise.tournament.inventory import SHARDS, file_name
from trickwise.tournament.manifest import NAME, Manifest, Pairing, is_results_folder
from trickwise.tournament.shard import Shard
from trickwise.tournament.store import LOCK, SCRATCH, Store


class Intake:
    """The manifest has one nameless pairing, whose shards count rows where others count boards."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.scratch = folder, folder / SCRATCH
        self._manifest = structs.replace(manifest, pairings=[Pairing("", "", 1, 0)])
        self._rows = 0
        self._exit = ExitStack()

    def __enter__(self) -> Self:
        self._refuse_results()
        is_new = not self.folder.exists()
        with ExitStack() as stack:
            self._store = stack.enter_context(Store(self.folder))
            self._refuse_results()
            stack.callback(self._clear_up, is_new)
            with self._store._writing():
                shutil.rmtree(self.scratch, ignore_errors=True)  # Left by one that was killed.
                (self.scratch / SHARDS).mkdir(parents=True)
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    def add(self, arrow: bytes, rows: int) -> None:
        shard = Shard(0, self._rows + 1, self._rows + rows)
        name = file_name(self._manifest, shard, xxh3_64_intdigest(arrow))
        with self._store._writing():
            self._store._place(self.scratch / SHARDS / name, arrow)
        self._rows += rows

    def finish(self, boards: int) -> None:
        pairings = [Pairing("", "", 1, self._rows)]
        manifest = structs.replace(self._manifest, boards=boards, pairings=pairings)
        with self._store._writing():
            (self.scratch / SHARDS).rename(self.folder / SHARDS)
            self._store._place(self.folder / NAME, manifest.encode())

    def _refuse_results(self) -> None:
        if is_results_folder(self.folder):
            raise UsageError(f"{self.folder} already holds results: choose a new or empty folder")

    def _clear_up(self, is_new: bool) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        if not is_results_folder(self.folder):
            shutil.rmtree(self.folder / SHARDS, ignore_errors=True)
            with suppress(OSError):
                (self.folder / LOCK).unlink()
                if is_new:
                    self.folder.rmdir()
