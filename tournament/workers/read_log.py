"""Gathers the files that a worker's robots have read, in all its processes, with digests."""

import os
from collections.abc import Collection
from json import loads

from trickwise.robots.loading import reads
from trickwise.robots.loading.entrant import Part
from trickwise.robots.loading.importer import computes_imports
from trickwise.robots.loading.reads import REWRITTEN, Read, stamp_of
from trickwise.robots.loading.snapshot import Snapshot, current_digest, is_fixed
from trickwise.robots.runtime.faults import ChangedFile
from trickwise.tournament.engine.job import CHANGING, WRITTEN, Reading, joined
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
                known[read] = _digest(read, known)

    def reading_of(self, part: Part) -> Reading:
        """What a part has read besides the files that it is known to use."""
        reading: Reading = {}
        if not (snapshot := part.code):
            return reading
        found = self._reads_of(snapshot)
        own = {read.path for read, _ in found if read.stamp == REWRITTEN}
        for read, digest in found:
            name = name_in(snapshot, read.path)
            entered = snapshot.digests.get(name, digest)
            if digest and digest != entered and read.path not in own and name in snapshot.used:
                raise ChangedFile(f"{read.path} has changed since the run began")
            if digest and not (digest == entered and name in snapshot.used and is_fixed(name)):
                reading[name] = joined(reading.get(name), WRITTEN if read.path in own else digest)
        return reading

    def _reads_of(self, snapshot: Snapshot) -> list[tuple[Read, str | None]]:
        """A robot's reads. A module is read only once, so a neighbour's imports may count too."""
        found = list(self._digests.get(snapshot.place, {}).items())
        for owner, digests in self._digests.items() if computes_imports(snapshot) else ():
            if owner != snapshot.place and _root_of(owner) == snapshot.root:
                found += [each for each in digests.items() if each[0].path.endswith(".py")]
        return found


def name_in(snapshot: Snapshot, path: str) -> str:
    """How a fingerprint names a file or a listed folder: from the robot's root, if it is near."""
    name = snapshot.name_of(path)
    is_near = name in snapshot.digests or path.startswith(
        (f"{snapshot.root}/", f"{snapshot.home}/")
    )
    return name + "/" * path.endswith("/") if is_near else path


def _root_of(place: str) -> str:
    return place.partition(" ")[2]


def _digest(read: Read, earlier: Collection[Read]) -> str | None:
    if read.stamp == REWRITTEN:  # A file that it only found missing, and then made, is its own.
        return WRITTEN if any(each.path == read.path and each.stamp for each in earlier) else None
    if read.path.endswith("/") or not read.stamp:
        return read.stamp
    digest = current_digest(read.path)
    return digest and (digest if stamp_of(read.path) == read.stamp else CHANGING)
