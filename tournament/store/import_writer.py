"""Writes a folder of imported records. The manifest comes last, so a partial one is unusable."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Self

from msgspec import structs
from xxhash import xxh3_64_intdigest

from trickwise.core.errors import UsageError
from trickwise.tournament.engine.job import Shard
from trickwise.tournament.store.disk import place_all
from trickwise.tournament.store.inventory import SHARDS, file_name
from trickwise.tournament.store.manifest import Manifest, Pairing, is_results_folder
from trickwise.tournament.store.writer import LOCK, SCRATCH, Store


class ImportWriter(Store):
    """Writes imported records. The manifest has one nameless pairing, whose shards count rows."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        _refuse_results(folder)
        self._new_folders = [each for each in (folder, *folder.parents) if not each.exists()]
        super().__init__(folder)
        self.manifest = structs.replace(manifest, pairings=[Pairing("", "", 1, 0)])
        self.scratch = folder / SCRATCH
        self._rows = 0

    def __enter__(self) -> Self:
        try:
            _refuse_results(self.folder)  # Another writer may have finished before the lock.
            with self._writing():
                shutil.rmtree(self.scratch, ignore_errors=True)  # Left by a killed import.
                (self.scratch / SHARDS).mkdir(parents=True)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        if not is_results_folder(self.folder):
            shutil.rmtree(self.folder / SHARDS, ignore_errors=True)
            with suppress(OSError):
                (self.folder / LOCK).unlink()
                for folder in self._new_folders:
                    folder.rmdir()
        super().__exit__()

    def add_rows(self, arrow: bytes, rows: int) -> None:
        shard = Shard(0, self._rows + 1, self._rows + rows)
        name = file_name(self.manifest, [shard], xxh3_64_intdigest(arrow))
        with self._writing():
            place_all([self._writer], {self.scratch / SHARDS / name: arrow})
        self._rows += rows

    def finish(self, boards: int) -> None:
        with self._writing():
            (self.scratch / SHARDS).rename(self.folder / SHARDS)
        pairings = [Pairing("", "", 1, self._rows)]
        self.revise(structs.replace(self.manifest, boards=boards, pairings=pairings))


def _refuse_results(folder: Path) -> None:
    if is_results_folder(folder):
        raise UsageError(f"{folder} already holds results: choose a new or empty folder")
