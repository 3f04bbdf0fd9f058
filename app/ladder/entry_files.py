"""A robot's files, copied so that it plays the same whatever becomes of the originals."""

import json
import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import psutil

from trickwise.core.errors import UsageError
from trickwise.core.files import sync
from trickwise.core.game import game_named
from trickwise.ladder.index import ENTRIES
from trickwise.robots.loading.entrant import Entrant, Part
from trickwise.robots.loading.reference import Mention, Reference
from trickwise.robots.loading.resolve import resolve
from trickwise.robots.loading.revisions import stamps_under
from trickwise.robots.loading.snapshot import Snapshot, digest_of

HALVES = ("bidder", "player")
"""The folders of a joined robot, if both its halves have files."""
SURROUNDINGS = "surroundings.json"
"""Beside an entry's files, if it needs any: its working folders, and the files it names in full."""


def copy_robot(entrant: Entrant, game: str, folder: Path) -> str:
    """Copy a robot's files into a folder, and return the text that enters it from there."""
    has_two = sum(bool(part.snapshot or part.tables) for part in entrant.parts) > 1
    places = HALVES if has_two else (".", ".")
    copied = [
        _copy_part(part, game, folder, at) for part, at in zip(entrant.parts, places, strict=False)
    ]
    homes = [home for _, home in copied]
    elsewhere = {path: it for each in entrant.snapshots for path, it in each.elsewhere.items()}
    if elsewhere or {*homes} - {".", *places}:
        note_surroundings(folder, homes, elsewhere)
    return str(Reference(tuple(mention for mention, _ in copied)))


def note_surroundings(files: Path, homes: list[str], elsewhere: dict[str, str]) -> None:
    content = {"homes": homes, "elsewhere": elsewhere}
    files.with_name(SURROUNDINGS).write_text(json.dumps(content, sort_keys=True))


def entrant_in(files: Path, reference: str, game: str) -> Entrant:
    """The robot stored in `files`, with all of them. It works where it would at home."""
    entrant, path = resolve(reference, game, files), files.with_name(SURROUNDINGS)
    homes = HALVES if all((files / each).is_dir() for each in HALVES) else (".", ".")
    if path.exists():
        homes = json.loads(path.read_bytes())["homes"]
    stored = [each for each in sorted(files.rglob("*")) if each.is_file() and each.suffix != ".pyc"]
    parts = []
    for part, home in zip(entrant.parts, homes, strict=False):
        if snapshot := part.snapshot:
            root = snapshot.root if part.code or part.command else str(files)
            home = root if part.command else os.path.normpath(files / home)
            whole = Snapshot(root, home, entry=snapshot.entry).with_files(stored)
            outside = [n for n in whole.digests if not Path(whole.path_of(n)).is_relative_to(files)]
            inputs = {key: whole.name_of(snapshot.path_of(n)) for key, n in part.inputs.items()}
            part = replace(part, snapshot=whole.without(outside), inputs=inputs)
        parts.append(part)
    return replace(entrant, parts=tuple(parts))


