"""Imports a robot's modules from its bundle.

Code comes from the snapshot, so editing a robot does not disturb a run. Two versions of a robot
often use the same module names: the later one then gets a private package, and its own `import`
statements are pointed there.
"""

import builtins
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from trickwise.core.errors import TrickwiseError
from trickwise.robots.bundle import INSTALLED, Bundle, digest_of
from trickwise.robots.failures import robot_folders

_finders: dict[tuple[str, str], "_Finder"] = {}


def import_from(bundle: Bundle, module: str) -> ModuleType:
    key = bundle.root, bundle.key
    if key not in _finders:
        _check_data(bundle)
        _finders[key] = _Finder(bundle, module.partition(".")[0])
        sys.meta_path.insert(0, _finders[key])
        robot_folders.add(bundle.root)
        if bundle.root not in sys.path:
            sys.path.append(bundle.root)  # For imports whose names are computed.
    return import_module(_finders[key].prefix + module)


def _check_data(bundle: Bundle) -> None:
    for name in bundle.digests.keys() - bundle.code.keys():
        path = Path(bundle.root, name)
        if not path.is_file() or digest_of(path) != bundle.digests[name]:
            raise TrickwiseError(f"{path} has changed since the run began")


class _Finder:
    def __init__(self, bundle: Bundle, entry: str) -> None:
        self.bundle = bundle
        modules = [name for name in bundle.digests if name.endswith((".py", ".pyx", ".so"))]
        self.names = {name.partition("/")[0].partition(".")[0] for name in modules} | {entry}
        taken = {*sys.modules, *sys.stdlib_module_names, "trickwise"}
        taken.update(*(other.names for other in _finders.values()))
        self.prefix = ""
        if self.names & taken:
            spec = ModuleSpec(f"_robot_{len(_finders)}", None, is_package=True)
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
            from trickwise.robots.compiling import compiled  # Few robots need it.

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
        self.source, self.finder = source, finder

    def get_code(self, name: str | None = None) -> CodeType:
        return compile(self.source, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        if self.finder.prefix:
            private = vars(builtins) | {"__import__": self.finder.import_privately}
            vars(module)["__builtins__"] = private
        super().exec_module(module)
