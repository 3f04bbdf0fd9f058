"""Imports a robot's modules from its snapshot, so that editing a robot does not disturb a run.

Two versions of a robot often use the same module names: the later one then gets a private package,
and its own `import` statements are pointed there.
"""

import builtins
import os
import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from itertools import count
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from trickwise.robots.loading import reads, table_files
from trickwise.robots.loading.named_files import INSTALLED
from trickwise.robots.loading.snapshot import Snapshot
from trickwise.robots.runtime import debugger
from trickwise.robots.runtime.faults import robot_folders
from trickwise.robots.runtime.surroundings import BUILT_IN, Surroundings

_finders: dict[str, "_Finder"] = {}
"""The finder of each snapshot that has been imported, by the snapshot's `place`."""
_numbers = count()
added_to_path: set[str] = set()
"""Folders that are on `sys.path` only for some robot's sake."""
_COMPUTED_IMPORT = re.compile(rb"import_module|__import__|sys\.path|addsitedir")


def import_from(snapshot: Snapshot, module: str) -> ModuleType:
    finder = _finder_of(snapshot, module)
    if imported := sys.modules.get(finder.prefix + module):
        return imported
    watching = reads.watching_searches() if snapshot.origin else nullcontext()
    with finder.surroundings.loading(), watching:
        return import_module(finder.prefix + module)


def surroundings_of(snapshot: Snapshot | None) -> Surroundings:
    return _finder_of(snapshot, "").surroundings if snapshot else BUILT_IN


def _finder_of(snapshot: Snapshot, module: str) -> "_Finder":
    if snapshot.place not in _finders:
        snapshot.check_unchanged(kept=snapshot.code)
        reads.watch_reads()
        debugger.watch_for_stops()
        _finders[snapshot.place] = _Finder(snapshot, module.partition(".")[0])
        sys.meta_path.insert(0, _finders[snapshot.place])
        robot_folders.add(snapshot.root)
        if snapshot.root not in sys.path:
            sys.path.append(snapshot.root)  # For imports whose names are computed.
            added_to_path.add(snapshot.root)
    return _finders[snapshot.place]


def imported_places() -> set[str]:
    """The `place` of each snapshot whose code has run in this process."""
    return set(_finders)


def computes_imports(snapshot: Snapshot) -> bool:
    """Whether its code may import neighbouring modules by names or paths that it works out."""
    return any(map(_COMPUTED_IMPORT.search, snapshot.code.values()))


def forget_outdated() -> None:
    """Have robots imported afresh if a file that they read has since changed."""
    table_files.forget_tables()
    for place, finder in list(_finders.items()):
        files = list(reads.noted.get(place, ()))
        if any(reads.stamp_of(read.path) != read.stamp for read in files):
            # Modules that it imported by computed names would otherwise be found again.
            paths = {read.path for read in files}
            for name, module in list(sys.modules.items()):
                if getattr(module, "__dict__", {}).get("__file__") in paths and name != "__main__":
                    del sys.modules[name]
            sys.meta_path.remove(finder)
            del _finders[place], reads.noted[place]


def may_get_anothers_module(snapshot: Snapshot) -> bool:
    """Whether its computed imports could find another robot's module of that name."""
    if not (computes_imports(snapshot) or snapshot.place in reads.unpicklers):
        return False
    others = [finder for finder in _finders.values() if finder.snapshot.place != snapshot.place]
    return any(_is_in_the_way(finder, snapshot) for finder in others)


def _is_in_the_way(finder: "_Finder", snapshot: Snapshot) -> bool:
    other = finder.snapshot
    if other.root == snapshot.root:  # Only a neighbour from before an edit can differ.
        shared = (other.code.keys() & snapshot.code.keys()) - {f"{finder.entry}.py"}
        return not finder.prefix and any(other.code[name] != snapshot.code[name] for name in shared)
    files = {f"{other.root}/{name}" for name in other.code}
    for place in (other.place, snapshot.place):
        files |= {read.path for read in reads.noted.get(place, ()) if read.path.endswith(".py")}
    twins = {file: Path(snapshot.root, os.path.relpath(file, other.root)) for file in files}
    return any(twin.is_file() and os.path.normpath(twin) != file for file, twin in twins.items())


class _Finder:
    def __init__(self, snapshot: Snapshot, entry: str) -> None:
        self.snapshot, self.entry = snapshot, entry
        self.surroundings = Surroundings(snapshot, snapshot.home)
        files = [name for name in snapshot.used if name.endswith((".py", ".pyx", ".so"))]
        self.names = {snapshot.module_in(name).partition(".")[0] for name in files} | {entry}
        self.names -= {"", "__main__"}
        taken = {*sys.modules, *sys.stdlib_module_names, "trickwise"}
        taken.update(*(other.names for other in _finders.values()))
        self.prefix = ""
        # Its libraries' own names belong to today's versions, which another robot may import.
        if self.names & taken or snapshot.libraries:
            spec = ModuleSpec(f"_robot_{next(_numbers)}", None, is_package=True)
            spec.submodule_search_locations = snapshot.import_folders
            sys.modules[spec.name] = module_from_spec(spec)
            self.prefix = f"{spec.name}."
        # A robot in random.py that imports random means the library's.
        self.redirected = self.names - sys.stdlib_module_names - {"trickwise"}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        module, snapshot = name.removeprefix(self.prefix), self.snapshot
        if not name.startswith(self.prefix) or module.partition(".")[0] not in self.names:
            return None
        spec = PathFinder.find_spec(name, path or snapshot.import_folders)
        sources = (each for each in snapshot.code if each.endswith(".pyx"))
        cython = next((each for each in sources if snapshot.module_in(each) == module), None)
        # An installed package brings its own binary. Elsewhere one may be out of date.
        if cython and not (spec and Path(snapshot.root).name in INSTALLED):
            from trickwise.robots.loading.compiling import compiled  # Few robots need it.

            return spec_from_file_location(name, BUILT_IN.call(compiled, snapshot, cython))
        if spec and spec.origin and snapshot.name_of(spec.origin) in snapshot.code:
            source = snapshot.code[snapshot.name_of(spec.origin)]
            spec.loader = _Loader(name, spec.origin, source, self)
        return spec

    def import_privately(
        self, name: str, scope: Any = None, local: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level or top not in self.redirected:
            return builtins.__import__(name, scope, local, fromlist, level)
        module = builtins.__import__(self.prefix + name, scope, local, fromlist)
        return module if fromlist else sys.modules[self.prefix + top]


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, source: bytes, finder: _Finder) -> None:
        super().__init__(name, path)
        self.source, self.finder = source, finder

    def get_code(self, name: str | None = None) -> CodeType:
        return compile(self.source, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        if self.finder.prefix:
            private = vars(builtins) | {"__import__": self.finder.import_privately}
            vars(module)["__builtins__"] = private
        super().exec_module(module)