def _copy_part(part: Part, game: str, folder: Path, place: str) -> tuple[Mention, str]:
    """Copy a part's files to `place` in a folder. Returns its mention and working folder there."""
    parameters, home = dict(part.parameters), "."
    built_in = {at: name for name, at in game_named(game).robots.built_in.items()}
    target = f"{part.module}:{part.class_name}"
    target = built_in.get(target, target)
    if snapshot := part.snapshot:
        # A copy holds as few folders as it can, so that a robot is the same wherever it lay.
        has_home = bool(part.code) and (snapshot.needs_home or snapshot.home == snapshot.root)
        needed = [snapshot.root] * bool(part.code or part.command) + [snapshot.home] * has_home
        paths = [snapshot.path_of(name) for name in snapshot.digests]
        base = os.path.commonpath([*needed, *map(os.path.dirname, paths)])
        snapshot.copy(base, folder / place)

        def moved(path: str) -> str:
            return os.path.normpath(Path(place, os.path.relpath(path, base)))

        home = moved(snapshot.home) if has_home else os.path.normpath(place)
        parameters |= {name: moved(snapshot.path_of(file)) for name, file in part.inputs.items()}
        if part.command:
            words = part.command.line(lambda name: f"./{name}")
            is_as_given = words == list(part.command.words)
            command = parameters["command"] if is_as_given else shlex.join(words)
            parameters |= {"command": command, "folder": moved(snapshot.root)}
        elif part.code:
            target = moved(snapshot.path_of(_source_of(part)))
            target += f":{part.class_name}" if part.class_name else ""
    if part.tables:
        parameters["tables"] = tables = f"{place if place != '.' else 'robot'}-tables"
        (folder / tables).mkdir(parents=True)
        for name, text in part.tables.texts:
            (folder / tables / name).write_text(text, encoding="utf-8")
    if part.python:
        parameters["python"] = part.python
    elif part.has_python:
        del parameters["python"]
    return Mention(target, parameters), home


def _source_of(part: Part) -> str:
    stem = part.module.replace(".", "/")
    sources = [f"{stem}{end}" for end in (".py", ".pyx", "/__init__.py")]
    for source in (each for each in sources if part.code and each in part.code.digests):
        return source
    raise UsageError(f"a ladder needs the source of {part.module}, as a .py or .pyx file")


@contextmanager
def new_copy(ladder: Path) -> Iterator[Path]:
    """An empty folder to fill and then `keep`. Otherwise it is removed."""
    remove_abandoned(ladder)
    with tempfile.TemporaryDirectory(
        prefix=f".new-{os.getpid()}-", dir=ladder / ENTRIES
    ) as scratch:
        (files := Path(scratch, "entry", "files")).mkdir(parents=True)
        yield files


def remove_abandoned(ladder: Path) -> None:
    """Remove the unfinished copies of commands that were killed."""
    for folder in (ladder / ENTRIES).glob(".new-*"):
        process = folder.name.split("-")[1]
        if not (process.isdigit() and psutil.pid_exists(int(process))):
            shutil.rmtree(folder, ignore_errors=True)


class WorkingCopy:
    """A copy of an entry for its robot to play in, so that what it writes changes no version."""

    def __init__(self, stored: Path, *, is_read_only: bool = False) -> None:
        """`is_read_only` says that the robot cannot write, and so needs no copy."""
        self._stored = self.files = stored
        needs_none = is_read_only or not stored.is_dir()  # Copying a ladder may drop empty folders.
        self._scratch = None if needs_none else tempfile.TemporaryDirectory(prefix="trickwise-")
        self._stamps: object = None
        if self._scratch:
            self.files = Path(self._scratch.name, "entry", stored.name).resolve()
            self.restore()

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def restore(self) -> None:
        if self._scratch and stamps_under(self.files.parent) != self._stamps:
            shutil.rmtree(self.files.parent, ignore_errors=True)
            shutil.copytree(self._stored.parent, self.files.parent)
            self._stamps = stamps_under(self.files.parent)


def keep(files: Path) -> str:
    """Sync a folder from `new_copy`, rename it to its content's digest, and return the digest."""
    paths = sorted(path for path in files.rglob("*") if path.is_file())
    listing = [
        (p.relative_to(files).as_posix(), digest_of(p), os.access(p, os.X_OK)) for p in paths
    ]
    if (surroundings := files.with_name(SURROUNDINGS)).exists():
        listing.append((f"../{SURROUNDINGS}", digest_of(surroundings), False))
    digest, entries = sha256(repr(listing).encode()).hexdigest(), files.parents[2]
    for path in (*files.parent.rglob("*"), files.parent):
        sync(path)
    with suppress(OSError):  # The same files are there already.
        files.parent.rename(entries / digest)
    sync(entries / digest)
    sync(entries)
    return digest
