"""Finds the robot in a stranger's upload, and sees that it names nothing outside that."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from trickwise.core.errors import UsageError, brief
from trickwise.core.game import game_named
from trickwise.ladder import archives
from trickwise.ladder.archives import File, plain_path
from trickwise.ladder.entry_files import note_surroundings
from trickwise.robots.loading.reference import Mention, Reference, read_reference

UPLOADS_AN_HOUR = 12
_INTERPRETERS = {".py": "python3", ".js": "node", ".mjs": "node", ".cjs": "node", ".sh": "sh"}
_SUBCLASS = re.compile(rb"(?m)^(cdef )?class \w+\([\w., ]*(Robot|SAYC|BBS|Heuristic|PIMC|ISMCTS)")
Files = dict[str, File]


def unpack(content: bytes, file_name: str, robot: str, game: str, folder: Path) -> str:
    """Write an upload's files to a folder, and return the reference to its robot there.

    That robot is the one which `robot` names or, if that is empty, the evident one.
    """
    given = robot.strip()
    files, top, works_above = _without_top(archives.files_in(content, file_name), given)
    if top and _names(given, top):
        reference = _reference(given, _under(top, files))
    else:
        reference = _moved_to(top, _reference(given, files))
    archives.write(_under(top, files), folder)
    if top and not works_above:
        note_surroundings(folder, [top, top], {})
    for mention in reference.mentions:
        _check_confined(mention, folder, game)
    return str(reference)


def _without_top(files: Files, robot: str) -> tuple[Files, str, bool]:
    """The files within a lone top folder, and the name under which it must be kept, if it must.

    The flag says whether the robot names that folder, and so works in the one above.
    """
    tops = {name.partition("/")[0] for name in files}
    if len(tops) != 1 or not all("/" in name for name in files):
        return files, "", False
    [top] = tops
    inner = {name.partition("/")[2]: file for name, file in files.items()}
    sources = (file.content for name, file in inner.items() if name.endswith((".py", ".pyx")))
    quoted = f"{top}/".encode()
    is_named = any(b'"' + quoted in each or b"'" + quoted in each for each in sources)
    if is_named or _names(robot, top):
        return inner, top, True
    # GitHub puts a branch or a version after the name by which a package is imported.
    package = re.sub(r"-(main|master|v?\d[\w.]*|[0-9a-f]{7,40})$", "", top).replace("-", "_")
    return inner, package if "__init__.py" in inner and package.isidentifier() else "", False


def _names(robot: str, folder: str) -> bool:
    name = re.escape(folder)
    return bool(re.search(rf"""(^|["'=+\s])(\./)?{name}/|(folder|tables)=["']?{name}\b""", robot))


def _under(top: str, files: Files) -> Files:
    return {f"{top}/{name}": file for name, file in files.items()} if top else files


def _moved_to(top: str, reference: Reference) -> Reference:
    def moved(mention: Mention) -> Mention:
        if re.search(r"\.pyx?(:|$)", mention.target):
            return Mention(f"{top}/{mention.target}", mention.parameters, revision=mention.revision)
        parameters = dict(mention.parameters)
        if "command" in parameters or "tables" in parameters:
            key = "folder" if "command" in parameters else "tables"
            parameters[key] = str(PurePosixPath(top, str(parameters.get(key, "."))))
        return Mention(mention.target, parameters, revision=mention.revision)

    return Reference(tuple(map(moved, reference.mentions))) if top else reference


def _reference(given: str, files: Files) -> Reference:
    if not given and not any(map(_is_start, files)) and any(n.endswith(".bids") for n in files):
        folder = min(str(PurePosixPath(n).parent) for n in files if n.endswith(".bids"))
        return Reference((Mention("sayc", {"tables": folder}), Mention("heuristic")))
    name = str(PurePosixPath(given)) if given else next(_evident_files(files), "")
    if not name:
        raise UsageError(
            "say which robot to enter, such as mine.py:Mine, or name its file robot.py"
        )
    if name in files and not _is_module(name, files[name]):
        interpreter = _INTERPRETERS.get(PurePosixPath(name).suffix)
        is_direct = not interpreter or (name.endswith(".sh") and files[name].is_executable)
        words = [f"./{name}"] if is_direct else [str(interpreter), name]
        return Reference((Mention("program", {"command": shlex.join(words)}),))
    return read_reference(given) if given else Reference((Mention(name),))


def _is_start(name: str) -> bool:
    return "/" not in name and name.endswith((*_INTERPRETERS, ".pyx"))


def _is_module(name: str, file: File) -> bool:
    """Whether a file is to be imported. A Python program reads its input instead."""
    is_program = b"trickwise" not in file.content and re.search(rb"stdin|input\(", file.content)
    return name.endswith((".py", ".pyx")) and not is_program


def _evident_files(files: Files) -> Iterator[str]:
    """The files that may start the robot, with the likeliest first."""
    tests = re.compile(r"(^|/)(test_|tests/|node_modules/|conftest\.py|setup\.py)")
    own = [name for name in files if not tests.search(name)]
    yield from (name for name in ("robot.py", "robot.pyx", "run.sh") if name in files)
    with suppress(KeyError, ValueError, TypeError, RecursionError):
        if (main := str(PurePosixPath(json.loads(files["package.json"].content)["main"]))) in files:
            yield main
    modules = [n for n in own if n.endswith((".py", ".pyx")) and _is_module(n, files[n])]
    starts = [name for name in own if _is_start(name)]
    for group in (
        [name for name in modules if _SUBCLASS.search(files[name].content)],
        [name for name in starts if name == "__init__.py"],
        [name for name in starts if name.endswith(".py") and name not in modules],
        [name for name in starts if name.endswith((".py", ".pyx"))],
        starts,
        [name for name in starts if name.partition(".")[0] in ("bot", "index", "main")],
        [name for name in own if files[name].is_executable and "." not in name],
    ):
        if len(group) == 1:
            yield group[0]


def _check_confined(mention: Mention, folder: Path, game: str) -> None:
    file = re.sub(r":[\w.]+$", "", mention.target)
    is_file = file.endswith((".py", ".pyx")) and file[0] != "~"
    is_file = is_file and (folder / plain_path(file)).is_file()
    is_built_in = mention.target in game_named(game).robots.built_in
    if mention.revision or not (is_file or is_built_in):
        raise UsageError(f"{brief(str(mention))} is neither a file of the upload nor built in")
    if is_built_in and "command" in mention.parameters and mention.target != "program":
        raise UsageError(f"{mention.target} cannot play in a sandbox")
    for name, value in mention.parameters.items():
        bare = re.sub(r"""['"\\]""", "", str(value))  # A command's words lose their quotes.
        if name == "python" or re.search(r"(^|[\s=])[/~]|(^|[\s=/])\.\.($|[\s/])", bare):
            raise UsageError(f"the parameter {name} may name nothing outside the upload")
