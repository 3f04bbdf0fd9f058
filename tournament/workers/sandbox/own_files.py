"""Which files a sandboxed robot may see. Untrusted code can ask for any file, so each is vetted."""

import ast
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from trickwise.core.log import log
from trickwise.core.text.words import visible
from trickwise.robots.loading import registry
from trickwise.robots.loading.bundle import CODE_SUFFIXES
from trickwise.robots.loading.entrant import Entrant, Part

T = TypeVar("T")


class OwnFiles:
    """Takes out of robots' files the tournament's `secrets`, any results, and rivals' files."""

    def __init__(self, entrants: Sequence[Entrant], secrets: Iterable[Path]) -> None:
        self._secrets = {path.resolve() for path in secrets}
        parts = [part for entrant in entrants for part in entrant.parts]
        self._entries = {entry for part in parts for entry in _entries(part)}
        self._homes = {home for part in parts for home in _homes(part)}
        self._said: set[tuple[str, Path]] = set()

    def of(self, entrant: Entrant) -> Entrant:
        entries = {entry for part in entrant.parts for entry in _entries(part)}
        rivals = [home for home in self._homes if not any(e.is_relative_to(home) for e in entries)]

        def own(files: Mapping[str, T], base: str, places: Sequence[Path]) -> dict[str, T]:
            kept = {}
            for name, value in files.items():
                path = Path(base, name).resolve()
                is_rivals = path in self._entries or any(map(path.is_relative_to, rivals))
                if path in entries or not (is_rivals or self._is_private(path, places)):
                    kept[name] = value
                elif (entrant.name, path) not in self._said:
                    self._said.add((entrant.name, path))
                    text = "%s names %s, which is not its own, so its sandbox will not show it."
                    log.warning(text, entrant.name, visible(name))
            return kept

        parts = []
        for part in entrant.parts:
            bundle, program = part.bundle, part.program
            if bundle:
                digests = own(bundle.digests, bundle.root, list(_homes(part)))
                code = {name: text for name, text in bundle.code.items() if name in digests}
                bundle = replace(bundle, code=code, digests=digests)
            if program:
                patterned = set(program.listed)
                listed = {n: each for n, each in program.digests.items() if n in patterned}
                others = {n: each for n, each in program.digests.items() if n not in listed}
                digests = own(listed, program.folder, [Path(program.folder).resolve()])
                digests |= own(others, program.folder, [*_homes(part)])
                program = replace(program, digests=digests)
            parts.append(replace(part, bundle=bundle, program=program))
        return replace(entrant, parts=tuple(parts))

    def _is_private(self, path: Path, places: Sequence[Path]) -> bool:
        within = [path.relative_to(place) for place in places if path.is_relative_to(place)]
        return (
            all(any(word.startswith(".") for word in name.parts) for name in within)
            or path.name == registry.FILE
            or any(map(path.is_relative_to, self._secrets))
            or any(_holds_results(folder) for folder in path.parents)
        )


def stated_files(part: Part) -> Iterator[str]:
    """The patterns that a robot's source gives as `files`. Its very first import may need them."""
    if not part.bundle:
        return
    for entry in _entry_names(part):
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError, KeyError):
            nodes = ast.walk(ast.parse(part.bundle.code[entry]))
            classes = (node for node in nodes if isinstance(node, ast.ClassDef))
            for line in (line for each in classes for line in each.body):
                if isinstance(line, ast.Assign | ast.AnnAssign) and line.value:
                    target = line.targets[0] if isinstance(line, ast.Assign) else line.target
                    if ast.unparse(target) == "files":
                        value = ast.literal_eval(line.value)
                        yield from [value] if isinstance(value, str) else map(str, value)


def _holds_results(folder: Path) -> bool:
    return os.path.exists(folder / "manifest.json") and os.path.isdir(folder / "shards")  # noqa: PTH110, PTH112


def _entry_names(part: Part) -> list[str]:
    if part.program:
        return list(part.program.entries)
    stem = part.module.replace(".", "/")
    names = part.bundle.digests if part.bundle else ()
    modules = (name for name in names if name.endswith((*CODE_SUFFIXES, ".so")))
    return [name for name in modules if name.partition(".")[0] in (stem, f"{stem}/__init__")]


def _entries(part: Part) -> list[Path]:
    """The files by which a part was entered. If one is a link, its target is not."""
    base = part.bundle.root if part.bundle else part.program.folder if part.program else ""
    paths = [Path(base, name) for name in _entry_names(part)]
    return [path.parent.resolve() / path.name for path in paths]


def _homes(part: Part) -> set[Path]:
    """The folders that a part came in: its package, or else those of its files."""
    if part.bundle and all("/" in name for name in _entry_names(part)):
        return {Path(part.bundle.root, part.module.partition(".")[0]).resolve()}
    return {entry.parent for entry in _entries(part)}
