"""Opens results folders, checks that they can be combined, and names their robots."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count
from pathlib import Path

import pyarrow as pa

from trickwise.core.errors import UsageError
from trickwise.core.game import game_named
from trickwise.core.log import log
from trickwise.core.text.words import counted
from trickwise.tournament.engine.job import CHANGING
from trickwise.tournament.store.fingerprints import robot_changes, robot_doubts
from trickwise.tournament.store.inventory import Inventory, take_inventory
from trickwise.tournament.store.manifest import Manifest, RobotRecord

MAX_FOLDERS = 200


@dataclass
class ResultsFolder:
    folder: Path
    inventory: Inventory
    names: dict[str, str] = field(default_factory=dict)
    """What each of the folder's robots is called in the views."""
    is_ladder: bool = False
    """Whether it belongs to a ladder, which never finishes and keeps its seed secret."""

    @property
    def manifest(self) -> Manifest:
        return self.inventory.manifest

    @cached_property
    def robots(self) -> list[RobotRecord]:
        """The robots, without those that were set aside or dropped before they had any board."""
        pairings = self.manifest.pairings
        held = {shard.pairing for file in self.inventory.sound for shard in file.shards}
        played = {name for at in held for name in pairings[at].names}
        left_out = self.manifest.absent - played
        return [robot for robot in self.manifest.robots if robot.name not in left_out]

    @cached_property
    def schemas(self) -> dict[str, pa.Schema]:
        """Each file's schema, which carries its metadata, by file name."""
        files = self.inventory.sound.items()
        return {file.path.name: pa.ipc.open_file(handle).schema for file, handle in files}


def open_folders(folders: Sequence[Path]) -> list[ResultsFolder]:
    if len(folders) > MAX_FOLDERS:
        raise UsageError(f"up to {MAX_FOLDERS} folders can be combined")
    sources = [_open(folder) for folder in folders]
    if len(sources) > 1:
        for source in sources:
            _check_comparable(sources[0], source)
    _name_robots(sources)
    return sources


def _open(folder: Path) -> ResultsFolder:
    inventory = take_inventory(folder)
    is_imported = inventory.manifest.imported
    remedy = "import again" if is_imported else "run again to replay it"
    for path in inventory.damaged:
        log.warning("%s fails its checksum and is left out: %s.", path, remedy)
    missing = sum(shard.boards for shard in inventory.missing)
    if missing and is_imported:
        log.warning("%s has lost %s.", folder, counted(missing, "record"))
    elif missing:
        log.warning("%s is unfinished, with %s to play.", folder, counted(missing, "board"))
    if inventory.manifest.skipping:
        log.info("Ties were skipped here, so figures of tricks and scores leave those boards out.")
    if names := inventory.manifest.set_aside:
        log.warning("Set aside in %s, for failing: %s.", folder, ", ".join(names))
    for robot in inventory.manifest.robots:
        loaded = [each for part in robot.fingerprints for each in part.loaded.items()]
        if files := ", ".join(name for name, digest in loaded if digest == CHANGING):
            log.warning(
                "%s may hold several versions of %s: %s changed.", folder, robot.name, files
            )
    return ResultsFolder(folder, inventory)


def _check_comparable(first: ResultsFolder, other: ResultsFolder) -> None:
    def measure(manifest: Manifest) -> tuple[object, ...]:
        game, rules = game_named(manifest.game), manifest.settings.rules
        return game.unit(rules), game.pack(rules), game.seatings(rules)

    one, two = first.manifest, other.manifest
    if two.imported:
        raise UsageError(f"{other.folder} was imported: to combine files, import them together")
    if one.game != two.game:
        held = "another version of it" if str(one.game) == str(two.game) else two.game
        raise UsageError(f"{first.folder} holds {one.game}, and {other.folder} {held}")
    if not _have_one_filter(one, two):
        raise UsageError(
            f"{first.folder} and {other.folder} did not filter their deals alike, "
            "so their margins are over different kinds of deal and cannot be combined"
        )
    differences = [name for name in one.rules if one.rules[name] != two.rules.get(name)]
    if one.has_assigner != two.has_assigner:
        differences.append("assigner")
    if rules := ", ".join(differences):
        problem = f"{first.folder} and {other.folder} differ in their rules ({rules})"
        if measure(one) != measure(two):
            raise UsageError(f"{problem}, and cannot be combined")
        log.warning("%s.", problem)


def _have_one_filter(one: Manifest, two: Manifest) -> bool:
    """Whether both have the same filter, or neither has any."""
    filters = [it for each in (one, two) for it in each.deal_functions if it.name == "filter"]
    if len(filters) < 2:
        return not filters
    return not any(robot_changes(filters[0], filters[1], game_named(one.game)))


def _name_robots(sources: Sequence[ResultsFolder]) -> None:
    """Name the robots in the views. A later version of a name gets a number, as in `mine@2`."""
    known: dict[str, list[RobotRecord]] = {}
    game = game_named(sources[0].manifest.game)
    for source in sources:
        for robot in source.robots:
            taken = {each.name for each in source.manifest.robots} - {robot.name}
            name = next(
                name
                for name in chain([robot.name], (f"{robot.name}@{n}" for n in count(2)))
                if name not in taken
                and not any(any(robot_changes(was, robot, game)) for was in known.get(name, ()))
            )
            if name != robot.name and name not in known:
                log.warning(
                    "%s is another robot in %s: there it is %s.", robot.name, source.folder, name
                )
            if name in known:
                for doubt in dict.fromkeys(robot_doubts(known[name][0], robot, game)):
                    log.warning("%s may be another robot in %s: %s.", name, source.folder, doubt)
            if robot not in known.setdefault(name, []):
                known[name].append(robot)
            source.names[robot.name] = name
