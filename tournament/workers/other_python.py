"""Starts the robots' process on a Python that need not have Trickwise, by lending it ours.

It is run as a script, and must get as far as its first check on any Python 3.
"""

import sys
import sysconfig
from importlib.util import find_spec, module_from_spec, spec_from_file_location


def lend(name: str, folder: str) -> None:
    spec = spec_from_file_location(name, folder + "/__init__.py")
    assert spec and spec.loader
    sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


def start(python: str, release: str, suffix: str, ours: str, platformdirs: str, *rest: str) -> None:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        sys.exit(python + " is too old: a robot needs Python 3.11 or later")
    if not sys.flags.safe_path:
        del sys.path[0]  # This script's folder.
    advice = "Run its `pip install --no-deps .` in the source of Trickwise " + release + "."
    if sysconfig.get_config_var("EXT_SUFFIX") == suffix:
        lend("trickwise", ours)
    elif not find_spec("trickwise"):
        sys.exit(python + " is another version of Python, so it needs its own build. " + advice)
    if not find_spec("platformdirs"):
        lend("platformdirs", platformdirs)
    from trickwise.core.version import VERSION

    if release != VERSION:
        sys.exit(python + " has Trickwise " + VERSION + ". " + advice)
    from trickwise.tournament.workers.child_main import serve

    line, stack_file, sheet_file, read_log = map(int, rest)
    serve(line, stack_file, sheet_file, read_log, python)


if __name__ == "__main__":
    start(*sys.argv[1:])
