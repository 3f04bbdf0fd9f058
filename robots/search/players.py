"""Who plays a world out."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module

from trickwise.core.errors import UsageError, brief, unknown
from trickwise.robots.base import Robot
from trickwise.robots.loading import check_parameters, prepare
from trickwise.robots.registry import built_in


def seat_players(game: str, robots: object) -> list[tuple[Robot, Robot]]:
    """For each seat from North, the robot that acts before the play and the one that plays."""
    if isinstance(robots, str | Robot) or not isinstance(robots, Sequence):
        return [_bidder_and_player(game, robots)] * 4
    if len(robots) != 4:
        raise UsageError(f"give one robot or four, not {len(robots)}")
    return [_bidder_and_player(game, robot) for robot in robots]


def _bidder_and_player(game: str, robot: object) -> tuple[Robot, Robot]:
    if isinstance(robot, str):
        bidder, _, player = robot.partition("+")
        return _built_in(game, bidder), _built_in(game, player or bidder)
    if not isinstance(robot, Robot):
        raise UsageError(f"{brief(robot)} is not a robot: give an instance, or a built-in's name")
    if robot.game != game:
        raise UsageError(f"{type(robot).__name__} does not play {game}")
    return robot, robot


@cache
def _built_in(game: str, name: str) -> Robot:
    known = built_in(game)
    if name not in known:
        raise UsageError(unknown(f"built-in {game} robot", name, known))
    module, _, class_name = known[name].partition(":")
    robot_class: type[Robot] = getattr(import_module(module), class_name)
    check_parameters(robot_class, {})
    return prepare(robot_class, {})()
