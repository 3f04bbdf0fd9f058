"""The installed software that a sandbox shows: the system's, Python's and a robot's runtime."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.core.log import log
from trickwise.robots.loading.entrant import Part
from trickwise.robots.loading.interpreters import NotInstalled
from trickwise.tournament.workers.child_process import LENT

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
# A prefix's other folders may hold anything, as /usr/src and ~/.local/share do.
_SOFTWARE = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include")
_SETTINGS = ("alternatives", "java*", "ld.so.*", "localtime", "ssl/openssl.cnf")


def trickwise_folders() -> Iterator[Path]:
    yield from map(Path, LENT)
    # An editable install is a tree of links into the checkout.
    for name in ("", "core", "robots", "tournament"):
        yield Path(LENT[0], name, "__init__.py").resolve().parent


def visible_paths(executables: Iterable[str], more: Iterable[Path] = ()) -> list[str]:
    """The folders and files to show, read-only, so that these executables run."""
    paths = [Path(top, name) for top in ("/", "/usr", "/usr/local") for name in _SOFTWARE]
    paths += [Path("/usr/share"), Path("/usr/local/share"), *more]
    paths.append(Path("/sys/devices/system/cpu"))  # Libraries read what the processor can do.
    paths += [path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)]
    for executable in executables:
        paths += _installation_of(Path(executable))
    shown: list[Path] = []
    for path in sorted(filter(Path.exists, set(paths))):
        if not any(map(path.is_relative_to, shown)):
            shown.append(path)
    return list(map(str, shown))


def _installation_of(executable: Path) -> Iterator[Path]:
    if not shutil.which(executable):
        return
    for path in (executable, executable.parent.resolve() / executable.name):
        yield path
        if path.parent.name == "bin":
            yield from _software_in(path.parent.parent)
    if executable.is_symlink():
        target = executable.parent.resolve() / executable.readlink()
        yield from _installation_of(Path(os.path.normpath(target)))
    elif (settings := executable.parent.parent / "pyvenv.cfg").is_file():
        for home in re.findall(r"^home *= *(.*)", settings.read_text(), re.MULTILINE):
            if any(Path(home).glob("python*")):
                yield from _software_in(Path(home).parent)


def _software_in(prefix: Path) -> Iterator[Path]:
    """The folders of an installation, except any that is a link leading out of it."""
    for path in (prefix / name for name in (*_SOFTWARE, "conf", "pyvenv.cfg")):
        if path.resolve().is_relative_to(prefix.resolve()):
            yield path


def executables_of(part: Part) -> Iterator[str]:
    """The installed executables that a part's command starts."""
    names = []
    if program := part.program:
        names = [program.command.installed or _interpreter_of(program.executable)]
    elif part.starts_program and not part.code:
        with suppress(ValueError):  # Its set-up will report that.
            names = shlex.split(str(part.parameters["command"]))[:1]
    return filter(None, map(located, names))


@cache
def located(name: str) -> str | None:
    """An executable's path. A version manager's shim cannot run in a sandbox, so look past it."""
    found = shutil.which(name)
    if found and Path(found).parent.name == "shims":
        if name.startswith("python"):
            words = [found, "-c", "import sys; print(sys.executable)"]
            said = subprocess.run(words, capture_output=True, check=False).stdout
            return os.fsdecode(said).strip() or None
        manager = Path(found).parent.parent.name.lstrip(".")  # Such as asdf, mise or rbenv.
        if shutil.which(manager):
            asked = subprocess.run([manager, "which", name], capture_output=True, check=False)
            if real := shutil.which(os.fsdecode(asked.stdout).strip()):
                return real
        shim, others = (
            found,
            [folder for folder in os.get_exec_path() if Path(folder).name != "shims"],
        )
        found = shutil.which(name, path=os.pathsep.join(others))
        if not found:
            raise NotInstalled(
                f"{shim} is a version manager's shim, which cannot run in a sandbox: "
                f"put the folder of the real {name} on PATH"
            )
        log.warning("%s is a version manager's shim, so sandboxes get %s.", shim, found)
    return found and os.path.abspath(found)  # noqa: PTH100


def _interpreter_of(script: str) -> str:
    """What a script's first line names. A stranger wrote that, so it must be on our PATH."""
    with Path(script).open("rb") as file:
        line = re.match(r"#! *(?:\S*/env +(?:-S +)?)?([\w./+-]+)", os.fsdecode(file.read(256)))
    if line and os.path.dirname(line[1]) in ("", *os.get_exec_path()):  # noqa: PTH120
        return line[1]
    return ""


def check_out_of_sight(folder: Path) -> None:
    """Refuse a folder of secrets that lies among the software that every sandbox is shown."""
    for path in filter(folder.resolve().is_relative_to, visible_paths([sys.executable])):
        raise UsageError(f"every sandbox can read {path}, so keep {folder} somewhere else")
