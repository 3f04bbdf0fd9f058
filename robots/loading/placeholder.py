"""Joins with a game's placeholder, such as `bbs+passive`."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from trickwise.core.game import Game
from trickwise.robots.loading.entrant import Entrant, Part


def is_placeholder(part: Part, game: Game) -> bool:
    return f"{part.module}:{part.class_name}" == game.robots.built_in[game.robots.placeholder]


def sole_half(methods: Sequence[Collection[str] | None]) -> int | None:
    """Which class of a join makes the same moves alone. The placeholder's methods are None.

    With nothing supplied, a class leaves what it lacks to its base, the placeholder.
    """
    bidder, player = methods[0], methods[-1]
    if player is None and "play" not in (bidder or ()):
        return 0
    return -1 if bidder is None and {*(player or ())} <= {"play"} else None


def without_placeholder(entrant: Entrant, game: Game) -> Entrant:
    at = sole_half([None if is_placeholder(p, game) else p.methods for p in entrant.parts])
    return entrant if at is None else replace(entrant, parts=(entrant.parts[at],))
