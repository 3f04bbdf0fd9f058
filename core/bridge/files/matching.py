"""Finds the two tables of a team match among the records of one board."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trickwise.core.bridge.files.record import UNKNOWN, Record
from trickwise.core.bridge.files.values import read_sided
from trickwise.core.bridge.scoring import imps

Sides = tuple[str, str]
"""Who sits North-South, and who East-West."""


class Match(NamedTuple):
    first: int
    second: int
    sides: Sides
    """Who sits where at the first table."""
    margin: float | None
    """The IMPs won by North-South at the first table."""
    is_guess: bool = False
    """Whether the only evidence is that the board has two tables, with different players."""


def sides_of(record: Record) -> Sides:
    return _teams(record) or _pairs(record)


def matches_among(tables: Sequence[Record]) -> Iterator[Match]:
    """Two tables match when each side holds the cards that its opponents held at the other."""
    left = {
        at: table
        for at, table in enumerate(tables)
        if table.contract is not None or table.auction or table.fault or table.score
    }
    for name_sides in (_teams, _pairs):
        waiting: dict[Sides, deque[tuple[int, Sides]]] = {}
        for at, table in list(left.items()):
            if (sides := name_sides(table)) and sides[0] != sides[1]:
                dealing, other = sides[::-1] if table.dealer & 1 else sides
                if earlier := waiting.get((other, dealing)):
                    first, named = earlier.popleft()
                    yield Match(first, at, named, _margin(left.pop(first), left.pop(at)))
                else:
                    waiting.setdefault((dealing, other), deque()).append((at, sides))
    groups: dict[frozenset[str], list[int]] = {}
    for at, table in left.items():
        groups.setdefault(frozenset(_teams(table) or ()), []).append(at)
    for first, second in (group for group in groups.values() if len(group) == 2):
        one, two = tables[first], tables[second]
        if _are_rooms(one, two, are_alone=len(tables) == 2):
            sides = _teams(one) or _foursomes(one, two)
            is_guess = not _are_rooms(one, two, are_alone=False)
            yield Match(first, second, sides, _margin(one, two), is_guess)


def _is_closed(record: Record) -> bool:
    return record.tags.get("Room", "")[:1] in ("C", "c")


def _teams(record: Record) -> Sides | None:
    home, visitors = record.tags.get("HomeTeam", ""), record.tags.get("VisitTeam", "")
    if home in UNKNOWN or visitors in UNKNOWN or home == visitors:
        return None
    return (visitors, home) if _is_closed(record) else (home, visitors)


def _players(record: Record, side: int) -> set[str]:
    return set(filter(None, record.names[side & 1 :: 2]))


def _joined(names: set[str]) -> str:
    return " & ".join(sorted(names))


def _pairs(record: Record) -> Sides:
    return _joined(_players(record, 0)) or "NS", _joined(_players(record, 1)) or "EW"


def _are_rooms(one: Record, two: Record, *, are_alone: bool) -> bool:
    """Whether two tables are the open and closed rooms of a match, though no names say so."""
    here, there = ([_players(table, table.dealer + at) for at in (0, 1)] for table in (one, two))
    if here == there and here[0] != here[1]:
        return False
    if _is_closed(one) != _is_closed(two) or (one.dealer ^ two.dealer) & 1 or _teams(one):
        return True
    are_strangers = all(a and b and a.isdisjoint(b) for a, b in zip(here, there, strict=True))
    is_pairs = one.tags.get("Scoring", "").upper().startswith(("MP", "MATCH"))
    return are_alone and are_strangers and not is_pairs


def _foursomes(one: Record, two: Record) -> Sides:
    turn = one.dealer ^ two.dealer
    ns, ew = (_joined(_players(one, side) | _players(two, side ^ turn ^ 1)) for side in (0, 1))
    if ns and ew and ns != ew:
        return ns, ew
    return ("Visitors", "Home") if _is_closed(one) else ("Home", "Visitors")


def _margin(one: Record, two: Record) -> float | None:
    if one.score is not None and two.score is not None:
        return imps(one.score - (-two.score if (one.dealer ^ two.dealer) & 1 else two.score))
    # A forfeit or an adjusted board has only the IMPs that were awarded.
    side, awarded = read_sided(one.tags.get("ScoreIMP", "")) or (None, 0)
    return None if side is None else 0 - awarded if side else awarded
