"""Imports a robot's modules from its bundle.

Code comes from the snapshot, so editing a robot does not disturb a run. Two versions of a robot
often use the same module names: the later one then gets a private package, and its own `import`
statements are pointed there.
"""

import builtins
import os
import sys
from collections.abc import Sequence
from contextlib import chdir, nullcontext
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from itertools import count
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from trickwise.core.errors import TrickwiseError
from trickwise.robots.loading import reads
from trickwise.robots.loading.bundle import INSTALLED, Bundle, digest_of
from trickwise.robots.runtime import debugger
from trickwise.robots.runtime.faults import robot_folders

_finders: dict[str, "_Finder"] = {}
"""The finder of each bundle that has been imported, by the bundle's `place`."""
_numbers = count()
added_to_path: set[str] = set()
"""Folders that are on `sys.path` only for some robot's sake."""


def import_from(bundle: Bundle, module: str) -> ModuleType:
    if bundle.place not in _finders:
        _check_data(bundle)
        reads.watch_reads()
        debugger.watch_for_stops()
        _finders[bundle.place] = _Finder(bundle, module.partition(".")[0])
        sys.meta_path.insert(0, _finders[bundle.place])
        robot_folders.add(bundle.root)
        if bundle.root not in sys.path:
            sys.path.append(bundle.root)  # For imports whose names are computed.
            added_to_path.add(bundle.root)
    finder = _finders[bundle.place]
    folder = bundle.working_folder
    with reads.attributed_to(bundle), chdir(folder) if folder else nullcontext():
        if bundle.changes and not finder.has_changes:
            from trickwise.robots.loading.live_state import apply  # Few robots need it.

            apply(bundle, module, finder.prefix)
            finder.has_changes = True
        return import_module(finder.prefix + module)


def imported_places() -> set[str]:
    """The `place` of each bundle whose code has run in this process."""
    return set(_finders)


def forget_outdated() -> None:
    """Have robots imported afresh if a file that they read has since changed."""
    for place, finder in list(_finders.items()):
        files = [read for read in reads.noted.get(place, ()) if read.stamp != reads.UNSEEN]
        is_outdated = any(reads.stamp_of(read.path) != read.stamp for read in files)
        if is_outdated:
            # Modules that it imported by computed names would otherwise be found again.
            paths = {read.path for read in files}
            for name, module in list(sys.modules.items()):
                if getattr(module, "__dict__", {}).get("__file__") in paths and name != "__main__":
                    del sys.modules[name]
            sys.meta_path.remove(finder)
            del _finders[place], reads.noted[place]


def may_get_anothers_module(bundle: Bundle) -> bool:
    """Whether a computed import of the bundle's could find another robot's module of that name."""
    if not (bundle.computes_imports or bundle.place in reads.unpicklers):
        return False
    others = [finder for finder in _finders.values() if finder.bundle.place != bundle.place]
    return any(_is_in_the_way(finder, bundle) for finder in others)


def _is_in_the_way(finder: "_Finder", bundle: Bundle) -> bool:
    other = finder.bundle
    if other.root == bundle.root:  # Only a neighbour from before an edit can differ.
        shared = (other.code.keys() & bundle.code.keys()) - {f"{finder.entry}.py"}
        return not finder.prefix and any(other.code[name] != bundle.code[name] for name in shared)
    files = {f"{other.root}/{name}" for name in other.code}
    for place in (other.place, bundle.place):
        files |= {read.path for read in reads.noted.get(place, ()) if read.path.endswith(".py")}
    twins = {file: Path(bundle.root, os.path.relpath(file, other.root)) for file in files}
    return any(twin.is_file() and os.path.normpath(twin) != file for file, twin in twins.items())


def _check_data(bundle: Bundle) -> None:
    for name in bundle.digests.keys() - bundle.code.keys():
        path = Path(bundle.root, name)
        if not path.is_file() or digest_of(path) != bundle.digests[name]:
            raise TrickwiseError(f"{path} has changed since the run began")


class _Finder:
    def __init__(self, bundle: Bundle, entry: str) -> None:
        self.bundle, self.entry, self.has_changes = bundle, entry, False
        modules = [name for name in bundle.digests if name.endswith((".py", ".pyx", ".so"))]
        self.names = {name.partition("/")[0].partition(".")[0] for name in modules} | {entry}
        taken = {*sys.modules, *sys.stdlib_module_names, "trickwise"}
        taken.update(*(other.names for other in _finders.values()))
        self.prefix = ""
        if self.names & taken:
            spec = ModuleSpec(f"_robot_{next(_numbers)}", None, is_package=True)
            spec.submodule_search_locations = [bundle.root]
            sys.modules[spec.name] = module_from_spec(spec)
            self.prefix = f"{spec.name}."
        # A robot in random.py that imports random means the library's.
        self.redirected = self.names - sys.stdlib_module_names - {"trickwise"}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        top = name.removeprefix(self.prefix).partition(".")[0]
        if not name.startswith(self.prefix) or top not in self.names:
            return None
        spec = PathFinder.find_spec(name, path or [self.bundle.root])
        cython = name.removeprefix(self.prefix).replace(".", "/") + ".pyx"
        # An installed package brings its own binary. Elsewhere one may be out of date.
        if cython in self.bundle.code and not (spec and Path(self.bundle.root).name in INSTALLED):
            from trickwise.robots.loading.compiling import compiled  # Few robots need it.

            with reads.attributed_to(None):
                return spec_from_file_location(name, compiled(self.bundle, cython))
        if spec and spec.origin and Path(spec.origin).is_relative_to(self.bundle.root):
            source = self.bundle.code.get(
                Path(spec.origin).relative_to(self.bundle.root).as_posix()
            )
            if source is not None:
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
        self.source, self.finder, self.bundle = source, finder, finder.bundle

    def get_code(self, name: str | None = None) -> CodeType:
        return compile(self.source, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        if self.finder.prefix:
            private = vars(builtins) | {"__import__": self.finder.import_privately}
            vars(module)["__builtins__"] = private
        super().exec_module(module)
