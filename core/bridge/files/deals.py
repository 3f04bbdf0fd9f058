"""The deals in a bridge file, or in a list with one on each line."""

import re
from collections.abc import Iterator
from pathlib import Path

from trickwise.core.bridge.files.reading import BridgeFile
from trickwise.core.deal import GivenDeal, listed_deals
from trickwise.core.errors import UsageError

_HAND = r"[AKQJT0-9-]*(?:\.[AKQJT0-9-]*){3}"
_NAMED_HAND = re.compile(rf"(?i)\b([nesw])\s+({_HAND})(?!\S)")
_WEST_FIRST = re.compile(rf"(?i)((?:{_HAND}\s+){{3}}{_HAND})\s*:[0-9A-D-]{{20}}")


def deals_in(path: Path) -> Iterator[GivenDeal]:
    """Each deal, in order. A board's second table, even turned, adds none."""
    file, seen = BridgeFile(path, deals_only=True), set()
    for record in file:
        if (identity := record.identity) not in seen:
            seen.add(identity)
            yield GivenDeal(f"{path}, line {record.line}", record.deal, record.vulnerable)
    if not file.is_recognised:
        yield from (each._replace(deal=_from_north(str(each.deal))) for each in listed_deals(path))
    elif not seen:
        raise UsageError(f"{path} holds no deal in PBN or LIN")


def _from_north(line: str) -> str:
    """A line of the program `dealer` or of GIB's library as PBN text. Any other is left alone."""
    if len(line) > 1000:
        return line
    if len(named := {seat.upper(): hand for seat, hand in _NAMED_HAND.findall(line)}) == 4:
        return " ".join(named[seat] for seat in "NESW")
    if found := _WEST_FIRST.fullmatch(line):
        west, *others = found[1].split()
        return " ".join([*others, west])
    return line
