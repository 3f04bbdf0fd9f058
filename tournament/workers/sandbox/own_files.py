"""Which files a sandboxed robot may see. Untrusted code can ask for any file, so each is vetted."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.core.log import log
from trickwise.core.text.words import visible
from trickwise.robots.loading import registry
from trickwise.robots.loading.entrant import Entrant, Part
from trickwise.robots.loading.named_files import PYTHON, is_store
from trickwise.robots.loading.snapshot import Snapshot
from trickwise.robots.loading.table_files import table_paths

_MODULES = (*PYTHON, ".so")


class Trespass(UsageError):
    """A robot names a file of a folder from which it may have nothing."""


class OwnFiles:
    """Takes out of robots' files the tournament's `secrets`, any results, and rivals' files.

    If there is one robot, and a `folder` was made for it, then all of that is its own. A robot that
    names anything in a `forbidden` folder is refused.
    """

    def __init__(
        self,
        entrants: Sequence[Entrant],
        secrets: Iterable[Path],
        folder: Path | None = None,
        forbidden: Path | None = None,
    ) -> None:
        self._forbidden = forbidden and forbidden.resolve()
        self._folder = folder and folder.resolve()
        self._secrets = {path.resolve() for path in secrets}
        parts = [part for entrant in entrants for part in entrant.parts]
        self._entries = {entry for part in parts for entry in _entries(part)}
        self._homes = {home for part in parts for home in _homes(part)}
        self._said: set[tuple[str, str]] = set()

    def of(self, entrant: Entrant) -> Entrant:
        return replace(entrant, parts=tuple(self._vetted(entrant, part) for part in entrant.parts))

    def may_have(self, entrant: Entrant, part: Part, path: Path) -> bool:
        if self._folder:
            return path.resolve().is_relative_to(self._folder)
        entries = {entry for each in entrant.parts for entry in _entries(each)}
        rivals = [home for home in self._homes if not any(e.is_relative_to(home) for e in entries)]
        places = _homes(part)
        if part.program and part.program.snapshot.name_of(path) in part.program.command.listed:
            places = {Path(part.program.snapshot.root).resolve()}
        path = path.resolve()
        is_rivals = path in self._entries or any(map(path.is_relative_to, rivals))
        return path in entries or not (is_rivals or self._is_private(path, places))

    def _check_trespass(self, part: Part, forbidden: Path) -> None:
        paths = [*table_paths(Path(part.tables))] if part.tables else []
        if snapshot := part.snapshot:
            paths += [Path(snapshot.path_of(name)) for name in snapshot.digests]
        # A hard link's path does not show whose file it is.
        linked = [path for path in paths if path.is_file() and path.stat().st_nlink > 1]
        held = [each for each in forbidden.rglob("*") if each.is_file()] if linked else []
        for path in paths:
            is_linked = path in linked and any(map(path.samefile, held))
            if is_linked or path.resolve().is_relative_to(forbidden):
                raise Trespass(
                    f"{path} is part of {forbidden}, of which a stranger may have nothing"
                )

    def _vetted(self, entrant: Entrant, part: Part) -> Part:
        if self._forbidden:
            self._check_trespass(part, self._forbidden)
        if not (snapshot := part.snapshot):
            return part
        names = snapshot.digests.keys() - part.inputs.values()  # The organiser gave those.
        others = {n for n in names if not self.may_have(entrant, part, Path(snapshot.path_of(n)))}
        for name in sorted({*(others - _unnamed(snapshot)), *snapshot.elsewhere}):
            if (entrant.name, name) not in self._said:
                self._said.add((entrant.name, name))
                text = "%s names %s, which is not its own, so its sandbox will not show it."
                log.warning(text, entrant.name, visible(name))
        # What it reads in there is not logged, so all the data that it is shown counts as used.
        spare = frozenset(name for name in snapshot.spare if name.endswith(PYTHON))
        return replace(part, snapshot=replace(snapshot.without(others), spare=spare, elsewhere={}))

    def _is_private(self, path: Path, places: Iterable[Path]) -> bool:
        within = [
            (place, path.relative_to(place)) for place in places if path.is_relative_to(place)
        ]
        return (
            all(_is_kept_from(place, name) for place, name in within)
            or path.name == registry.FILE
            or any(map(path.is_relative_to, self._secrets))
            or any(_holds_results(folder) for folder in path.parents)
        )


def _unnamed(snapshot: Snapshot) -> set[str]:
    """The spare files that came with a folder, a pattern or a comment."""
    source = b"".join(snapshot.code.values()).replace(b"'", b'"')
    return {name for name in snapshot.spare if os.fsencode(f'{Path(name).name}"') not in source}


def _is_kept_from(place: Path, name: Path) -> bool:
    """Whether a file within a robot's folder is hidden, or is part of a ladder that lies there."""
    is_stored = any(is_store(place / folder) for folder in name.parents)
    return is_stored or any(word.startswith(".") for word in name.parts)


def _holds_results(folder: Path) -> bool:
    return os.path.exists(folder / "manifest.json") and os.path.isdir(folder / "shards")  # noqa: PTH110, PTH112


def _entry_names(part: Part) -> list[str]:
    if part.command:
        return list(part.command.entries.values())
    stem = part.module.replace(".", "/")
    modules = (name for name in (part.code.used if part.code else ()) if name.endswith(_MODULES))
    return [name for name in modules if name.partition(".")[0] in (stem, f"{stem}/__init__")]


def _entries(part: Part) -> list[Path]:
    """The files by which a part was entered. If one is a link, its target is not."""
    paths = [Path(part.snapshot.path_of(name)) for name in _entry_names(part) if part.snapshot]
    return [path.parent.resolve() / path.name for path in paths]


def _homes(part: Part) -> set[Path]:
    """The folders that a part came in: its package, or else those of its files."""
    if part.code and all("/" in name for name in _entry_names(part)):
        return {Path(part.code.root, part.module.partition(".")[0]).resolve()}
    return {entry if entry.is_dir() else entry.parent for entry in _entries(part)}
