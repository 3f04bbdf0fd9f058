"""Unpacks a stranger's file, zip or tar archive, as Finder, Windows, GitHub or tar made it."""

import gzip
import io
import lzma
import posixpath
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from trickwise.core.errors import UsageError, brief
from trickwise.robots.loading import registry

MAX_BYTES, MAX_UNPACKED, MAX_FILES = 20 << 20, 100 << 20, 1000
LIMITS = f"{MAX_BYTES >> 20} MiB, or {MAX_UNPACKED >> 20} MiB in {MAX_FILES:,} files once unpacked"
MAX_PATH, MAX_DEPTH = 200, 20
TOO_LARGE = f"an upload may have {LIMITS}"
TARS = (".tar", ".tar.gz", ".tgz", ".tar.xz")
_LITTER = re.compile(
    r"(^|/)(__MACOSX|__pycache__|\.git|\.?venv|node_modules/\.bin)/|/$|(^|/)(\._[^/]*|\.DS_Store"
    rf"|Icon[\r\uf00d]|Thumbs\.db|desktop\.ini|{re.escape(registry.FILE)})$"
)
_EXECUTABLE = (b"#!", b"\x7fELF")
_DAMAGED: tuple[type[Exception], ...] = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile)
_DAMAGED += (zlib.error, lzma.LZMAError, RuntimeError, EOFError, ValueError, OverflowError, OSError)


class File(NamedTuple):
    content: bytes
    is_executable: bool


class _Member(NamedTuple):
    name: str
    size: int
    mode: int
    read: Callable[[], bytes]
    link: str | None = None
    """The path within the archive that it stands for, if it is a link."""


def files_in(content: bytes, file_name: str) -> dict[str, File]:
    """An upload's files without litter, by their plain paths."""
    if len(content) > MAX_BYTES:
        raise UsageError(TOO_LARGE)
    is_zip, is_tar = file_name.lower().endswith(".zip"), file_name.lower().endswith(TARS)
    if not (is_zip or is_tar):
        name = plain_path(file_name.replace("\\", "/").rpartition("/")[2])
        return {
            name: File(_runnable(name, content), "." not in name or content.startswith(_EXECUTABLE))
        }
    try:
        return _read(_zip_members(content) if is_zip else _tar_members(content))
    except UsageError:
        raise
    except _DAMAGED as error:
        raise UsageError(f"cannot read the {'zip' if is_zip else 'archive'}: {error}") from None


def write(files: dict[str, File], folder: Path) -> None:
    for name, (content, is_executable) in files.items():
        try:
            (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise UsageError(f"{brief(name)} is both a file and a folder") from None
        path.chmod(0o755 if is_executable else 0o644)


def plain_path(name: str) -> str:
    path = PurePosixPath(name)
    is_odd = not name.isprintable() or len(name.encode()) > MAX_PATH or len(path.parts) > MAX_DEPTH
    if not path.parts or is_odd or path.is_absolute() or ".." in path.parts:
        raise UsageError(f"{brief(name)} is not a plain path within the upload")
    return unicodedata.normalize("NFC", str(path))  # A Mac takes accents apart, and code does not.


def zipped(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                archive.write(path, path.relative_to(folder))
    return content.getvalue()


def _read(members: Iterator[_Member]) -> dict[str, File]:
    files, links, size, seen = dict[str, File](), dict[str, str](), 0, 0
    for member in members:
        size, seen = size + member.size, seen + 1
        if (
            size > 10 * MAX_UNPACKED or seen > 10 * MAX_FILES
        ):  # Even passing over litter takes time.
            raise UsageError(TOO_LARGE)
        if _LITTER.search(member.name):
            continue
        if (name := plain_path(member.name)) in files:
            raise UsageError(f"two files have the name {brief(name)}")
        _check_size(files, member.size)
        if member.link is None:
            content = _runnable(name, member.read())
            # Windows keeps no modes, so an executable is known by how it begins.
            files[name] = File(
                content, bool(member.mode & 0o100) or content.startswith(_EXECUTABLE)
            )
        else:
            links[name] = posixpath.normpath(member.link)
    for name, target in links.items():
        if not (held := [each for each in files if f"{each}/".startswith(f"{target}/")]):
            raise UsageError(f"{brief(name)} is a link to something that the upload does not hold")
        for each in held:
            _check_size(files, len(files[each].content))
            files[plain_path(name + each.removeprefix(target))] = files[each]
    return files


def _runnable(name: str, content: bytes) -> bytes:
    """A script without the line endings of Windows, with which it could not be started."""
    is_script = (content.startswith(b"#!") or name.endswith(".sh")) and b"\0" not in content
    return content.replace(b"\r\n", b"\n") if is_script else content


def _check_size(files: dict[str, File], more: int) -> None:
    size = sum(len(each.content) for each in files.values())
    if len(files) >= MAX_FILES:
        raise UsageError(f"it has too many files: {TOO_LARGE}")
    if size + more > MAX_UNPACKED:
        raise UsageError(TOO_LARGE)


def _zip_members(content: bytes) -> Iterator[_Member]:
    if content.count(b"PK\1\2") > 10 * MAX_FILES:  # Merely listing them would take long.
        raise UsageError(TOO_LARGE)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for each in archive.infolist():
            name, mode, link = each.filename.replace("\\", "/"), each.external_attr >> 16, None
            if not each.flag_bits & 0x800:  # Finder writes UTF-8 without saying so.
                with suppress(UnicodeError):
                    name = name.encode("cp437").decode()
            if each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise UsageError(f"{brief(name)} must be compressed by the usual method, deflate")
            read = partial(_read_up_to_size, archive, each)
            if stat.S_ISLNK(mode) and each.file_size < 1000:
                link = posixpath.join(posixpath.dirname(name), read().decode())
            yield _Member(name, each.file_size, mode, read, link)


def _read_up_to_size(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:  # An unbounded read would trust the compressed data.
        return file.read(member.file_size + 1)


def _tar_members(content: bytes) -> Iterator[_Member]:
    # The whole is unpacked first, up to a limit, since a header can claim any length.
    if content[:2] in (b"\x1f\x8b", b"\xfd7"):
        packed = io.BytesIO(content)
        with gzip.open(packed) if content[0] == 0x1F else lzma.open(packed) as stream:
            if len(content := stream.read(2 * MAX_UNPACKED + 1)) > 2 * MAX_UNPACKED:
                raise UsageError(TOO_LARGE)
    with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
        for each in archive:
            if each.issym():
                target = posixpath.join(posixpath.dirname(each.name), each.linkname)
                yield _Member(each.name, 0, 0, bytes, target)
            elif each.islnk():
                yield _Member(each.name, 0, 0, bytes, each.linkname)
            elif each.isfile() and (file := archive.extractfile(each)):
                yield _Member(each.name, each.size, each.mode, file.read)
