"""Gives each robot one name across folders, whatever each folder calls it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from trickwise.core.game import game_named
from trickwise.core.log import log
from trickwise.tournament.store.fingerprints import is_same_robot, robot_doubts
from trickwise.tournament.store.manifest import Manifest, RobotRecord

SHORT_COMMIT = 7


@dataclass
class Entries:
    """The robots of one folder."""

    place: str
    manifest: Manifest
    robots: Sequence[RobotRecord]
    started: datetime


@dataclass
class _Robot:
    game: str
    first_seen: datetime
    records: dict[int, RobotRecord] = field(default_factory=dict)
    """By the folder's number."""

    @property
    def name(self) -> str:
        """Its first name, unless that has a revision such as HEAD, which soon means another."""
        names = [record.name for record in self.records.values()]
        return next((name for name in names if "@" not in name), names[0])

    @property
    def commit(self) -> str:
        clean = (record.commit for record in self.records.values() if record.is_clean)
        return next(clean, "")[:SHORT_COMMIT]


def names_across(folders: Sequence[Entries], *, warn: bool = True) -> list[dict[str, str]]:
    """For each folder, the common name of each of its robots."""
    if len(folders) == 1:
        return [{record.name: record.name for record in folders[0].robots}]
    robots: list[_Robot] = []
    for at, folder in enumerate(folders):
        for record in folder.robots:
            _robot_for(record, at, folder, robots, warn).records[at] = record
    names: list[dict[str, str]] = [{} for _ in folders]
    for robot, name in _named(robots):
        for at, record in robot.records.items():
            names[at][record.name] = name
    return [{each.name: names[at][each.name] for each in f.robots} for at, f in enumerate(folders)]


def _robot_for(
    record: RobotRecord, at: int, folder: Entries, robots: list[_Robot], warn: bool
) -> _Robot:
    """The known robot that a record is of, or a new one. Two entries of a folder stay two."""
    game, own_names = game_named(folder.manifest.game), {each.name for each in folder.robots}
    same = [
        robot
        for robot in robots
        if at not in robot.records and robot.game == game.name
        if all(is_same_robot(was, record, game) for was in _distinct(robot))
        if robot.name == record.name or robot.name not in own_names or not _twin(robot, folder)
    ]
    if not same:
        robots.append(_Robot(game.name, folder.started))
        return robots[-1]
    found = next((robot for robot in same if robot.name == record.name), same[0])
    found.first_seen = min(found.first_seen, folder.started)
    for doubt in dict.fromkeys(robot_doubts(_distinct(found)[0], record, game) if warn else ()):
        log.warning("%s may be another robot in %s: %s.", found.name, folder.place, doubt)
    return found


def _twin(robot: _Robot, folder: Entries) -> bool:
    """Whether the folder has the same robot under that robot's own name."""
    game = game_named(folder.manifest.game)
    namesakes = [each for each in folder.robots if each.name == robot.name]
    return is_same_robot(_distinct(robot)[0], namesakes[0], game)


def _distinct(robot: _Robot) -> list[RobotRecord]:
    return [*{repr(each.fingerprints): each for each in robot.records.values()}.values()]


def _named(robots: Sequence[_Robot]) -> list[tuple[_Robot, str]]:
    """Robots that share a name each get the shortest ending that tells them apart."""
    by_stem = defaultdict(list)
    for robot in robots:
        by_stem[robot.game, _stem(robot.name)].append(robot)
    named = []
    for (_, stem), namesakes in by_stem.items():
        if len(namesakes) == 1:
            named.append((namesakes[0], namesakes[0].name))
            continue
        endings: list[Callable[[_Robot], str]] = [
            lambda robot: robot.commit,
            lambda robot: f"{robot.first_seen:%Y-%m-%d}",
            lambda robot: f"{robot.first_seen:%Y-%m-%dT%H:%M:%S}",
        ]
        rest = namesakes
        for ending in endings:
            times = Counter(map(ending, rest))
            told = [robot for robot in rest if ending(robot) and times[ending(robot)] == 1]
            named += [(robot, f"{stem}@{ending(robot)}") for robot in told]
            rest = [robot for robot in rest if not any(robot is each for each in told)]
        named += [(it, f"{stem}@{endings[-1](it)}.{number}") for number, it in enumerate(rest, 1)]
    return named


def _stem(name: str) -> str:
    """A name without its revision, which ends at a comma or a plus."""
    start, at, rest = name.partition("@")
    ends = [rest.index(sign) for sign in ",+" if sign in rest]
    return start + rest[min(ends) :] if at and ends else start or name
