"""Sends a class or a function as it is in the caller's memory, by cloudpickle."""

import inspect
import io
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.log import log
from trickwise.robots.loading.entrant import Part, Pickled
from trickwise.robots.loading.importer import import_from, surroundings_of
from trickwise.robots.loading.resolve import IN_MEMORY, holder_of, member
from trickwise.robots.loading.snapshot import Snapshot, is_installed, named_by

_LOCKS = {type(make()): make for make in (threading.Lock, threading.RLock)}
_CACHED = type(lru_cache(id))
_RANDOM = ("random", "numpy.random")
_NOISE = {"_cloudpickle_submodules", "__slotnames__", "__annotations__"}
"""Keys whose values depend on what else a process has imported or pickled."""
_unpickled: dict[tuple[str, object], ModuleType] = {}


def as_in_memory(part: Part, digest_in_file: Callable[[Part], str]) -> Part:
    """The part, with its class or function pickled unless importing its file gives just that."""
    live, part = part.live, replace(part, live=None)
    if live is None or not (snapshot := part.code):
        return part
    digest = digest_in_memory(live, snapshot)
    try:
        if part.module != IN_MEMORY and digest_in_file(part) == digest:
            return part
    except TrickwiseError:
        pass  # It can do without its file.
    file = io.BytesIO()
    with _by_value(live, snapshot) as modules:
        pickler = _Sender(file, live, modules, snapshot, has_file=part.module != IN_MEMORY)
        _dump(pickler, live)
    for name in sorted(pickler.left_behind):
        log.warning("%s cannot be sent to workers, so its file's own is used.", name)
    pickled = Pickled(file.getvalue(), digest)
    return replace(part, pickled=pickled, snapshot=named_by(pickled.content, snapshot))


def pickled_class(live: type) -> Pickled:
    """A class that needs no files, with all that it uses from the module that defines it."""
    snapshot, file = Snapshot(os.getcwd(), os.getcwd()), io.BytesIO()  # noqa: PTH109
    with _by_value(live, snapshot), ExitStack() as stack:
        home = sys.modules.get(live.__module__)
        if home and not _is_by_value(home.__name__):
            cloudpickle.register_pickle_by_value(home)
            stack.callback(cloudpickle.unregister_pickle_by_value, home)
        _dump(_Pickler(file), live)
        return Pickled(file.getvalue(), digest_in_memory(live, snapshot)[:16])


def module_from(part: Part) -> ModuleType:
    """A module that holds just a part's pickled class or function."""
    assert part.code and part.pickled
    snapshot, pickled = part.code, part.pickled

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, key: tuple[str, str, str]) -> object:
            value = member(import_from(snapshot, key[0]), key[1])
            if digest_in_memory(value, snapshot) != key[2]:
                raise TrickwiseError(f"{key[1]} has been changed in memory, and cannot be pickled")
            return value

    own = surroundings_of(snapshot)
    if (part.key, own) not in _unpickled:
        with own.loading():
            value = Unpickler(io.BytesIO(pickled.content)).load()
        _unpickled[part.key, own] = holder_of(part, value)
    return _unpickled[part.key, own]


def digest_in_memory(value: object, snapshot: Snapshot) -> str:
    """A digest of a value and all that it reaches, which is the same in every process."""
    file = io.BytesIO()
    with _by_value(value, snapshot) as modules:
        _dump(_Digester(file, {each.__name__ for each in modules}), value)
    return sha256(file.getvalue()).hexdigest()


def _dump(pickler: "_Pickler", value: Any) -> None:
    try:
        pickler.dump(value)
    except Exception as error:
        held = dict(getattr(value, "__dict__", {}))
        for function in filter(inspect.isfunction, [value, *held.values()]):
            held |= inspect.getclosurevars(function).globals
        blamed = [n for n, v in held.items() if not (callable(v) or n[:2] == "__" or _can_send(v))]
        raise UsageError(
            f"{getattr(value, '__name__', 'it')} holds something that cannot be sent to workers: "
            f"{', '.join(blamed) or error}. A robot makes its clients and connections in `setup`."
        ) from None


def _can_send(value: object) -> bool:
    try:
        _Pickler(io.BytesIO()).dump(value)
    except Exception:
        return False
    return True


