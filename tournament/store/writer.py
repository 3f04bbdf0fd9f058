"""The one writer of a results folder. A kill at any moment leaves the folder sound."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import pyarrow as pa
from xxhash import xxh3_64_intdigest

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.files import sync
from trickwise.core.log import log
from trickwise.tournament.engine.job import Played, Shard
from trickwise.tournament.store import manifest as manifests
from trickwise.tournament.store.arrow import merge
from trickwise.tournament.store.disk import Writer
from trickwise.tournament.store.inventory import SHARDS, ShardFile, file_name, take_inventory
from trickwise.tournament.store.manifest import Manifest, is_results_folder

LOG = "robots.log"
MAX_LOG_BYTES = 1 << 20
SMALL_FILE = 1 << 20
MERGE_FILES = 8
LOCK, SCRATCH, _PARTIAL = ".lock", ".import", ".partial"


def check_out_folder(folder: Path) -> None:
    if folder.exists() and not is_results_folder(folder):
        if not folder.is_dir():
            raise UsageError(f"{folder} is a file: results need a folder")
        harmless = {LOCK, SCRATCH, _PARTIAL, ".DS_Store"}
        if others := sorted({*os.listdir(folder)} - harmless):  # noqa: PTH208
            raise UsageError(
                f"{folder} holds something else ({others[0]}): choose a new or empty folder"
            )


class Store:
    manifest: Manifest

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[int, list[ShardFile]] = {}
        self._damaged: list[Path] = []
        self._redundant: list[Path] = []
        self._writer = Writer(folder / _PARTIAL)
        with self._writing():
            check_out_folder(folder)
            folder.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(folder / LOCK, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._lock)
            raise TrickwiseError(f"another run is writing to {folder}") from None
        except OSError as error:
            os.close(self._lock)
            with suppress(OSError):
                if not is_results_folder(folder):
                    (folder / LOCK).unlink()
                    folder.rmdir()
            raise TrickwiseError(
                f"cannot lock {folder}, so two runs could spoil each other's results: "
                f"{error.strerror}. Choose a folder on a local disk, or on a network file system "
                "that is mounted with locks (`flock` for Lustre, `lock` for NFS)."
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._lock)

    def earlier_manifest(self) -> Manifest | None:
        """The manifest of the run being resumed, or None if no run here has stored boards."""
        if not is_results_folder(self.folder):
            return None
        inventory = take_inventory(self.folder)
        inventory.close()
        self.manifest, self.files = inventory.manifest, {}
        self._damaged, self._redundant = inventory.damaged, inventory.redundant
        for file in inventory.sound:
            self.files.setdefault(file.shard.pairing, []).append(file)
        return self.manifest if self.files or self._damaged else None

    def begin(self, manifest: Manifest) -> None:
        """Clear away what cannot be used, and write the manifest."""
        for path in self._damaged:
            log.warning("%s fails its checksum: its boards will be played again", path)
        self._remove(self._damaged + self._redundant)
        self.revise(manifest)
        with self._writing():
            (self.folder / SHARDS).mkdir(exist_ok=True)

    def discard(self, pairings: Iterable[int]) -> None:
        """Remove these pairings' boards."""
        self._remove([file.path for at in list(pairings) for file in self.files.pop(at, [])])

    def _remove(self, paths: list[Path]) -> None:
        with self._writing():
            for path in paths:
                path.unlink()
            if paths:  # They must not come back beside a manifest that has other robots.
                sync(self.folder / SHARDS)

    def revise(self, manifest: Manifest) -> None:
        """Replace the manifest: for a new stage, a robot set aside or a test that has stopped."""
        with self._writing():
            self._writer.place(self.folder / manifests.NAME, manifest.encode())
        self.manifest = manifest

    @property
    def missing(self) -> list[Shard]:
        present = (file.shard for files in self.files.values() for file in files)
        return self.manifest.missing_from(present)

    @property
    def boards(self) -> int:
        return sum(file.shard.boards for files in self.files.values() for file in files)

    def add(self, played: Played) -> None:
        with self._writing():
            self._add_file(played.shard, played.arrow, played.digest)
            self._add_log(played.log)
            for run in self._small_runs(played.shard.pairing):
                # Leaving big files alone keeps the rewriting in proportion to the new rows.
                while run and run[0].size > sum(file.size for file in run[1:]):
                    run.pop(0)
                if len(run) >= MERGE_FILES:
                    self._merge(run)

    def tidy(self) -> None:
        with self._writing():
            for pairing in self.files:
                for run in self._small_runs(pairing):
                    if len(run) > 1:
                        self._merge(run)

    def _small_runs(self, pairing: int) -> list[list[ShardFile]]:
        """Groups of small files with consecutive boards."""
        runs: list[list[ShardFile]] = []
        for file in sorted(file for file in self.files[pairing] if file.size < SMALL_FILE):
            if not runs or runs[-1][-1].shard.last + 1 != file.shard.first or len(runs[-1]) >= 64:
                runs.append([])
            runs[-1].append(file)
        return runs

    def _merge(self, run: list[ShardFile]) -> None:
        contents = [file.path.read_bytes() for file in run]
        for file, content in zip(run, contents, strict=True):
            # A merged file gets a new checksum, which must not vouch for damage.
            if file.path.name != file_name(self.manifest, file.shard, xxh3_64_intdigest(content)):
                raise TrickwiseError(f"{file.path} fails its checksum: run again to replay it")
        arrow = merge(pa.BufferReader(content) for content in contents)
        whole = run[0].shard._replace(last=run[-1].shard.last)
        self._add_file(whole, arrow, xxh3_64_intdigest(arrow))
        for file in run:
            self.files[whole.pairing].remove(file)
            file.path.unlink()

    def _add_file(self, shard: Shard, arrow: bytes, digest: int) -> None:
        path = self.folder / SHARDS / file_name(self.manifest, shard, digest)
        self._writer.place(path, arrow)
        self.files.setdefault(shard.pairing, []).append(ShardFile(shard, path, len(arrow)))

    def _add_log(self, text: bytes) -> None:
        if text:
            with (self.folder / LOG).open("ab") as file:
                if (room := MAX_LOG_BYTES - file.tell()) > 0:
                    file.write(text if len(text) < room else text[:room] + b"\n[the log is full]\n")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            kept = " What is stored is safe, and the same command carries on." if self.files else ""
            raise TrickwiseError(
                f"cannot write to {self.folder}: {error.strerror}.{kept}"
            ) from None
