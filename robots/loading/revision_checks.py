"""Keeps a revision to what was committed: its libraries, and nothing from the work tree."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.core.files import cache_folder
from trickwise.robots.loading.command import ProgramFiles
from trickwise.robots.loading.interpreters import installed_here
from trickwise.robots.loading.named_files import imported_by, module_files
from trickwise.robots.loading.reads import Read, sought
from trickwise.robots.loading.revisions import Checkout, is_tracked
from trickwise.robots.loading.snapshot import Origin, Snapshot, current_digest, is_installed


class NotAsCommitted(UsageError):
    """A revision would not play as it was committed. The text leaves the robot to be named."""


def with_libraries(snapshot: Snapshot, checkout: Checkout) -> Snapshot:
    """The snapshot with the libraries that Python's path finds in its own repository."""
    tried: set[str] = set()
    while modules := set().union(*map(imported_by, snapshot.code.values())) - tried:
        tried |= modules
        for module in sorted(modules):
            if module_files(Path(snapshot.root), module):
                continue
            beside = module_files(checkout.origin.original_of(snapshot.root), module)
            found = beside[0] if beside else Path(installed_here(module) or "/")
            then = checkout.locate(found.parent)
            if is_installed(str(found), snapshot) or then == found.parent or not found.exists():
                continue
            if not (files := module_files(then, module)):
                raise _uncommitted(found)
            libraries = dict.fromkeys([*snapshot.libraries, snapshot.name_of(then)])
            snapshot = replace(snapshot, libraries=tuple(libraries)).with_files(files)
    _check_full_paths(snapshot.elsewhere, checkout.origin)
    return snapshot


def check_program(then: ProgramFiles, today: ProgramFiles, checkout: Checkout) -> None:
    """A program's reads cannot be seen, so it is held to the files that it names today."""
    used = {*map(today.snapshot.path_of, today.snapshot.used)}
    shared = {*map(then.snapshot.path_of, then.snapshot.used)}
    _check_committed(map(Path, sorted(used - shared)), checkout.origin)
    _check_full_paths(then.snapshot.elsewhere, checkout.origin)


def check_reads(snapshot: Snapshot, reads: Sequence[Read]) -> None:
    """Refuse a revision that has looked for an uncommitted file, or has read the work tree's."""
    if origin := snapshot.origin:
        # A relative path that leaves the checkout ends somewhere in the cache.
        near = [read for read in reads if Path(read.path).is_relative_to(cache_folder())]
        _check_committed(sought(near, snapshot, origin.original_of), origin)
        _check_full_paths([read.path for read in reads if read.stamp], origin)


def _check_committed(paths: Iterable[Path], origin: Origin) -> None:
    for path in paths:
        is_inside = path.is_relative_to(origin.original)
        if not (_copy_of(path, origin).exists() or (is_inside and is_tracked(path))):
            raise _uncommitted(path)


def _check_full_paths(paths: Iterable[str], origin: Origin) -> None:
    spellings = {Path(each) for path in paths for each in (path, os.path.realpath(path))}
    outside = (each for each in sorted(spellings) if not each.is_relative_to(origin.copy))
    for path in (each for each in outside if each.is_relative_to(origin.original)):
        then = current_digest(_copy_of(path, origin))
        if then != current_digest(path) and (then or path.suffix == ".py" or is_tracked(path)):
            raise NotAsCommitted(
                f"it would take {path} from the work tree, where that differs from the revision's. "
                "Have it find the file from its own folder or the working folder."
            )


def _copy_of(path: Path, origin: Origin) -> Path:
    return Path(origin.copy, os.path.relpath(path, origin.original))


def _uncommitted(path: Path) -> UsageError:
    return NotAsCommitted(f"it uses {path}, which is not committed at that revision")
