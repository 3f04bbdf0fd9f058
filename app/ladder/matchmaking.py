"""Chooses a ladder's next matches: those whose question is still open."""

from collections.abc import Callable, Container, Iterator
from itertools import pairwise
from typing import NamedTuple

from trickwise.ladder.index import HOUSE, Version
from trickwise.ladder.standings import Lead, Standings

LEAST_BOARDS = 200
"""Every version plays so many against the house robot, and against each of its neighbours."""
FIRST_BOARDS, GROWTH, MOST_BOARDS = 10, 4, 5000


class Match(NamedTuple):
    one: Version
    other: Version
    boards: int


def choose_matches(
    standings: Standings,
    seconds: Callable[[Version], float],
    most: int,
    budget: float,
    *,
    retired: Container[int] = (),
    eager: bool = False,
) -> list[Match]:
    """Up to `most` matches that take `budget` seconds in all, or none if everything is settled.

    `seconds` is what a version takes for a board. Those with an id in `retired` cannot play any
    more. If `eager`, nothing counts as settled.
    """
    rivals = [each for name, each in standings.current.items() if name != HOUSE]
    pairs = [*_unsettled(standings, rivals, retired)] or [*_unmet(standings, rivals)]
    if eager and not pairs:
        pairs = [*((each, standings.house) for each in rivals), *_neighbours(standings, rivals)]

    def time_spent(pair: tuple[Version, Version]) -> float:
        return standings.lead(*pair).boards * sum(map(seconds, pair))

    # Sharing out time, and not boards, keeps a slow entrant from holding the others up.
    pairs = sorted(pairs, key=time_spent)[:most]
    matches = []
    for pair in pairs:
        wanted = min(max(GROWTH * standings.lead(*pair).boards, FIRST_BOARDS), MOST_BOARDS)
        affordable = int(budget / len(pairs) / sum(map(seconds, pair)))
        matches.append(Match(*pair, min(wanted, max(affordable, 2))))
    return matches


def _unsettled(
    standings: Standings, rivals: list[Version], retired: Container[int]
) -> Iterator[tuple[Version, Version]]:
    ratings = {each.id: standings.rating(each) for each in (*rivals, standings.house)}

    def is_in_doubt(version: Version, own: Lead) -> bool:
        others = (each for at, each in ratings.items() if at != version.id)
        overlaps = any(each.low <= own.high and own.low <= each.high for each in others)
        return own.boards < LEAST_BOARDS or (overlaps and own.reach > standings.close)

    for version in rivals:
        if is_in_doubt(version, ratings[version.id]):
            yield version, standings.house
        before = standings.predecessor(version)
        can_meet = before and before.id not in retired
        if before and can_meet and not standings.outcome(standings.lead(version, before)):
            yield version, before


def _unmet(standings: Standings, rivals: list[Version]) -> Iterator[tuple[Version, Version]]:
    pairs = _neighbours(standings, rivals)
    return (pair for pair in pairs if standings.lead(*pair).boards < LEAST_BOARDS)


def _neighbours(standings: Standings, rivals: list[Version]) -> Iterator[tuple[Version, Version]]:
    return pairwise(sorted(rivals, key=lambda each: -standings.rating(each).mean))
