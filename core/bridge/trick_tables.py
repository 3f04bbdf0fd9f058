"""Double-dummy tables that come with deals, and the check that they must pass.

A table is 20 bytes: declarer's tricks by strain from clubs, and within each by seat from North.
"""

import heapq
import random
import re
from collections.abc import Iterable, Mapping, Sequence

from trickwise.core.bridge.calls import Strain
from trickwise.core.hand import Hand
from trickwise.core.log import log
from trickwise.core.seats import SEATS

Hands = tuple[int, ...]
"""Each seat's cards as a mask, from North."""
STRAINS = tuple(Strain)
SCREENED, CHECKED = 2000, 15
PBN_TAGS = ("OptimumResultTable", "DoubleDummyTricks")
_DOWNWARDS = ("NT", "S", "H", "D", "C")


def by_strain(table: bytes) -> dict[str, list[int]]:
    return {str(strain): list(table[4 * strain.code :][:4]) for strain in STRAINS}


def from_strains(tricks: Mapping[str, Sequence[int]]) -> bytes:
    return bytes(made for strain in STRAINS for made in tricks[strain])


def _table(places: Iterable[tuple[str, str]], results: Iterable[int]) -> bytes | None:
    """The table of some results, each for a strain and a declarer. None unless it is whole."""
    found = dict(zip(places, results, strict=False))
    table = [found.get((strain, seat), 14) for strain in STRAINS for seat in SEATS]
    return bytes(table) if all(0 <= tricks <= 13 for tricks in table) else None


def _digits(text: str) -> list[int]:
    return [int(digit, 16) for digit in text] if re.fullmatch("[0-9a-fA-F]{20}", text) else []


def from_pbn(tags: Mapping[str, str]) -> bytes | None:
    """From OptimumResultTable, with its rows after its value, or else DoubleDummyTricks."""
    rows = re.findall(r"(?m)^\s*([NESW])\s+(NT?|[SHDC])\s+(\d\d?)\b", tags.get(PBN_TAGS[0], ""))
    places = [("NT" if strain == "N" else strain, seat) for seat, strain, _ in rows]
    return _table(places, (int(row[2]) for row in rows)) or _table(
        [(strain, seat) for seat in "NSEW" for strain in _DOWNWARDS],
        _digits(tags.get(PBN_TAGS[1], "").strip()),
    )


def from_gib(text: str) -> bytes | None:
    """GIB gives the tricks of North-South, with South, East, North and West on lead."""
    places = [(strain, seat) for strain in _DOWNWARDS for seat in "ENWS"]
    return _table(places, (n if at % 2 else 13 - n for at, n in enumerate(_digits(text))))


def from_dds(text: str) -> bytes | None:
    places = [(strain, seat) for strain in ("S", "H", "D", "C", "NT") for seat in "NESW"]
    return _table(places, map(int, re.findall(r"\b[0-9]{1,2}\b", text)))


def spot_checked(tables: dict[Hands, bytes], source: str) -> dict[Hands, bytes]:
    """Solve the most surprising results and a random few. Return no tables if any is wrong."""
    from trickwise.core.bridge.estimator import estimate_tricks
    from trickwise.core.bridge.solver.solving import most_tricks

    def surprise(result: tuple[Hands, int]) -> float:
        hands, at = result
        deal = [Hand()._with_mask(mask) for mask in hands]
        return abs(estimate_tricks(deal, STRAINS[at // 4], SEATS[at % 4]) - tables[hands][at])

    if not tables:
        return tables
    rng = random.Random(0)
    deals = rng.sample(list(tables), min(len(tables), SCREENED))
    results = [(hands, at) for hands in deals for at in range(20)]
    chosen = heapq.nlargest(CHECKED, results, surprise) + rng.sample(results, CHECKED)
    for hands, at in chosen:
        strain, declarer, said = STRAINS[at // 4], SEATS[at % 4], tables[hands][at]
        if (made := 13 - most_tricks(hands, strain, declarer.left)) != said:
            deal = " ".join(str(Hand()._with_mask(mask)) for mask in hands)
            log.warning(
                "The double-dummy tables of %s are not used: in N:%s, %s makes %d in %s, not %d.",
                *(source, deal, declarer, made, strain, said),
            )
            return {}
    log.info("Using the %s double-dummy tables of %s.", f"{len(tables):,}", source)
    return tables