@contextmanager
def _by_value(value: object, snapshot: Snapshot) -> Iterator[list[ModuleType]]:
    """Have cloudpickle take the robot's modules whole, and the user's that its own refers to."""
    home = sys.modules.get(getattr(value, "__module__", None) or "")
    near = [home, *(vars(home).values() if home else ())]
    modules = []
    for name, module in list(sys.modules.items()):
        file = str(getattr(module, "__dict__", {}).get("__file__"))
        if file.endswith(".py") and module.__name__ == name:
            is_users = any(module is each for each in near) and not is_installed(file, snapshot)
            if is_users or snapshot.name_of(file) in snapshot.code:
                modules.append(module)
    with ExitStack() as stack:
        for module in modules:
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield modules


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if type(value) in _LOCKS:
            return _LOCKS[type(value)], ()
        if type(value) is _CACHED and _is_by_value(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        for module in map(sys.modules.get, _RANDOM) if inspect.isroutine(value) else ():
            if getattr(module, name := getattr(value, "__name__", ""), None) is value:
                return getattr, (module, name)  # Not with a copy of the generator.
        if isinstance(value, ModuleType) and _is_by_value(value.__name__):
            names = {name: each for name, each in vars(value).items() if name[:2] != "__"}
            return ModuleType, (value.__name__,), names
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented and len(reduced) > 2:
            # With cloudpickle's number for the class, a copy made here would alter the caller's.
            make, (*first, _, last), *rest = reduced
            return make, (*first, None, last), *rest
        return reduced


class _Sender(_Pickler):
    """Refers to the robot's file for each global or attribute that cannot be pickled."""

    def __init__(
        self, file: Any, live: Any, modules: list[ModuleType], snapshot: Snapshot, *, has_file: bool
    ) -> None:
        super().__init__(file)
        self.left_behind: set[str] = set()
        self._snapshot = snapshot
        self._names: dict[int, tuple[str, str]] = {}
        for module in modules if has_file else ():
            owner = snapshot.module_in(snapshot.name_of(str(module.__file__)))
            for name, value in vars(module).items() if owner else ():
                self._names[id(value)] = owner, name
                for inner, held in vars(value).items() if value is live else ():
                    self._names[id(held)] = owner, f"{name}.{inner}"

    def persistent_id(self, value: object) -> tuple[str, str, str] | None:
        if id(value) not in self._names or isinstance(value, type | ModuleType | FunctionType):
            return None
        if _can_send(value):
            return None
        self.left_behind.add(self._names[id(value)][1])
        return *self._names[id(value)], digest_in_memory(value, self._snapshot)


class _Digester(_Pickler):
    """Leaves out what differs between processes, or between a script and its file as a module."""

    def __init__(self, file: Any, modules: set[str]) -> None:
        super().__init__(file)
        self._blanks = {*modules, IN_MEMORY} | {
            getattr(sys.modules[name], "__file__", "") for name in modules
        }

    def persistent_id(self, value: Any) -> object:
        if type(value) is str:  # Equal texts are one object in some processes only.
            return bytearray(b"" if value in self._blanks else value.encode(errors="replace"))
        if type(value) is CodeType:
            return [bytearray(value.co_code), list(value.co_names), list(value.co_consts)]
        if type(value) in (set, frozenset):
            return _text_of(value)
        if type(value) is dict and "__name__" in value and "__package__" in value:
            return ["the globals of a module"]
        if type(value) is dict and _NOISE & value.keys():
            return [[key, each] for key, each in value.items() if key not in _NOISE]
        if type(value) in (tuple, bytes):
            return list(value) if type(value) is tuple else bytearray(value)
        # A generator's state differs at each import, and says nothing of what the robot is.
        is_generator = type(value).__module__.partition("._")[0].removesuffix(".mtrand") in _RANDOM
        return [type(value).__name__] if is_generator else None

    def reducer_override(self, value: Any) -> Any:
        reduced = super().reducer_override(value)
        if reduced is NotImplemented and type(value) not in self.dispatch_table:
            try:
                if not isinstance(value, type | FunctionType):
                    value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
            except Exception:
                return str, (type(value).__qualname__,)
        return reduced


def _text_of(value: object) -> str:
    """A set or its member, as a text that does not depend on the process."""
    if isinstance(value, set | frozenset):
        return repr(sorted(map(_text_of, value)))
    if isinstance(value, tuple):
        return repr([*map(_text_of, value)])
    return type(value).__name__ if " at 0x" in repr(value) else repr(value)


def _is_by_value(module: str) -> bool:
    return module == IN_MEMORY or module in cloudpickle.list_registry_pickle_by_value()


def _cached(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)
