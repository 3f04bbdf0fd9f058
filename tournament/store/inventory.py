"""Which shards a results folder holds. Each file's name has its checksum."""

import errno
import re
import resource
from bisect import bisect_right, insort
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from xxhash import xxh3_64, xxh3_64_hexdigest

from trickwise.core.errors import TrickwiseError
from trickwise.tournament.engine.job import Shard
from trickwise.tournament.store.manifest import Manifest, read_manifest
from trickwise.tournament.store.sections import sections_in

SHARDS = "shards"
BLOCK = 1 << 18
READERS = 4
"""Threads that check files. Large ones are not cached, and a disk serves several reads at once."""
_NAME = re.compile(r"\d+(\+\d+)?-\d+-\d+-[0-9a-f]{16}\.arrow")


class ShardFile(NamedTuple):
    shards: tuple[Shard, ...]
    """In the order of the file's rows."""
    path: Path
    size: int

    @property
    def boards(self) -> int:
        return sum(shard.boards for shard in self.shards)


def file_name(manifest: Manifest, shards: Sequence[Shard], digest: int) -> str:
    """A file's name. Its checksum covers the content, the boards and the tournament."""
    first, last = min(each.first for each in shards), max(each.last for each in shards)
    pairing, more = shards[0].pairing, len(shards) - 1
    # Several shards are listed inside the file, which the digest covers.
    claim = () if more else (*manifest.pairings[pairing].names, *shards[0])
    checksum = _checksum(manifest, claim, digest)
    pairings = f"{pairing:03}+{more}" if more else f"{pairing:03}"
    return f"{pairings}-{first:09}-{last:09}-{checksum}.arrow"


def is_intact_merger(manifest: Manifest, path: Path, digest: int) -> bool:
    """Whether a file of several shards is whole, and was dealt from this tournament's seed."""
    return "+" in path.name and path.stem.endswith(_checksum(manifest, (), digest))


def _checksum(manifest: Manifest, claim: Sequence[object], digest: int) -> str:
    text = "\0".join(map(str, [manifest.game, manifest.seed, *claim, digest]))
    return xxh3_64_hexdigest(text.encode(errors="surrogatepass"))


@dataclass
class Inventory:
    manifest: Manifest
    sound: dict[ShardFile, pa.NativeFile] = field(default_factory=dict)
    """The good files in order, with no board twice. They are open, as a writer may remove them."""
    damaged: list[Path] = field(default_factory=list)
    redundant: list[Path] = field(default_factory=list)
    """Files that have been merged into another, and not yet removed."""

    @cached_property
    def missing(self) -> list[Shard]:
        return self.manifest.missing_from(shard for file in self.sound for shard in file.shards)

    def close(self) -> None:
        for handle in self.sound.values():
            handle.close()


def take_inventory(folder: Path) -> Inventory:
    for _ in range(100):
        try:
            return _take(folder)
        except OSError as error:
            # A writer merged a file away after it was listed, here or on another NFS client.
            if error.errno not in (errno.ENOENT, errno.ESTALE):
                raise TrickwiseError(f"cannot read {folder}: {error}") from None
    raise TrickwiseError(f"the files in {folder} keep changing")


def listed_files(folder: Path) -> list[Path]:
    return sorted(path for path in (folder / SHARDS).glob("*.arrow") if _NAME.fullmatch(path.name))


def _shard_named(path: Path) -> Shard:
    pairing, first, last, _ = path.name.split("-")
    return Shard(int(pairing), int(first), int(last))


def claimed_shards(path: Path) -> list[Shard]:
    """The shards that a listed file says it holds, unchecked. One that cannot be read has none."""
    if "+" not in path.name:
        return [_shard_named(path)]
    unreadable = suppress(pa.ArrowException, OSError, KeyError, TypeError, ValueError)
    with unreadable, pa.OSFile(str(path)) as handle:
        return [each.shard for each in sections_in(pa.ipc.open_file(handle).schema)]
    return []


def _take(folder: Path) -> Inventory:
    # One listing can miss both a merged file and its parts, if the merging comes midway.
    listed = sorted({*listed_files(folder), *listed_files(folder)})
    # Read the manifest after the listing, so that it has the pairing of every listed file.
    inventory = Inventory(read_manifest(folder))
    _allow_open_files(len(listed))
    handles = {path: pa.OSFile(str(path)) for path in listed}
    files = []
    for (path, handle), digest in zip(handles.items(), _digests([*handles.values()]), strict=True):
        if shards := _checked_shards(inventory.manifest, path, handle, digest):
            files.append(ShardFile(shards, path, handle.size()))
        else:
            inventory.damaged.append(path)
    sound, inventory.redundant = _without_overlaps(files)
    inventory.sound = {file: handles[file.path] for file in sound}
    return inventory


def _checked_shards(
    manifest: Manifest, path: Path, handle: pa.NativeFile, digest: int
) -> tuple[Shard, ...]:
    """A file's shards, or none if it is damaged or another tournament's."""
    pairings = manifest.pairings
    if "+" not in path.name:
        shards: tuple[Shard, ...] = (_shard_named(path),)
        is_known = shards[0].pairing < len(pairings)
    elif is_intact_merger(manifest, path, digest):
        sections = sections_in(pa.ipc.open_file(handle).schema)
        shards = tuple(each.shard for each in sections)
        is_known = all(
            each.shard.pairing < len(pairings) and each.names == pairings[each.shard.pairing].names
            for each in sections
        )
    else:
        return ()
    return shards if is_known and path.name == file_name(manifest, shards, digest) else ()


def _without_overlaps(files: list[ShardFile]) -> tuple[list[ShardFile], list[Path]]:
    """The files that count, in order, and those that share a board with a fuller one."""
    held: dict[int, list[Shard]] = {}

    def is_held(shard: Shard) -> bool:
        others = held.get(shard.pairing, [])
        before = bisect_right(others, shard.last, key=attrgetter("first"))
        return before > 0 and others[before - 1].last >= shard.first

    sound, redundant = [], []
    for file in sorted(files, key=lambda file: -file.boards):
        if any(map(is_held, file.shards)):
            redundant.append(file.path)
            continue
        sound.append(file)
        for shard in file.shards:
            insort(held.setdefault(shard.pairing, []), shard)
    return sorted(sound), redundant


def _digests(handles: list[pa.NativeFile]) -> list[int]:
    if sum(handle.size() > BLOCK for handle in handles) < 2:
        return list(map(_digest, handles))
    from concurrent.futures import ThreadPoolExecutor  # Deferred, for a quicker start.

    with ThreadPoolExecutor(READERS) as pool:
        return list(pool.map(_digest, handles))


def _digest(handle: pa.NativeFile) -> int:
    digest, block = xxh3_64(), memoryview(bytearray(min(handle.size(), BLOCK)))
    while size := handle.readinto(block):
        digest.update(block[:size])
    return digest.intdigest()


def _allow_open_files(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < 4 * count:
        with suppress(ValueError, OSError):
            wanted = min(soft + 4 * count, hard) if hard > 0 else soft + 4 * count
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
