"""Another Python on which a robot runs, with packages of its own."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from trickwise.core.errors import UsageError, brief

_SIGNATURE = re.compile(rb"def (?:__c?init__|setup)\(((?:[^()]|\([^()]*\))*)\)")
_NAMED = re.compile(rb"(?:^|,)\s*(?:\w+ +)?python\s*(?:[:=,]|$)")
_FIELD = re.compile(rb"^ +python *:", re.MULTILINE)
_FIND = """
import sys
sys.path[:] = filter(None, sys.path)
import importlib.util
spec = importlib.util.find_spec(sys.argv[1])
print((list(spec.submodule_search_locations or []) or [spec.origin])[0])
"""


class NotInstalled(UsageError):
    """This machine lacks an interpreter that a robot needs, which is no fault of the robot's."""


def names_python(given: object, code: Mapping[str, bytes], folder: Path) -> bool:
    """Whether the parameter `python` names an interpreter, and is not one of the robot's own."""
    signatures = [each for source in code.values() for each in _SIGNATURE.findall(source)]
    if any(map(_NAMED.search, signatures)) or any(map(_FIELD.search, code.values())):
        return False
    try:
        interpreter(given, folder)
    except UsageError:
        if any(b"**" in signature for signature in signatures):
            return False
        raise
    return True


def interpreter(given: object, folder: Path) -> str | None:
    """The interpreter for a path, an environment's folder or a command. None is this very one."""
    path = folder.absolute() / os.path.expanduser(str(given))  # noqa: PTH111
    # Links are not followed, since an environment's interpreter is one.
    for found in (os.path.normpath(path / "bin" / "python"), os.path.normpath(path)):
        if shutil.which(found):
            return None if found == sys.executable else found
    if "/" in str(given) or not shutil.which(str(given)):
        raise NotInstalled(
            f"there is no Python {brief(given, 200)}: name an interpreter or a virtual environment"
        )
    return str(given)  # Each machine looks it up for itself.


def own_environment(variables: Mapping[str, str]) -> dict[str, str]:
    """Environment variables without those that would lead another Python to our packages."""
    return {k: v for k, v in variables.items() if k not in ("PYTHONPATH", "PYTHONHOME")}


def installed_at(python: str, module: str) -> str:
    """The file or folder of a top-level module that another Python has, or else nothing."""
    done = subprocess.run(
        [python, "-c", _FIND, module],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=own_environment(os.environ),
        check=False,
    )
    return os.fsdecode(done.stdout).strip()


def installed_here(module: str) -> str:
    """The file or folder from which this Python would import a top-level module, if any."""
    with suppress(ImportError, ValueError):
        if spec := PathFinder.find_spec(module) or find_spec(module):
            return next(iter(spec.submodule_search_locations or []), spec.origin or "")
    return ""
