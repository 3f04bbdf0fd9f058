"""Python's and NumPy's global generators, which all the robots in a process would share."""

import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, NamedTuple

NUMPY = "numpy.random"

_latest_seed: int | None = None
"""The seed that NumPy's generator is to have, if a robot imports it only now."""


class State(NamedTuple):
    python: tuple[Any, ...]
    numpy: tuple[Any, ...] | None
    """None if NumPy's has not been imported."""


def _numpy() -> Any:
    module = sys.modules.get(NUMPY)
    return module if hasattr(module, "seed") else None  # It may be halfway through its import.


def seed(number: int) -> None:
    global _latest_seed
    _latest_seed = number % 2**32
    random.seed(number)
    if numpy := _numpy():
        numpy.seed(_latest_seed)


def state() -> State:
    if not (numpy := _numpy()):
        return State(random.getstate(), None)
    name, words, *rest = numpy.get_state()
    return State(random.getstate(), (name, words.tobytes(), *rest))


def restore(saved: State) -> None:
    random.setstate(saved.python)
    if (numpy := _numpy()) and saved.numpy:
        name, words, *rest = saved.numpy
        numpy.set_state((name, memoryview(words).cast("I"), *rest))
    elif numpy:
        numpy.seed(_latest_seed)


@contextmanager
def preserved() -> Iterator[None]:
    """Run robots' code, and leave the generators as the caller had them."""
    global _latest_seed
    watch_for_numpy()
    before = state(), _latest_seed
    try:
        yield
    finally:
        _latest_seed = before[1]
        restore(before[0])


@cache
def watch_for_numpy() -> None:
    """Have NumPy's generator seeded when it is imported, which is too slow to do in advance."""
    sys.meta_path.insert(0, _SeedingFinder())


class _SeedingFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name == NUMPY else None
        if not spec:
            return None
        run = spec.loader.exec_module

        def run_and_seed(module: Any) -> None:
            run(module)
            module.seed(_latest_seed)

        spec.loader.exec_module = run_and_seed
        found: ModuleSpec = spec
        return found
