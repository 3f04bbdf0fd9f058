"""The games, rules and robots on offer, and a new sitting from a choice among them."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from trickwise.catalogue import Listing
from trickwise.core.errors import UsageError, unknown
from trickwise.core.game import GAME_NAMES, Game, game_named
from trickwise.core.seats import SEATS, Seat
from trickwise.playing.seating import first_position, sitting_at
from trickwise.playing.sitting import Sitting
from trickwise.web.orders import Sit


def menu(robots: Sequence[Listing], sitting: Sitting) -> dict[str, Any]:
    """What is on offer, by game. The one being played starts from the present rules and robots."""
    return {name: _offer(game_named(name), robots, sitting) for name in GAME_NAMES}


def _offer(game: Game, robots: Sequence[Listing], sitting: Sitting) -> dict[str, Any]:
    is_played = game is sitting.game
    rules = sitting.table.rulebook.rules if is_played else game.rules()
    offered = {each.name: each.description for each in robots if each.game == game.name}
    seats = []
    for reference in sitting.references if is_played else [game.robots.usual] * 4:
        names = reference.split("+")
        seats.append((names[0], names[-1]) if offered.keys() >= set(names) else None)
    return {
        "robots": list(offered.items()),
        "seats": seats,
        "rules": [
            {"name": rule.name, "value": getattr(rules, rule.name)}
            | _limits(rule.metadata["allowed"])
            for rule in fields(rules)
        ],
    }


def _limits(allowed: range | tuple[str, ...]) -> dict[str, Any]:
    if isinstance(allowed, range):
        return {"min": allowed[0], "max": allowed[-1]}
    return {"words": allowed} if allowed else {}


def new_sitting(order: Sit, robots: Sequence[Listing], earlier: Sitting) -> Sitting:
    position = first_position(order.game, order.rules, order.seed, order.board)
    offered = [each.name for each in robots if each.game == position.game.name]
    chosen = {}
    for seat, names in zip(SEATS, order.robots, strict=True):
        if names is None and position.game is not earlier.game:
            raise UsageError(f"choose a robot for {seat.name.title()}")
        for name in names or ():
            if name not in offered:
                raise UsageError(unknown("registered robot", name, offered))
        chosen[seat] = "+".join(dict.fromkeys(names)) if names else earlier.references[seat]
    return sitting_at(position, Seat(order.seat), chosen)
