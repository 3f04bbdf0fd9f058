"""Opens results folders, checks that they can be combined, and names their robots."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from trickwise.analysis.database.names import Entries, names_across
from trickwise.core.errors import UsageError
from trickwise.core.game import game_named
from trickwise.core.log import log
from trickwise.core.text.words import counted
from trickwise.tournament.engine.job import CHANGING
from trickwise.tournament.store.fingerprints import robot_changes
from trickwise.tournament.store.inventory import Inventory, take_inventory
from trickwise.tournament.store.manifest import (
    NAME,
    Manifest,
    RobotRecord,
    is_results_folder,
    read_manifest,
)

MAX_FOLDERS = 200
DEPTH = 3
"""How far down results are looked for in a folder of folders."""
LADDER = "ladder.sqlite"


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


def comparable_groups(folders: Sequence[Path]) -> list[list[Path]]:
    """Played folders, in groups that have one game, one set of rules and one filter."""
    groups: list[tuple[Manifest, list[Path]]] = []
    for folder in folders:
        new = read_manifest(folder)
        for old, group in groups:
            terms = [(each.game, each.rules, each.has_assigner) for each in (old, new)]
            is_played = not (old.imported or new.imported)
            if is_played and terms[0] == terms[1] and _have_one_filter(old, new):
                group.append(folder)
                break
        else:
            groups.append((new, [folder]))
    return [group for _, group in groups]


def folders_under(top: Path, depth: int = DEPTH) -> list[Path]:
    """A results folder itself, or else those within a folder. A ladder's is left out."""
    if is_results_folder(top):
        return [top]
    inside = [] if (top / LADDER).exists() or not depth else sorted(top.glob("[!.]*/"))
    found = [each for folder in inside for each in folders_under(folder, depth - 1)]
    if not found and depth == DEPTH:
        read_manifest(top)  # This says what is wrong with it.
    return found


def entries_of(folder: Path, manifest: Manifest, robots: Sequence[RobotRecord]) -> Entries:
    # Earlier releases did not record the time.
    written = datetime.fromtimestamp((folder / NAME).stat().st_mtime, UTC)
    started = datetime.fromisoformat(manifest.started) if manifest.started else written
    return Entries(str(folder), manifest, robots, started.astimezone())


def _name_robots(sources: Sequence[ResultsFolder]) -> None:
    entries = [entries_of(each.folder, each.manifest, each.robots) for each in sources]
    for source, names in zip(sources, names_across(entries), strict=True):
        source.names = names
