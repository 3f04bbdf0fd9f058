"""Which game is meant when none is given."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path

from trickwise.core.game import DEFAULT_GAME, GAME_NAMES, family_of, game_named
from trickwise.robots.loading.registry import registrations_with_game
from trickwise.robots.loading.resolve import RobotName, as_reference


def possible_games(
    robots: Sequence[RobotName], folder: Path, rules: Mapping[str, object]
) -> list[str]:
    """The games that may be meant, in the order to try them. Nothing here imports a robot.

    There are several only if a robot's file must tell, which it does when it is first imported.
    """
    targets = {each.target for robot in robots for each in as_reference(robot).mentions}
    named: dict[str, set[str]] = {}
    for entry in registrations_with_game(folder):
        if entry.name in targets and entry.game:
            named.setdefault(entry.name, set()).add(entry.game)
    games = [game for game in GAME_NAMES if all(family_of(game) in each for each in named.values())]
    if len(games) != 1 and (not games or targets <= named.keys()):
        return [DEFAULT_GAME]

    def order(game: str) -> tuple[bool, bool]:
        known = {rule.name for rule in fields(game_named(game).rules)} if rules else set()
        return not rules.keys() <= known, game != DEFAULT_GAME

    return sorted(games, key=order)
