"""Opens a bridge file, whichever its format and encoding."""

import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path

from trickwise.core.bridge.calls import Vulnerability
from trickwise.core.bridge.files.lin_reader import read_lin
from trickwise.core.bridge.files.pbn_reader import read_pbn
from trickwise.core.bridge.files.record import Problem, Record
from trickwise.core.deal import Deal
from trickwise.core.errors import UsageError
from trickwise.core.hand import Hand
from trickwise.core.text import open_text, visible

SUFFIXES = (".pbn", ".lin")
MAX_WARNINGS = 1000
"""For one file."""

_FORMAT = re.compile(r'(?i)(?P<pbn>\[\s*\w+\s*["“]|^% *PBN)|\b(?:md|pn|qx|vg)(?:\||%7c)')

log = logging.getLogger("trickwise")


class BridgeFile:
    """Iterating gives the sound records, and logs a warning for anything else."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.unsound = 0
        self._warnings = 0

    def __iter__(self) -> Iterator[Record]:
        try:
            with open_text(self.path) as (start, file):
                found = _FORMAT.search(start)
                if not found and (self.path.suffix.lower() not in SUFFIXES or "\0" in start):
                    return
                is_pbn = found["pbn"] if found else self.path.suffix.lower() == ".pbn"
                for item in read_pbn(file) if is_pbn else read_lin(file):
                    if isinstance(item, Record):
                        yield item
                    else:
                        self._report(item)
        except OSError as error:
            raise UsageError(f"cannot read {self.path}: {error.strerror}") from None

    def _report(self, problem: Problem) -> None:
        self.unsound += problem.is_loss
        self._warnings += 1
        if self._warnings <= MAX_WARNINGS:
            fate = "The record is left out" if problem.is_loss else "Skipped"
            log.warning("%s", visible(f"{self.path}:{problem.line}: {problem.cause}. {fate}."))
        elif self._warnings == MAX_WARNINGS + 1:
            log.warning("%s has more problems, which are not listed.", visible(str(self.path)))


def deals_in(path: str | os.PathLike[str]) -> Iterator[tuple[Deal[Hand], Vulnerability | None]]:
    """Each distinct deal of a PBN or LIN file, in order. A second table, even turned, adds none."""
    seen = set()
    for record in BridgeFile(path):
        if (identity := record.identity) not in seen:
            seen.add(identity)
            code = record.vulnerable
            yield record.deal, None if code is None else tuple(Vulnerability)[code]
    if not seen:
        raise UsageError(f"{path} holds no deal in PBN or LIN")
