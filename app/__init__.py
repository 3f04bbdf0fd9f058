"""Duplicate tournaments for card-playing robots.

The public names are listed in __init__.pyi. Each loads on first use, so that a process that only
plays never imports Ray, Arrow or DuckDB.
"""

import re
from functools import cache
from importlib import import_module


@cache
def _modules() -> dict[str, str]:
    """The module of each public name."""
    with open(f"{__path__[0]}/__init__.pyi", encoding="utf-8") as stub:  # noqa: PTH123
        return {
            name: module for module, name in re.findall(r"from (\S+) import (\w+)", stub.read())
        }


def __getattr__(name: str) -> object:
    if name == "__all__":
        return __dir__()
    if name not in _modules():
        raise AttributeError(f"module 'trickwise' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_modules()[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(_modules())
