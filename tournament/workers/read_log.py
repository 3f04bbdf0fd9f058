"""Gathers the files that a worker's robots have read, in all its processes, with digests."""

import os
from collections.abc import Collection
from contextlib import suppress
from json import loads
from pathlib import Path

from trickwise.robots.loading import reads
from trickwise.robots.loading.bundle import Bundle, digest_of
from trickwise.robots.loading.entrant import Part
from trickwise.robots.loading.reads import UNSEEN, Read, stamp_of
from trickwise.tournament.engine.job import CHANGING, Reading
from trickwise.tournament.workers.output import OutputFile


class ReadLog:
    def __init__(self) -> None:
        self.file = OutputFile()
        """The log, to which child processes append a line for each read."""
        self._offset = 0
        self._digests: dict[str, dict[Read, str | None]] = {}
        """By the reading robot's place, each file's digest, or None where the file has gone."""

    def catch_up(self, roots_here: Collection[str]) -> None:
        """Take in new reads. `roots_here` are the folders of robots that run in this process."""
        size = os.fstat(self.file.descriptor).st_size - self._offset
        lines, end, _ = os.pread(self.file.descriptor, size, self._offset).rpartition(b"\n")
        self._offset += len(lines + end)
        found = [Read(*loads(line)) for line in lines.splitlines()]
        for owner, noted in list(reads.noted.items()):
            if _root_of(owner) in roots_here:
                found += noted
        for read in found:
            if read not in (known := self._digests.setdefault(read.owner, {})):
                known[read] = _digest(read)

    def reading_of(self, part: Part) -> Reading:
        reading, bundle = Reading({}, []), part.bundle
        if not bundle:
            return reading
        inputs = {os.path.normpath(file.path): file.digest for file in part.inputs.values()}
        for read, digest in self._reads_of(bundle):
            name = read.path.removeprefix(f"{bundle.root.rstrip('/')}/") or "./"
            entered = bundle.digests.get(name) or inputs.get(read.path)
            if read.stamp == UNSEEN:
                reading.unseen.append(name)
            elif digest and digest != entered:
                is_steady = not entered and reading.loaded.get(name) in (None, digest)
                reading.loaded[name] = digest if is_steady else CHANGING
        return reading

    def _reads_of(self, bundle: Bundle) -> list[tuple[Read, str | None]]:
        """A bundle's reads. A module is read only once, so a neighbour's imports may count too."""
        return [
            (read, digest)
            for owner, digests in self._digests.items()
            if owner == bundle.place or (bundle.computes_imports and _root_of(owner) == bundle.root)
            for read, digest in digests.items()
            if owner == bundle.place or read.path.endswith(".py")
        ]


def _root_of(place: str) -> str:
    return place.partition(" ")[2]


def _digest(read: Read) -> str | None:
    if read.path.endswith("/"):
        return read.stamp
    if read.stamp != UNSEEN and stamp_of(read.path):
        with suppress(OSError):
            digest = digest_of(Path(read.path))
            return digest if stamp_of(read.path) == read.stamp else CHANGING
    return None
