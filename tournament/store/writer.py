"""The one writer of a results folder. A kill at any moment leaves the folder sound."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Self

import pyarrow as pa
from filelock import BaseFileLock, FileLock, Timeout
from msgspec import structs
from xxhash import xxh3_64_intdigest

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.files import sync
from trickwise.core.log import log
from trickwise.tournament.engine.job import Played, Shard
from trickwise.tournament.store import manifest as manifests
from trickwise.tournament.store.arrow import FORMAT_VERSION
from trickwise.tournament.store.disk import Writer, place_all
from trickwise.tournament.store.inventory import (
    SHARDS,
    ShardFile,
    file_name,
    is_intact_merger,
    take_inventory,
)
from trickwise.tournament.store.manifest import Manifest, is_results_folder
from trickwise.tournament.store.sections import Content, boards_in, content_of, merge

LOG = "robots.log"
MAX_LOG_BYTES = 1 << 20
SMALL_FILE = 1 << 18
MERGE_FILES = 8
MERGE_BYTES = 1 << 20
"""About the most that is merged into one file."""
MOST_NAMES = 127
"""The robots that one file's labels can name."""
WRITERS = 8
LOCK, SCRATCH, _PARTIAL, ASIDE = ".lock", ".import", ".partial", "put-aside"


def lock_of(folder: Path) -> BaseFileLock:
    """The lock of a folder's one writer. Taking it raises `Timeout` if another has it."""
    # A lock that is only a file's presence would outlast a kill, and bar the resumed run.
    return FileLock(
        folder / LOCK,
        blocking=False,
        thread_local=False,
        fallback_to_soft=False,
        preserve_lock_file=True,
    )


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
    last_stored = math.inf
    """When an earlier run last stored boards here."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.shards: dict[int, dict[Shard, ShardFile]] = {}
        """For each pairing that has boards, its shards and the file that holds each."""
        self.boards, self._has_boards = 0, False
        self._small: dict[Path, ShardFile] = {}
        self._latest: tuple[Path, Content] | None = None
        self._damaged: list[Path] = []
        self._redundant: list[Path] = []
        self._writer = Writer(folder / _PARTIAL)
        self._writers = [Writer(folder / SHARDS / f"{_PARTIAL}{at}") for at in range(WRITERS)]
        with self._writing():
            check_out_folder(folder)
            folder.mkdir(parents=True, exist_ok=True)
        self._lock = lock_of(folder)
        try:
            self._lock.acquire()
        except Timeout:
            raise TrickwiseError(f"another run is writing to {folder}") from None
        except OSError as error:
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
        self._lock.release()

    def earlier_manifest(self) -> Manifest | None:
        """The manifest of the run being resumed, or None if no run here has stored boards."""
        if not is_results_folder(self.folder):
            return None
        inventory = take_inventory(self.folder)
        inventory.close()
        self.manifest, self.shards, self._small, self.boards = inventory.manifest, {}, {}, 0
        self._damaged, self._redundant = inventory.damaged, inventory.redundant
        for file in inventory.sound:
            self._note(file)
        times = (file.path.stat().st_mtime for file in inventory.sound)
        self.last_stored = max(times, default=math.inf)
        return self.manifest if self.shards or self._damaged else None

    def begin(self, manifest: Manifest) -> None:
        """Clear away what cannot be used, and write the manifest."""
        self._clear_away()
        self.revise(structs.replace(manifest, format=FORMAT_VERSION))
        with self._writing():
            (self.folder / SHARDS).mkdir(exist_ok=True)

    def discard(self, pairings: Iterable[int], but: Sequence[Shard] = ()) -> None:
        """Remove these pairings' boards, except any that are among `but`."""
        # First, since a file rewritten below could get the name of a damaged or redundant one.
        self._clear_away()
        gone, outdated = set(pairings), []
        with self._writing():
            for file in self._files_of(gone):
                kept = [
                    part
                    for shard in file.shards
                    for part in (shard.shared_with(but) if shard.pairing in gone else [shard])
                ]
                if sum(each.boards for each in kept) < file.boards:
                    outdated.append(file.path)
                    content = self._read(file) if kept else None
                    rest = merge([boards_in(content, each) for each in kept]) if content else None
                    self._place([rest] if rest else [], [file])
        self._remove(outdated)

    def _clear_away(self) -> None:
        if self._damaged and self.manifest.schedule.is_ladder:
            self._put_aside(self._damaged)
            self._damaged = []
        for path in self._damaged:
            log.warning("%s fails its checksum: its boards will be played again", path)
        self._remove([*self._damaged, *self._redundant, *self.folder.glob(f"{SHARDS}/{_PARTIAL}*")])
        self._damaged, self._redundant = [], []

    def _put_aside(self, paths: Sequence[Path]) -> None:
        """Keep files that cannot be played again, and take from them any boards that fit.

        A copy of a running ladder can hold sound files that are newer than its manifest.
        """
        for path in paths:
            with self._writing():
                arrow, pairings = path.read_bytes(), self.manifest.pairings
                if is_intact_merger(self.manifest, path, xxh3_64_intdigest(arrow)):
                    content = content_of(arrow, Shard(0, 0, 0))
                    fitting = [
                        boards_in(content, gap)
                        for shard, names, *_ in content.sections
                        if shard.pairing < len(pairings) and names == pairings[shard.pairing].names
                        for gap in shard.without(self.shards.get(shard.pairing, ()))
                    ]
                    self._place([rest] if fitting and (rest := merge(fitting)) else [])
                (self.folder / ASIDE).mkdir(exist_ok=True)
                path.replace(self.folder / ASIDE / path.name)
            log.warning("%s is damaged, or newer than the manifest: it is now in %s.", path, ASIDE)

    def _remove(self, paths: list[Path]) -> None:
        with self._writing():
            for path in paths:
                path.unlink()
            if paths:  # A crash must not bring them back after the manifest has changed.
                sync(self.folder / SHARDS)

    def revise(self, manifest: Manifest) -> None:
        """Replace the manifest: for a new stage, a robot set aside or a test that has stopped."""
        with self._writing():
            place_all([self._writer], {self.folder / manifests.NAME: manifest.encode()})
        self.manifest = manifest

    @property
    def missing(self) -> list[Shard]:
        return self.manifest.missing_from(chain.from_iterable(self.shards.values()))

    @property
    def files(self) -> list[ShardFile]:
        return self._files_of(self.shards)

    def rows_of(self, shard: Shard) -> pa.Table:
        """The rows of some boards, which must be within one stored shard."""
        stored = self.shards[shard.pairing]
        file = stored.get(shard) or next(
            stored[each] for each in reversed(stored) if each.holds(shard)
        )
        if not (self._latest and self._latest[0] == file.path):
            self._latest = file.path, self._read(file)
        return boards_in(self._latest[1], shard).table

    def add(self, arrivals: Sequence[Played]) -> None:
        """Store what workers have played. Small files are merged with each other on the way."""
        small = [each for each in arrivals if len(each.arrow) < SMALL_FILE]
        files = sorted(self._small.values(), key=attrgetter("size")) if small else []
        size = sum(len(each.arrow) for each in small) + sum(file.size for file in files)
        # Leaving big files alone keeps the rewriting in proportion to the new rows.
        while files and 2 * files[-1].size > size:
            size -= files.pop().size
        with self._writing():
            self._place([each for each in arrivals if len(each.arrow) >= SMALL_FILE])
            self._merge([*small, *(files if len(files) + 1 >= MERGE_FILES else [])])
            self._add_log(b"".join(each.log for each in arrivals))

    def tidy(self) -> None:
        with self._writing():
            self._merge(list(self._small.values()))

    def _merge(self, parts: Sequence[Played | ShardFile]) -> None:
        """Merge new results and stored files into few files, with neighbouring shards together."""
        group: list[Played | ShardFile] = []
        size, names = 0, set[str]()
        ordered = sorted(parts, key=lambda part: _shards_in(part)[0])
        for part in ordered:
            own = self._names_in(part)
            if group and len(names | own) > MOST_NAMES:
                self._join(group)
                group, size = [], 0
            names = names | own if group else own
            group.append(part)
            size += len(part.arrow) if isinstance(part, Played) else part.size
            if size >= MERGE_BYTES or part is ordered[-1]:
                self._join(group)
                group, size = [], 0

    def _join(self, parts: list[Played | ShardFile]) -> None:
        files = [each for each in parts if isinstance(each, ShardFile)]
        fresh = [each for each in parts if isinstance(each, Played)]
        if len(parts) == 1:
            self._place(fresh)
            return
        contents = [content_of(each.arrow, each.sections[0].shard) for each in fresh]
        try:
            whole = merge([*contents, *map(self._read, files)])
        except pa.ArrowInvalid:  # With dropped robots, more names than a file's labels can hold.
            self._place(fresh)
            return
        self._place([whole] if whole else [], files)
        for file in files:
            file.path.unlink()

    def _read(self, file: ShardFile) -> Content:
        arrow = file.path.read_bytes()
        # A merged file gets a new checksum, which must not vouch for damage.
        if file.path.name != file_name(self.manifest, file.shards, xxh3_64_intdigest(arrow)):
            raise TrickwiseError(f"{file.path} fails its checksum: run again to replay it")
        return content_of(arrow, file.shards[0])

    def _place(self, arrivals: Sequence[Played], replaced: Sequence[ShardFile] = ()) -> None:
        """If the disk is full, nothing is changed."""
        files = {}
        for played in arrivals:
            shards = tuple(section.shard for section in played.sections)
            path = self.folder / SHARDS / file_name(self.manifest, shards, played.digest)
            files[ShardFile(shards, path, len(played.arrow))] = played.arrow
        place_all(self._writers, {file.path: arrow for file, arrow in files.items()})
        for file in replaced:
            self._forget(file)
        for file in files:
            self._note(file)

    def _files_of(self, pairings: Iterable[int]) -> list[ShardFile]:
        files = (file for at in pairings for file in self.shards.get(at, {}).values())
        return list({file.path: file for file in files}.values())

    def _note(self, file: ShardFile) -> None:
        self.boards, self._has_boards = self.boards + file.boards, True
        for shard in file.shards:
            self.shards.setdefault(shard.pairing, {})[shard] = file
        # A file that names many robots can merge with no other, so do not keep trying it.
        is_huge = len(self.manifest.robots) > MOST_NAMES
        is_full = is_huge and len(self._names_in(file)) > MOST_NAMES // 2
        if file.size < SMALL_FILE and not is_full:
            self._small[file.path] = file

    def _names_in(self, part: Played | ShardFile) -> set[str]:
        pairings = self.manifest.pairings
        return {name for shard in _shards_in(part) for name in pairings[shard.pairing].names}

    def _forget(self, file: ShardFile) -> None:
        self.boards -= file.boards
        self._small.pop(file.path, None)
        for shard in file.shards:
            del self.shards[shard.pairing][shard]
            if not self.shards[shard.pairing]:
                del self.shards[shard.pairing]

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
            message = f"cannot write to {self.folder}: {error.strerror}."
            if self._has_boards:
                message += " What is stored is safe, and the same command carries on."
            raise TrickwiseError(message) from None


def _shards_in(part: Played | ShardFile) -> Sequence[Shard]:
    return [each.shard for each in part.sections] if isinstance(part, Played) else part.shards
