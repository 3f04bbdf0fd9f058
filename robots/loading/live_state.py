"""What a class or function holds in memory, so that changes there are not silently lost.

Workers import a robot's file afresh. Values that differ from that import travel with the robot,
pickled. Code that differs cannot, and is refused.
"""

import copyreg
import dis
import io
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, reduce
from hashlib import sha256
from importlib import import_module
from importlib.machinery import SourceFileLoader
from os.path import abspath, relpath
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.log import log
from trickwise.robots.loading.bundle import Bundle, Change, module_name
from trickwise.robots.loading.reads import is_installed

OUTSIDE = "="
"""Begins the key of a value in a module of the user's that is not in the bundle."""
_STATELESS = ("_thread", "_io")
"""The modules of locks and streams."""
_WRAPPED = ("__wrapped__", "fget", "attrname", "__objclass__")
"""What a decorated method or a descriptor is known by."""

_from_here: set[str] = set()
"""The OUTSIDE keys that this process was the source of, whose modules need no change here."""


class LiveState:
    """The attributes and globals that `root` can reach within its bundle's modules.

    A key is `module:name` or `module:Class.name`. A function has one for what it encloses.
    """

    def __init__(self, root: object, bundle: Bundle) -> None:
        self._bundle = bundle
        self.values: dict[str, object] = {}
        self.digests: dict[str, str] = {}
        self.opaque: set[str] = set()
        """The types of objects that cannot be looked into."""
        self._functions: list[FunctionType] = []
        self._met: dict[int, object] = {}
        self._digest(root)

    def pickled(self, key: str) -> bytes:
        """The value, naming the bundle's classes and functions so that `apply` finds them."""
        file = io.BytesIO()
        _dump(self.values[key], file, self._name_of)
        return file.getvalue()

    def stale_files(self) -> set[str]:
        """The files that have been edited since their functions were imported."""
        stale = set()
        for function in self._functions:
            code, scope = function.__code__, function.__globals__
            # Another loader, such as pytest's, may have rewritten the code.
            is_plain = type(scope.get("__loader__")) is SourceFileLoader
            if is_plain and code.co_filename == scope["__file__"]:
                file = relpath(abspath(code.co_filename), self._bundle.root)  # noqa: PTH100
                if code not in _codes_in(self._bundle.code[file]):
                    stale.add(file)
        return stale

    def _module_of(self, scope: dict[str, Any]) -> str | None:
        """The bundle's name for the module with these globals. A script goes by another."""
        file = relpath(abspath(scope.get("__file__") or "/"), self._bundle.root)  # noqa: PTH100
        return module_name(file) if file in self._bundle.code else None

    def _name_of(self, value: object) -> str | None:
        """`module:name` for the bundle's own modules, classes and functions."""
        if isinstance(value, ModuleType):
            module, name = self._module_of(vars(value)), ""
        elif isinstance(value, FunctionType):
            module, name = self._module_of(value.__globals__), value.__qualname__
        elif isinstance(value, type) and (home := sys.modules.get(value.__module__)):
            module, name = self._module_of(vars(home)), value.__qualname__
        else:
            return None
        return module and f"{module}:{name}"

    def _digest(self, value: object) -> str:
        digest = sha256()
        try:
            _dump(value, SimpleNamespace(write=digest.update), self._stand_in)
        except Exception:
            return self._as_opaque(value)
        return digest.hexdigest()

    def _as_opaque(self, value: object) -> str:
        if type(value).__module__ not in _STATELESS:
            self.opaque.add(type(value).__qualname__)
        return type(value).__qualname__

    def _stand_in(self, value: Any) -> str | None:
        """Text for what pickle would refuse, or would write differently in another process."""
        if name := self._name_of(value):
            self._visit(value, name)
            return name
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, FunctionType):
            return f"{value.__code__.co_qualname} {self._digest(_enclosed(value))}"
        if type(value) in (set, frozenset):
            return " ".join(sorted(map(self._digest, value)))
        if not isinstance(value, type) and callable(value) | hasattr(type(value), "__get__"):
            if inner := [getattr(value, name) for name in _WRAPPED if hasattr(value, name)]:
                return self._digest(inner)
            home = sys.modules.get(type(getattr(value, "__self__", None)).__module__)
            if getattr(home, name := str(getattr(value, "__name__", "")), None) is value:
                return name  # Such as `random.choice`, whose state is not ours.
        if type(value).__module__ != "builtins" and not isinstance(value, type):
            try:
                copyreg.dispatch_table.get(type(value)) or value.__reduce_ex__(4)
            except Exception:
                return self._as_opaque(value)
        return None

    def _visit(self, owner: Any, name: str) -> None:
        if id(owner) in self._met:
            return
        self._met[id(owner)] = owner
        if isinstance(owner, FunctionType):
            self._functions.append(owner)
            key = f"{name}() at line {owner.__code__.co_firstlineno}"
            self.digests[key] = self._digest(_enclosed(owner))
            used = sorted({word for code in _nested(owner.__code__) for word in code.co_names})
            loaded = {
                each.argval
                for code in _nested(owner.__code__)
                for each in dis.get_instructions(code)
                if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")
            }
            scope = {
                word: owner.__globals__[word] for word in sorted(loaded & {*owner.__globals__})
            }
            self._add(name.partition(":")[0] + ":", scope.items())
            for module in filter(self._is_outside, scope.values()):
                members = [(word, vars(module)[word]) for word in used if word in vars(module)]
                data = [each for each in members if not callable(each[1])]
                self._add(f"{OUTSIDE}{module.__name__}:", data)
        else:
            self._digest(getattr(owner, "__bases__", ()))
            self._add(f"{name}." if isinstance(owner, type) else name, list(vars(owner).items()))

    def _is_outside(self, value: object) -> bool:
        file = isinstance(value, ModuleType) and vars(value).get("__file__")
        return bool(file and not is_installed(file, self._bundle) and not self._name_of(value))

    def _add(self, prefix: str, members: Iterable[tuple[str, object]]) -> None:
        for name, value in members:
            is_pythons = name.startswith(("__", "_abc_")) and not isinstance(value, FunctionType)
            if not is_pythons and prefix + name not in self.values:
                self.values[prefix + name] = value
                self.digests[prefix + name] = self._digest(value)


