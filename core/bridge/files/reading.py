"""Opens a bridge file, whichever its format and encoding."""

import codecs
import io
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO

from trickwise.core.bridge.files.lin_reader import read_lin
from trickwise.core.bridge.files.links import BY_SEATS
from trickwise.core.bridge.files.other_formats import format_name
from trickwise.core.bridge.files.pbn_reader import read_pbn
from trickwise.core.bridge.files.record import Loss, Problem, Record
from trickwise.core.bridge.game import GAME
from trickwise.core.errors import UsageError
from trickwise.core.files import encoding_of
from trickwise.core.log import log
from trickwise.core.text.words import visible

BLOCK = 1 << 16
MAX_WARNINGS = 1000
"""The most warnings about one file."""

_FORMAT = re.compile(
    rf'(?i)(?P<pbn>\[\s*\w+\s*["“]|^% *PBN)|\b(?:md|pn|qx|vg)(?:\||%7c)|{BY_SEATS}'
)
_CHARSET = re.compile(rb"(?im)^%.*charset=((?:windows-|cp|iso-8859-|koi8-|euc-|gb|big|shift.)\w+)")


class BridgeFile:
    """A PBN or LIN file. Iterating gives the sound records, and warns of anything else."""

    def __init__(self, path: str | os.PathLike[str], *, deals_only: bool = False) -> None:
        """With `deals_only`, records hold just the cards, the dealer and the vulnerability."""
        self.path = Path(path)
        self.losses: Counter[Loss] = Counter()
        self.is_recognised = False
        self._deals_only = deals_only

    def __iter__(self) -> Iterator[Record]:
        try:
            with _opened(self.path) as (start, file):
                found, suffix = _FORMAT.search(start), self.path.suffix.lower()
                if not found and (name := format_name(start, suffix)):
                    advice = "which Trickwise does not read: save it as PBN or LIN"
                    raise UsageError(f"{self.path} is {name}, {advice}")
                if not found and (suffix not in GAME.deal_suffixes or "\0" in start):
                    return
                self.is_recognised = True
                read = read_pbn if (found["pbn"] if found else suffix == ".pbn") else read_lin
                for item in read(file, deals_only=self._deals_only):
                    if isinstance(item, Record):
                        yield item
                    else:
                        self._report(item)
        except OSError as error:
            raise UsageError(f"cannot read {self.path}: {error.strerror}") from None

    def _report(self, problem: Problem) -> None:
        self.losses[problem.loss] += 1
        if (count := self.losses.total()) <= MAX_WARNINGS:
            fate = " The record is left out." if problem.loss is Loss.RECORD else ""
            log.warning("%s", visible(f"{self.path}:{problem.line}: {problem.cause}.{fate}"))
        elif count == MAX_WARNINGS + 1:
            log.warning("%s has more problems, which are not listed.", visible(str(self.path)))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[str, TextIO]]:
    """The start of a file's text, and a stream of all of it, which may be too large to hold."""
    with ExitStack() as stack:
        raw = stack.enter_context(io.BufferedReader(io.FileIO(path), BLOCK))
        if not raw.seekable():  # A pipe is copied, since finding the encoding takes a first pass.
            copy = stack.enter_context(tempfile.NamedTemporaryFile())
            shutil.copyfileobj(raw, copy)
            copy.flush()
            raw = stack.enter_context(io.BufferedReader(io.FileIO(copy.name), BLOCK))
        start = raw.peek(BLOCK)
        encoding = _declared_charset(start) or encoding_of(start + _first_accents(raw))
        yield start.decode(encoding, "replace"), io.TextIOWrapper(raw, encoding, "replace")


def _first_accents(file: "io.BufferedReader[io.FileIO]") -> bytes:
    """If a file starts in ASCII, its first block that is not ASCII, for guessing the encoding."""
    if not file.peek(BLOCK).isascii():
        return b""
    blocks = iter(lambda: file.read(BLOCK) + file.readline(BLOCK), b"")
    found = next((block for block in blocks if not block.isascii()), b"")
    file.seek(0)
    return found


def _declared_charset(start: bytes) -> str | None:
    """The charset in a PBN file's heading. Many programs declare Latin-1 whatever they write."""
    with suppress(LookupError):
        if (found := _CHARSET.search(start[:1000])) and found[1].lower() != b"iso-8859-1":
            return codecs.lookup(found[1].decode()).name
    return None
