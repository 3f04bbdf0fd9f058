"""The games, rules and robots on offer, and a new session from a choice among them."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from trickwise.core.errors import UsageError, unknown
from trickwise.core.game import GAME_NAMES, Game, game_named
from trickwise.core.rules import Rules
from trickwise.core.seats import SEATS, Seat
from trickwise.table.browser.requests import Sit
from trickwise.table.new_session import ReadyRobot, first_position, session_at
from trickwise.table.play_session import PlaySession


def menu(robots: Sequence[ReadyRobot], session: PlaySession) -> dict[str, Any]:
    """What is on offer, by game. The one being played starts from the present rules and robots."""
    return {name: _offer(game_named(name), robots, session) for name in GAME_NAMES}


def _offer(game: Game, robots: Sequence[ReadyRobot], session: PlaySession) -> dict[str, Any]:
    is_played = game is session.game
    rules = session.table.rulebook.rules if is_played else game.rules()
    offered = {each.name: each for each in robots if each.game == game.name}
    seats = []
    for reference in session.references if is_played else [game.robots.usual] * 4:
        bidder, player = (offered.get(reference.split("+")[at]) for at in (0, -1))
        placeholder = game.robots.placeholder
        seats.append(
            (
                bidder.name if bidder.bids else placeholder,
                player.name if player.plays else placeholder,
            )
            if bidder and player
            else None
        )
    return {
        "robots": [each._asdict() for each in offered.values()],
        "seats": seats,
        "rules": rules_in_force(rules),
    }


def rules_in_force(rules: Rules) -> list[dict[str, Any]]:
    return [
        {"name": rule.name, "value": getattr(rules, rule.name), "meaning": rule.metadata["meaning"]}
        | _limits(rule.metadata["allowed"])
        for rule in fields(rules)
    ]


def _limits(allowed: range | tuple[str, ...]) -> dict[str, Any]:
    if isinstance(allowed, range):
        return {"min": allowed[0], "max": allowed[-1]}
    return {"words": allowed} if allowed else {}


def new_session(order: Sit, robots: Sequence[ReadyRobot], earlier: PlaySession) -> PlaySession:
    position = first_position(order.game, order.rules, order.seed, order.board)
    offered = {each.name: each for each in robots if each.game == position.game.name}
    chosen = {}
    for seat, names in zip(SEATS, order.robots, strict=True):
        if names is None and position.game is not earlier.game:
            raise UsageError(f"choose a robot for {seat.name.title()}")
        for name in names or ():
            if name not in offered:
                raise UsageError(unknown("registered robot", name, offered))
        if names:
            for name, verb, is_able in (
                (names[0], "bid", offered[names[0]].bids),
                (names[1], "play", offered[names[1]].plays),
            ):
                if not is_able:
                    raise UsageError(
                        f"{name} does not {verb}: choose another for {seat.name.title()}"
                    )
        chosen[seat] = "+".join(dict.fromkeys(names)) if names else earlier.references[seat]
    return session_at(position, Seat(order.seat), chosen)