def with_changes(
    live: object, bundle: Bundle, after_import: Callable[[Bundle], dict[str, str]]
) -> Bundle:
    """The bundle that gives `live` as it is. `after_import` gives the digests of a fresh import."""
    state = LiveState(live, bundle)
    if stale := state.stale_files():
        raise UsageError(f"{min(stale)} has been edited since it was imported: import it again")
    fresh = after_import(bundle)
    while keys := _next_to_send(state, fresh, bundle):
        again = after_import(bundle)
        changes = {key: _change(state, key, fresh.get(key) == again.get(key)) for key in keys}
        _from_here.update(key for key in keys if key.startswith(OUTSIDE))
        bundle = replace(bundle, changes={**bundle.changes, **changes})
        try:
            fresh = after_import(bundle)
        except TrickwiseError:
            raise _unsendable(keys[0]) from None
    # What still differs is code, or a deleted attribute. Values need not pickle alike twice.
    for key in sorted((state.digests | fresh).keys() - bundle.changes.keys()):
        if state.digests.get(key) != fresh.get(key):
            raise _unsendable(key)
    for kind in sorted(state.opaque):
        log.warning("A change to a %s in memory cannot be seen, so its file's own is used.", kind)
    return bundle


def _next_to_send(state: LiveState, fresh: dict[str, str], bundle: Bundle) -> list[str]:
    """The keys of values that differ from a fresh import, those that it reaches first."""
    keys = [k for k in state.values if state.digests[k] != fresh.get(k) and k not in bundle.changes]
    return [key for key in keys if key in fresh] or keys[:1]


def _change(state: LiveState, key: str, is_steady: bool) -> Change:
    try:
        return Change(state.pickled(key), state.digests[key], is_steady)
    except Exception:
        raise _unsendable(key) from None


def _short(key: str) -> str:
    return key.partition(":")[2]


def _unsendable(key: str) -> UsageError:
    return UsageError(
        f"{_short(key)} has been changed in memory, in a way that cannot be sent to workers. "
        "Make the change in its file, or enter the file's own version as FILE.py:NAME"
    )


def apply(bundle: Bundle, entry: str, prefix: str) -> None:
    """Give freshly imported modules the values that the bundle brings.

    `entry` is the robot's module, and `prefix` that of the bundle's private package, if any.
    """
    import_module(prefix + entry)

    def find(key: str) -> Any:
        module, _, name = key.partition(":")
        module = module[1:] if module.startswith(OUTSIDE) else prefix + module
        return reduce(getattr, filter(None, name.split(".")), import_module(module))

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, key: str) -> Any:
            return find(key)

    for key, change in bundle.changes.items():
        if key in _from_here:
            continue
        module, _, path = key.partition(":")
        owner, _, name = path.rpartition(".")
        setattr(find(f"{module}:{owner}"), name, Unpickler(io.BytesIO(change.pickled)).load())


def _dump(value: object, file: Any, stand_in: Callable[[object], str | None]) -> None:
    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> str | None:
            return stand_in(value)

    Pickler(file, protocol=4).dump(value)


def _enclosed(function: FunctionType) -> list[object]:
    """The values that a function carries besides its code."""
    values: list[object] = [function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            if cell.cell_contents is not function:
                values.append(cell.cell_contents)
    return values


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@cache
def _codes_in(source: bytes) -> set[CodeType]:
    try:
        return set(_nested(compile(source, "", "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):
        return set()
