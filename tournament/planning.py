"""The manifest for a spec: new, or an earlier one carried on."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from trickwise.core.errors import UsageError
from trickwise.core.version import VERSION
from trickwise.robots.entrant import Entrant
from trickwise.robots.resolve import as_reference
from trickwise.tournament.admission import record_of
from trickwise.tournament.dealing import Dealing
from trickwise.tournament.manifest import Manifest, Pairing, RobotRecord
from trickwise.tournament.shard import DEFAULT_MEMORY, DEFAULT_MOVE_TIME
from trickwise.tournament.spec import Spec

DEFAULT_BOARDS = 1000


class Entry(NamedTuple):
    """A spec, with its robots and deals found and checked."""

    spec: Spec
    entrants: Sequence[Entrant]
    dealing: Dealing

    @property
    def boards(self) -> int | None:
        return self.spec.boards or self.dealing.count or None


def plan(entry: Entry, earlier: Manifest | None) -> Manifest:
    spec, entrants, dealing = entry
    robots = [record_of(entrant, spec.folder) for entrant in entrants]
    manifest = earlier or Manifest(
        trickwise=VERSION,
        game=spec.game,
        rules=spec.checked_rules().as_dict(),
        seed=spec.seed or secrets.token_hex(16),
        boards=entry.boards or DEFAULT_BOARDS,
        move_time=float(spec.move_time or DEFAULT_MOVE_TIME),
        memory=spec.memory or DEFAULT_MEMORY,
        isolate=bool(spec.isolate),
        aides=[record_of(aide, spec.folder) for aide in dealing.aides.values()],
        robots=[],
        pairings=[],
    )
    boards = max(manifest.boards, entry.boards or 0)
    known = {robot.name for robot in manifest.robots}
    pairs = [(pairing.robot, pairing.opponent) for pairing in manifest.pairings]
    names = [robot.name for robot in robots]
    pairs += [pair for pair in combinations(names, 2) if not known.issuperset(pair)]
    return structs.replace(
        manifest,
        boards=boards,
        deals=dealing.digest(boards),
        robots=manifest.robots + [robot for robot in robots if robot.name not in known],
        pairings=[Pairing(robot, opponent, 1, boards) for robot, opponent in pairs],
    )


def with_earlier_names(spec: Spec, entrants: Sequence[Entrant], earlier: Manifest) -> list[Entrant]:
    """Names given by default depend on the order of entry, which may have changed."""
    unclaimed = list(earlier.robots)
    names: dict[int, str] = {}
    for at, (robot, entrant) in enumerate(zip(spec.robots, entrants, strict=True)):
        same = [record for record in unclaimed if record.reference == entrant.reference]
        if same and not as_reference(robot).alias:
            names[at] = same[0].name
            unclaimed.remove(same[0])
    renamed = [
        names.get(at) or (entrant.reference if entrant.name in names.values() else entrant.name)
        for at, entrant in enumerate(entrants)
    ]
    if len(set(renamed)) < len(renamed):
        return list(entrants)
    return [replace(entrant, name=name) for entrant, name in zip(entrants, renamed, strict=True)]


def check_resumable(entry: Entry, earlier: Manifest, out: Path) -> None:
    if earlier.imported:
        raise UsageError(f"{out} holds imported records, so choose a new folder")
    if found := list(differences(entry, earlier)):
        listed = "".join(f"\n  {difference}" for difference in found[:10])
        raise UsageError(f"{out} holds another tournament, so choose a new folder:{listed}")


def differences(entry: Entry, earlier: Manifest) -> Iterator[str]:
    spec, entrants, dealing = entry
    for key in ("game", "seed", "move_time", "memory", "isolate"):
        was, now = getattr(earlier, key), getattr(spec, key)
        if now is not None and now != was:
            yield f"{key} was {was!r}, and is now {now!r}"
    if spec.game != earlier.game:
        return
    earlier_rules = earlier.conditions.rules.as_dict()
    for name, value in spec.checked_rules().as_dict().items():
        if value != earlier_rules[name]:
            yield f"the rule {name} was {earlier_rules[name]!r}, and is now {value!r}"
    if dealing.digest(earlier.boards) != earlier.deals:
        yield "the deals were others" if earlier.deals else "the deals came from the seed"
    for role in ("filter", "assigner"):
        before = next((aide for aide in earlier.aides if aide.name == role), None)
        if before and role in dealing.aides:
            changes = robot_changes(before, record_of(dealing.aides[role], spec.folder))
            yield from (change.replace("robot ", "", 1) for change in changes)
        elif before or role in dealing.aides:
            yield f"the {role} was {before.reference}" if before else f"there was no {role}"
    entered = {entrant.name: entrant for entrant in entrants}
    for robot in earlier.robots:
        if robot.name in entered:
            yield from robot_changes(robot, record_of(entered[robot.name], spec.folder))
        else:
            yield f"the robot {robot.name} played there, and is not among {', '.join(entered)}"


def robot_changes(was: RobotRecord, now: RobotRecord) -> Iterator[str]:
    if [part.class_name for part in was.fingerprints] != [p.class_name for p in now.fingerprints]:
        yield f"the robot {was.name} was {was.reference}, and is now {now.reference}"
        return
    for old, new in zip(was.fingerprints, now.fingerprints, strict=True):
        if old.parameters != new.parameters:
            yield f"the robot {was.name} had parameters {old.parameters}, not {new.parameters}"
        # A new file alone is no change: it may be another robot in the same package.
        for name, digest in old.files.items():
            if new.files.get(name) != digest:
                yield f"the robot {was.name} has changed: {name} differs"
