"""The robots that play a sampled world out."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from pkgutil import resolve_name

from trickwise.core.errors import UsageError, brief, unknown
from trickwise.core.game import game_named, plays
from trickwise.robots.base import Robot
from trickwise.robots.loading.inspection import own_methods
from trickwise.robots.loading.instances import check_parameters, prepare
from trickwise.robots.loading.reads import stamp_of
from trickwise.robots.loading.reference import read_reference
from trickwise.robots.loading.table_files import table_paths


def seat_players(game: str, robots: object, seats: int = 4) -> list[tuple[Robot, Robot]]:
    """For each seat from North, the robot that acts before the play and the one that plays."""
    if isinstance(robots, str | Robot) or not isinstance(robots, Sequence):
        return [_bidder_and_player(game, robots)] * seats
    if len(robots) != seats:
        raise UsageError(f"give one robot, or one for each of {seats} seats, not {len(robots)}")
    return [_bidder_and_player(game, robot) for robot in robots]


def _bidder_and_player(game: str, robot: object) -> tuple[Robot, Robot]:
    if isinstance(robot, str):
        return _built_in(game, robot, _tables_stamp(robot) if "tables" in robot else None)
    if not isinstance(robot, Robot):
        raise UsageError(f"{brief(robot)} is not a robot: give an instance, or a built-in's name")
    if not plays(robot.game, game):
        raise UsageError(f"{type(robot).__name__} does not play {game}")
    return robot, robot


def _tables_stamp(text: str) -> object:
    """Changes whenever the bidding tables that a robot names are edited."""
    folders = (str(each.parameters.get("tables")) for each in read_reference(text).mentions)
    paths = (path for folder in folders for path in table_paths(Path(folder).expanduser()))
    return tuple((path.absolute(), stamp_of(str(path))) for path in paths)


@lru_cache(maxsize=64)
def _built_in(game: str, text: str, _stamp: object) -> tuple[Robot, Robot]:
    """Refuses registered names, whose robots could change without the caller's files changing."""
    known, robots = game_named(game).robots.built_in, []
    for mention in read_reference(text).mentions:
        if mention.target not in known:
            raise UsageError(unknown(f"built-in {game} robot", mention.target, known))
        robot = resolve_name(known[mention.target])
        if "command" in mention.parameters or mention.revision:
            raise UsageError(f"{mention} is not built in, so it cannot be asked here")
        check_parameters(robot, mention.parameters)
        robots.append(prepare(robot, mention.parameters)(**mention.parameters))
    bidder, player = robots[0], robots[-1]
    if not any(type(each).__base__ is Robot for each in robots):  # Neither is the placeholder.
        whole = "{bid}+{play}".format_map(game_named(game).robots.suppliers)
        if "bid" not in own_methods(type(bidder), {}):
            bidder = _built_in(game, whole, None)[0]
        if "play" not in own_methods(type(player), {}):
            player = _built_in(game, whole, None)[1]
    return bidder, player
