"""Joins with a game's placeholder, such as `bbs+passive`."""

from dataclasses import replace

from trickwise.core.game import Game
from trickwise.robots.loading.entrant import Entrant, Part


def is_placeholder(part: Part, game: Game) -> bool:
    return f"{part.module}:{part.class_name}" == game.robots.built_in[game.robots.placeholder]


def without_placeholder(entrant: Entrant, game: Game) -> Entrant:
    """A join with the placeholder as its other class alone, if that makes the same moves.

    With nothing supplied, a class leaves the methods that it lacks to its base, the placeholder.
    """
    bidder, player = entrant.parts[0], entrant.parts[-1]
    if is_placeholder(player, game) and "play" not in bidder.methods:
        return replace(entrant, parts=(bidder,))
    if is_placeholder(bidder, game) and player.methods <= {"play"}:
        return replace(entrant, parts=(player,))
    return entrant
