"""Which shards a results folder holds. Each file's name gives its boards and its checksum."""

import errno
import re
import resource
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from xxhash import xxh3_64, xxh3_64_hexdigest

from trickwise.core.errors import TrickwiseError
from trickwise.tournament.engine.job import Shard
from trickwise.tournament.store.manifest import Manifest, read_manifest

SHARDS = "shards"
BLOCK = 1 << 18
READERS = 4
"""Threads that check files. Large ones are not cached, and a disk serves several reads at once."""
_NAME = re.compile(r"(\d+)-(\d+)-(\d+)-[0-9a-f]{16}\.arrow")


class ShardFile(NamedTuple):
    shard: Shard
    path: Path
    size: int


def file_name(manifest: Manifest, shard: Shard, digest: int) -> str:
    """A shard's file name. Its checksum covers the content, the boards and the tournament."""
    pairing = manifest.pairings[shard.pairing]
    claim = [manifest.game, manifest.seed, pairing.robot, pairing.opponent, *shard, digest]
    checksum = xxh3_64_hexdigest("\0".join(map(str, claim)).encode(errors="surrogatepass"))
    return f"{shard.pairing:03}-{shard.first:09}-{shard.last:09}-{checksum}.arrow"


@dataclass
class Inventory:
    manifest: Manifest
    sound: dict[ShardFile, pa.NativeFile] = field(default_factory=dict)
    """The good files in order, with no board twice. They are open, as a writer may remove them."""
    damaged: list[Path] = field(default_factory=list)
    redundant: list[Path] = field(default_factory=list)
    """Files that have been merged into another, and not yet removed."""

    @property
    def missing(self) -> list[Shard]:
        return self.manifest.missing_from(file.shard for file in self.sound)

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


def listed_shards(folder: Path) -> list[tuple[Shard, Path]]:
    return [
        (Shard(*map(int, found.groups())), path)
        for path in (folder / SHARDS).glob("*.arrow")
        if (found := _NAME.fullmatch(path.name))
    ]


def _take(folder: Path) -> Inventory:
    listed = listed_shards(folder)
    # Read after the listing, so that it knows every listed pairing.
    inventory = Inventory(read_manifest(folder))
    _allow_open_files(len(listed))
    handles = {path: pa.OSFile(str(path)) for _, path in listed}
    digests = dict(zip(handles, _digests(list(handles.values())), strict=True))
    reached: dict[int, int] = {}
    for shard, path in sorted(listed, key=lambda each: (*each[0][:2], -each[0].last)):
        if shard.first <= reached.get(shard.pairing, 0):
            inventory.redundant.append(path)
        elif _is_sound(inventory.manifest, shard, path.name, digests[path]):
            inventory.sound[ShardFile(shard, path, handles[path].size())] = handles[path]
            reached[shard.pairing] = shard.last
        else:
            inventory.damaged.append(path)
    return inventory


def _is_sound(manifest: Manifest, shard: Shard, name: str, digest: int) -> bool:
    return shard.pairing < len(manifest.pairings) and name == file_name(manifest, shard, digest)


def _digests(handles: list[pa.NativeFile]) -> list[int]:
    if sum(handle.size() > BLOCK for handle in handles) < 2:
        return list(map(_digest, handles))
    from concurrent.futures import ThreadPoolExecutor  # A small folder opens sooner without.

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
