"""Text from files as people save them."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from trickwise.core.errors import UsageError

_START = 1 << 16
_DECLARED = re.compile(rb"(?im)^%.*charset=((?:windows-125|cp125|iso-8859-|koi8-)\w+|gbk|big5)")


def encoding_of(start: bytes) -> str:
    """From a file's first bytes: UTF-16 or UTF-32 by its mark or its zeros, else UTF-8."""
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if start[:4].count(0) == 2:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def decode(content: bytes) -> str:
    """The text, with plain line ends. What is not Unicode is taken for Windows-1252."""
    try:
        text = content.decode(encoding_of(content))
    except UnicodeDecodeError:
        text = content.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("trickwise-1252", _as_windows_1252)


@contextmanager
def open_text(path: Path) -> Iterator[tuple[str, TextIO]]:
    """A file too large to decode at once: its beginning, and a stream of all of it.

    A `%` line may declare a character set, as in PBN. Latin-1 is often declared wrongly.
    """
    with io.BufferedReader(io.FileIO(path), _START) as raw:
        start = raw.peek(_START)
        encoding = encoding_of(start)
        errors = "trickwise-1252" if encoding == "utf-8-sig" else "replace"
        if (found := _DECLARED.search(start[:1000])) and found[1].lower() != b"iso-8859-1":
            with suppress(LookupError):
                encoding, errors = codecs.lookup(found[1].decode()).name, "replace"
        yield start.decode(encoding, errors), io.TextIOWrapper(raw, encoding, errors)


def visible(text: str, keep: str = "") -> str:
    """`text` with control characters spelled out, so that none reaches the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else repr(c)[1:-1] for c in text)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def read_text(path: Path, what: str, mebibytes: int) -> str:
    """A whole file, which holds `what` and may be this large."""
    try:
        with path.open("rb") as file:
            content = file.read((mebibytes << 20) + 1)
    except OSError as error:
        raise UsageError(f"cannot read {what} {path}: {error.strerror}") from None
    if len(content) > mebibytes << 20:
        raise UsageError(f"{what} {path} is too large: the limit is {mebibytes} MiB")
    return decode(content)


def duration(seconds: float) -> str:
    units = (("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))
    name, size = next((unit for unit in units if seconds >= unit[1]), units[-1])
    return f"{seconds / size:,.{0 if seconds >= 10 * size else 1}f} {name}"
