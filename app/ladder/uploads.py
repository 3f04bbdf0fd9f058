"""Unpacks a stranger's file or zip, and sees that its robot names nothing outside it."""

import io
import re
import shlex
import shutil
import stat
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from trickwise.core.errors import UsageError, brief
from trickwise.core.game import game_named
from trickwise.robots.loading import registry
from trickwise.robots.loading.reference import Mention, read_reference

MAX_BYTES, MAX_UNPACKED, MAX_FILES = 20 << 20, 100 << 20, 1000
LIMITS = f"{MAX_BYTES >> 20} MiB, or {MAX_UNPACKED >> 20} MiB in {MAX_FILES:,} files once unpacked"
UPLOADS_AN_HOUR = 12
MAX_PATH, MAX_DEPTH = 200, 20
TOO_LARGE = f"an upload may have {LIMITS}"
_DAMAGED = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OverflowError)


def unpack(content: bytes, file_name: str, folder: Path) -> None:
    if len(content) > MAX_BYTES:
        raise UsageError(TOO_LARGE)
    if not file_name.lower().endswith(".zip"):
        path = _inside(folder, file_name.replace("\\", "/").rpartition("/")[2])
        path.write_bytes(content)
        path.chmod(0o644 if path.suffix else 0o755)
        return
    try:
        if content.count(b"PK\1\2") > 10 * MAX_FILES:  # Merely listing them would take long.
            raise UsageError(TOO_LARGE)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _extract(archive, folder)
    except UsageError:
        raise
    except (*_DAMAGED, FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        cause = "two files have one name" if isinstance(error, OSError) else error
        raise UsageError(f"cannot read the zip: {cause}") from None


def _extract(archive: zipfile.ZipFile, folder: Path) -> None:
    named = [(each.filename.replace("\\", "/"), each) for each in archive.infolist()]
    litter = re.compile(r"(^|/)(__MACOSX/|__pycache__/|\.git/|\.DS_Store$)|/$")
    members = [(name, each) for name, each in named if not litter.search(name)]
    # zipfile stops at the size that a member states, so that can be trusted.
    if len(members) > MAX_FILES or sum(each.file_size for _, each in members) > MAX_UNPACKED:
        raise UsageError(TOO_LARGE)
    for name, member in members:
        path, mode = _inside(folder, name), member.external_attr >> 16
        if stat.S_ISLNK(mode):
            raise UsageError(f"{brief(name)} is a link, and a zip may hold only files")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UsageError(f"{brief(name)} must be compressed by the usual method, deflate")
        path.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as source, path.open("xb") as file:
            shutil.copyfileobj(source, file)
        path.chmod(0o755 if mode & 0o100 else 0o644)


def _inside(folder: Path, name: str) -> Path:
    path = PurePosixPath(name)
    is_odd = not name.isprintable() or len(name.encode()) > MAX_PATH or len(path.parts) > MAX_DEPTH
    if not path.parts or is_odd or path.is_absolute() or ".." in path.parts:
        raise UsageError(f"{brief(name)} is not a plain path within the upload")
    if path.name == registry.FILE:
        raise UsageError(f"an upload may not hold {registry.FILE}")
    return folder / path


def reference_in(folder: Path, given: str, game: str) -> str:
    """The reference to an upload's robot: `given`, or if that is empty, a guess from its files."""
    reference = read_reference(given.strip() or _evident_robot(folder))
    for mention in reference.mentions:
        _check_confined(mention, folder, game)
    return str(reference)


def _evident_robot(folder: Path) -> str:
    home = folder
    if len(inside := list(folder.iterdir())) == 1 and inside[0].is_dir():  # A zipped folder.
        home = inside[0]
    place, files = home.relative_to(folder), sorted(path.name for path in home.iterdir())
    sources = [n for n in files if n.endswith((".py", ".pyx")) and not n.startswith("test_")]
    chosen = [n for n in ("robot.py", "robot.pyx", "__init__.py") if n in sources][:1] or sources
    if len(chosen) == 1:
        return str(place / chosen[0])
    if not sources and any(name.endswith(".bids") for name in files):
        return str(Mention("sayc", {"tables": str(place)})) + "+heuristic"
    if not sources and len(scripts := [name for name in files if name.endswith(".js")]) == 1:
        command = shlex.join(["node", scripts[0]])
        return str(Mention("program", {"command": command, "folder": str(place)}))
    raise UsageError("say which robot to enter, such as mine.py:Mine, or name its file robot.py")


def _check_confined(mention: Mention, folder: Path, game: str) -> None:
    file = re.sub(r":[\w.]+$", "", mention.target)
    is_file = file.endswith((".py", ".pyx")) and file[0] != "~" and _inside(folder, file).is_file()
    is_built_in = mention.target in game_named(game).robots.built_in
    if mention.revision or not (is_file or is_built_in):
        raise UsageError(f"{brief(str(mention))} is neither a file of the upload nor built in")
    if is_built_in and "command" in mention.parameters and mention.target != "program":
        raise UsageError(f"{mention.target} cannot play in a sandbox")
    for name, value in mention.parameters.items():
        bare = re.sub(r"""['"\\]""", "", str(value))  # A command's words lose their quotes.
        if name == "python" or re.search(r"(^|[\s=])[/~]|(^|[\s=/])\.\.($|[\s/])", bare):
            raise UsageError(f"the parameter {name} may name nothing outside the upload")


def zipped(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                archive.write(path, path.relative_to(folder))
    return content.getvalue()
