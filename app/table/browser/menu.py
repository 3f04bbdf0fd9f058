"""The games, rules and robots on offer, and a new session from a choice among them."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from trickwise.core.errors import UsageError, unknown
from trickwise.core.game import GAME_NAMES, Game, game_named
from trickwise.core.rules import Rules
from trickwise.core.seats import Seat
from trickwise.table.browser.requests import Sit
from trickwise.table.new_session import ReadyRobot, first_position, session_at
from trickwise.table.play_session import PlaySession


def menu(robots: Sequence[ReadyRobot], session: PlaySession) -> dict[str, Any]:
    """What is on offer, by game. The one being played starts from the present rules and robots."""
    games = {name: game_named(name) for name in GAME_NAMES} | {session.game.name: session.game}
    return {str(name): _offer(game, robots, session) for name, game in games.items()}


def _offer(game: Game, robots: Sequence[ReadyRobot], session: PlaySession) -> dict[str, Any]:
    is_played = game is session.game
    rules = session.table.rulebook.rules if is_played else game.rules()
    offered = {each.name: each for each in robots if each.game == game.name}
    seats: list[tuple[str, str] | None] = []
    for reference in [*(session.references if is_played else ()), *[game.robots.usual] * 4][:4]:
        bidder, player = (offered.get(reference.split("+")[at]) for at in (0, -1))
        if bidder and player:
            bids = bidder.name if bidder.bids else game.robots.suppliers["bid"]
            plays = player.name if player.plays else game.robots.suppliers["play"]
            seats.append((bids, plays))
        else:
            seats.append(None)
    return {
        "robots": [each._asdict() for each in offered.values()],
        "seats": seats,
        "size": None if "seats" in rules.as_dict() else len(game.seats(rules)),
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


def new_session(request: Sit, robots: Sequence[ReadyRobot], earlier: PlaySession) -> PlaySession:
    games = {name: name for name in GAME_NAMES} | {str(earlier.game.name): earlier.game.name}
    if request.game not in games:  # A page may not have a file of its choice run.
        raise UsageError(unknown("game", request.game, games))
    position = first_position(games[request.game], request.rules, request.seed, request.board)
    offered = {each.name: each for each in robots if each.game == position.game.name}
    chosen = {}
    if Seat(request.seat) not in (seats := position.game.seats(position.rules)):
        raise UsageError(f"this table has only the seats {' '.join(seats)}")
    for seat, names in zip(seats, request.robots, strict=False):
        place = seat.name.title()
        if names is None:
            if position.game is not earlier.game or seat not in earlier.seats:
                raise UsageError(f"choose a robot for {place}")
            chosen[seat] = earlier.references[seat]
            continue
        for name in names:
            if name not in offered:
                raise UsageError(unknown("registered robot", name, offered))
        bidder, player = names
        if not offered[bidder].bids:
            raise UsageError(f"{bidder} does not bid: choose another for {place}")
        if not offered[player].plays:
            raise UsageError(f"{player} does not play: choose another for {place}")
        chosen[seat] = bidder if bidder == player else f"{bidder}+{player}"
    return session_at(position, Seat(request.seat), chosen)
