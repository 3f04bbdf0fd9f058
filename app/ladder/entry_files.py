"""A robot's files, copied so that it plays the same whatever becomes of the originals."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.core.files import sync
from trickwise.core.game import game_named
from trickwise.ladder.index import ENTRIES
from trickwise.robots.loading.bundle import digest_of
from trickwise.robots.loading.entrant import Entrant, Part
from trickwise.robots.loading.reference import Mention, Reference
from trickwise.robots.loading.resolve import resolve


def copy_robot(entrant: Entrant, game: str, folder: Path) -> str:
    """Copy a robot's files into a folder, and return the text that enters it from there."""
    has_two = sum(bool(part.bundle or part.program) for part in entrant.parts) > 1
    places = ["bidder", "player"] if entrant.parts[1:] else ["robot"]
    mentions = (
        _copy_part(part, game, folder, place, Path(place if has_two else ""))
        for part, place in zip(entrant.parts, places, strict=True)
    )
    return str(Reference(tuple(mentions)))


def entrant_in(files: Path, reference: str, game: str) -> Entrant:
    """The robot stored in `files`, with that as its working folder."""
    entrant = resolve(reference, game, files)
    parts = (replace(p, bundle=p.bundle and p.bundle.working_in(files)) for p in entrant.parts)
    return replace(entrant, parts=tuple(parts))


def _copy_part(part: Part, game: str, folder: Path, place: str, home: Path) -> Mention:
    """Copy a part's files to `home`, and files that its parameters name to `<place>-<name>/`."""

    def copy(source: str | Path, name: str) -> str:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / name)
        return name

    parameters = dict(part.parameters)
    built_in = {at: name for name, at in game_named(game).robots.built_in.items()}
    target = f"{part.module}:{part.class_name}"
    target = built_in.get(target, target)
    if part.bundle:
        for name in part.bundle.digests:
            copy(Path(part.bundle.root, name), str(home / name))
        stem = part.module.replace(".", "/")
        sources = [f"{stem}{end}" for end in (".py", ".pyx", "/__init__.py")]
        if not (source := next((each for each in sources if each in part.bundle.digests), None)):
            raise UsageError(f"a ladder needs the source of {part.module}, as a .py or .pyx file")
        target = str(home / source)
        if part.class_name:
            target += f":{part.class_name}"
    elif part.program:
        if outside := [n for n in part.program.digests if Path(n).is_absolute() or n[:2] == ".."]:
            raise UsageError(f"{outside[0]} must be named from within the program's folder")
        (folder / home).mkdir(exist_ok=True)
        for name in part.program.digests:
            copy(part.program.path_of(name), str(home / name))
        parameters["folder"] = str(home)
    for name, file in part.inputs.items():
        parameters[name] = copy(file.path, f"{place}-{name}/{Path(file.path).name}")
    if part.tables:
        parameters["tables"] = f"{place}-tables"
        (folder / f"{place}-tables").mkdir(parents=True)
        for name, text in part.tables.texts:
            (folder / f"{place}-tables" / name).write_text(text, encoding="utf-8")
    if part.python:
        parameters["python"] = part.python
    elif part.has_python:
        del parameters["python"]
    return Mention(target, parameters)


@contextmanager
def new_copy(ladder: Path) -> Iterator[Path]:
    """An empty folder to fill and then `keep`. Otherwise it is removed."""
    with tempfile.TemporaryDirectory(prefix=".new-", dir=ladder / ENTRIES) as scratch:
        (files := Path(scratch, "entry", "files")).mkdir(parents=True)
        yield files


def keep(files: Path) -> str:
    """Sync a folder from `new_copy`, rename it to its content's digest, and return the digest."""
    paths = sorted(path for path in files.rglob("*") if path.is_file())
    listing = [
        (p.relative_to(files).as_posix(), digest_of(p), os.access(p, os.X_OK)) for p in paths
    ]
    digest, entries = sha256(repr(listing).encode()).hexdigest(), files.parents[2]
    for path in (*files.rglob("*"), files, files.parent):
        sync(path)
    with suppress(OSError):  # The same files are there already.
        files.parent.rename(entries / digest)
    sync(entries / digest)
    sync(entries)
    return digest
