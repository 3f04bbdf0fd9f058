"""Reading text files, replacing a file atomically, and the cache folder."""

import errno
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from trickwise.core.errors import TrickwiseError, UsageError

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""The candidates for detection. A few accented names cannot tell other code pages from cp1252."""
_UTF8_LETTER = re.compile(rb"[\xc2-\xc5\xce-\xd1][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}")
UNSUPPORTED = (errno.EINVAL, errno.EBADF, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)
"""The ways in which a file system says that it lacks a feature."""


def encoding_of(content: bytes) -> str:
    from chardet import detect  # Robots' processes read no text, and should start fast.

    found = detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)
    return (found["encoding"] or "utf-8").lower()


def decode(content: bytes) -> str:
    """The text in `content`, with plain line ends and without the end-of-file mark of DOS."""
    text = content.decode(encoding_of(content), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def read_text(path: Path, what: str, mebibytes: int) -> str:
    """The text of a file of up to `mebibytes`. `what` names the file in an error."""
    try:
        with path.open("rb") as file:
            content = file.read((mebibytes << 20) + 1)
    except OSError as error:
        raise UsageError(f"cannot read {what} {path}: {error.strerror}") from None
    if len(content) > mebibytes << 20:
        raise UsageError(f"{what} {path} is too large: the limit is {mebibytes} MiB")
    text, as_utf8 = decode(content), content.decode(errors="replace")
    # Either reading would garble a part of it, and a seed or a path must be exact.
    if "\ufffd" in as_utf8 and _UTF8_LETTER.search(content) and b"\0" not in content:
        line = as_utf8.count("\n", 0, as_utf8.index("\ufffd")) + 1
        raise UsageError(f"{what} {path} is in UTF-8, but line {line} is not: save it as UTF-8")
    return text


def sync(path: Path) -> None:
    """Wait until a file's content, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        # Some network file systems cannot do this for a folder. Their server keeps the names.
        if not (error.errno in UNSUPPORTED and path.is_dir()):
            raise
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path, draft: Path | None = None) -> Iterator[Path]:
    """Yield a temporary path, which is renamed to `path` on success and removed on failure."""
    draft = draft or path.absolute().with_name(f".trickwise-{os.urandom(8).hex()}")
    try:
        yield draft
        sync(draft)
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def new_file(path: Path, check: Callable[[Path], None] = lambda _: None) -> Iterator[Path]:
    """As `replacing`, for a path that a user chose. `check` may refuse what is there already."""
    try:
        check(path)
        if not path.parent.is_dir():
            raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
        with replacing(path.resolve()) as draft:
            draft.touch()  # A folder that cannot be written is found before any long work.
            draft.unlink()
            yield draft
            check(path)
    except OSError as error:
        raise TrickwiseError(f"cannot write {path}: {error.strerror}") from None


def cache_folder() -> Path:
    """Where solved deals and compiled robots are kept. Without a home, a temporary folder."""
    from platformdirs import user_cache_path  # Built-in robots start faster without.

    with suppress(OSError, RuntimeError):
        folder = user_cache_path("trickwise", ensure_exists=True)
        if os.access(folder, os.W_OK):
            return folder
    return Path(_temporary_folder().name)


@cache
def _temporary_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="trickwise-")
