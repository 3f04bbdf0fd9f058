"""The deals in a bridge file, or in a list with one on each line."""

import re
from collections.abc import Iterator
from pathlib import Path

from trickwise.core.bridge import trick_tables
from trickwise.core.bridge.files.reading import BridgeFile
from trickwise.core.deal import Deal, GivenDeal, listed_deals
from trickwise.core.errors import UsageError

_HAND = r"[AKQJT0-9-]*(?:\.[AKQJT0-9-]*){3}"
_NAMED_HAND = re.compile(rf"(?i)\b([nesw])\s+({_HAND})(?!\S)")
_WEST_FIRST = re.compile(rf"(?i)((?:{_HAND}\s+){{3}}{_HAND})\s*:([0-9A-D-]{{20}})")
_DDS_DEAL = re.compile(r'PBN\s+([0-3])\s+([0-3])\s+\d\s+\d\s+"(.*)"')
_DDS_VULNERABLE = (0, 3, 1, 2)


def deals_in(path: Path) -> Iterator[GivenDeal]:
    """Each deal, in order. Repeats are skipped, even if rotated to other seats."""
    file, seen = BridgeFile(path, deals_only=True), set()
    for record in file:
        if (identity := record.identity) not in seen:
            seen.add(identity)
            table = trick_tables.from_pbn(record.tags) if record.tags else None
            yield GivenDeal(f"{path}, line {record.line}", record.deal, record.vulnerable, table)
    if not file.is_recognised:
        yield from _listed(path)
    elif not seen:
        raise UsageError(f"{path} holds no deal in PBN or LIN")


def _listed(path: Path) -> Iterator[GivenDeal]:
    lines = list(listed_deals(path))
    if not any(_DDS_DEAL.fullmatch(str(each.deal)) for each in lines[:2]):
        yield from map(_from_north, lines)
        return
    deals: list[GivenDeal] = []  # The format of the DDS solver has several lines for each deal.
    for place, text, *_ in lines:
        if found := _DDS_DEAL.fullmatch(str(text)):
            try:
                deal = Deal(found[3], "NESW"[int(found[1])])
            except UsageError as error:
                raise UsageError(f"{place}: {error}") from None
            deals.append(GivenDeal(place, deal, _DDS_VULNERABLE[int(found[2])]))
        elif str(text).startswith("PBN"):
            raise UsageError(f"{place}: write `PBN`, four numbers and the deal in quotes")
        elif str(text).startswith("TABLE") and deals:
            deals[-1] = deals[-1]._replace(solved=trick_tables.from_dds(str(text)))
    yield from deals


def _from_north(given: GivenDeal) -> GivenDeal:
    """A line of the program `dealer` or of GIB's library as PBN text. Any other is left alone."""
    if len(line := str(given.deal)) > 1000:
        return given
    if len(named := {seat.upper(): hand for seat, hand in _NAMED_HAND.findall(line)}) == 4:
        return given._replace(deal=" ".join(named[seat] for seat in "NESW"))
    if found := _WEST_FIRST.fullmatch(line):
        west, *others = found[1].split()
        return given._replace(
            deal=" ".join([*others, west]), solved=trick_tables.from_gib(found[2])
        )
    return given
