"""The manifest for a spec: new, or an earlier one carried on."""

import logging
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from trickwise.core.errors import UsageError
from trickwise.core.version import VERSION
from trickwise.robots.entrant import Entrant
from trickwise.robots.resolve import as_reference
from trickwise.tournament.admission import record_of
from trickwise.tournament.entry import Entry
from trickwise.tournament.formats import opening_pairs, stages_of, total_boards
from trickwise.tournament.manifest import Manifest, Pairing, RobotRecord
from trickwise.tournament.shard import DEFAULT_MEMORY, DEFAULT_MOVE_TIME
from trickwise.tournament.spec import Spec

log = logging.getLogger("trickwise")


def plan(entry: Entry, earlier: Manifest | None) -> Manifest:
    spec, entrants, dealing = entry
    robots = [record_of(entrant, spec.folder) for entrant in entrants]
    manifest = earlier or Manifest(
        trickwise=VERSION,
        game=spec.game,
        rules=spec.checked_rules().as_dict(),
        seed=spec.seed or secrets.token_hex(16),
        boards=entry.boards,
        move_time=float(spec.move_time or DEFAULT_MOVE_TIME),
        memory=spec.memory or DEFAULT_MEMORY,
        isolate=bool(spec.isolate),
        aides=[record_of(aide, spec.folder) for aide in dealing.aides.values()],
        schedule=spec.schedule,
        sprt=spec.test,
        robots=[],
        pairings=[],
    )
    form, boards = spec.schedule, max(manifest.boards, entry.asked_boards or 0)
    known = {robot.name for robot in manifest.robots}
    pairings = manifest.pairings
    if not (form.is_staged and pairings):
        pairs = [(pairing.robot, pairing.opponent) for pairing in pairings]
        opening = opening_pairs(form, [robot.name for robot in robots])
        pairs += [pair for pair in opening if not known.issuperset(pair)]
        pairings = [Pairing(*pair, 1, boards, stages_of(form)[0]) for pair in pairs]
    return structs.replace(
        manifest,
        boards=boards,
        schedule=form,
        deals=dealing.digest(total_boards(form, boards)),
        robots=manifest.robots + [robot for robot in robots if robot.name not in known],
        pairings=pairings,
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
    if earlier.trickwise != VERSION:
        log.warning(
            "%s was begun by Trickwise %s, whose robots may differ.", out, earlier.trickwise
        )
    entered = {entrant.name: entrant for entrant in entry.entrants}
    for robot in earlier.robots:
        for old, part in zip(robot.fingerprints, entered[robot.name].parts, strict=True):
            for name in (
                name for name in old.watched if old.watched[name] != part.watched.get(name)
            ):
                path = old.parameters[name]
                log.warning("%s has changed. If %s reads it, use a new folder.", path, robot.name)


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
    if dealing.digest(total_boards(earlier.schedule, earlier.boards)) != earlier.deals:
        yield "the deals were others" if earlier.deals else "the deals came from the seed"
    for role in ("filter", "assigner"):
        before = next((aide for aide in earlier.aides if aide.name == role), None)
        if before and role in dealing.aides:
            changes = robot_changes(before, record_of(dealing.aides[role], spec.folder))
            yield from (change.replace("robot ", "", 1) for change in changes)
        elif before or role in dealing.aides:
            yield f"the {role} was {before.reference}" if before else f"there was no {role}"
    yield from _format_changes(entry, earlier)
    entered = {entrant.name: entrant for entrant in entrants}
    for robot in earlier.robots:
        if robot.name in entered:
            yield from robot_changes(robot, record_of(entered[robot.name], spec.folder))
        else:
            yield f"the robot {robot.name} played there, and is not among {', '.join(entered)}"


def _format_changes(entry: Entry, earlier: Manifest) -> Iterator[str]:
    was, now = earlier.schedule, entry.spec.schedule
    for key in ("name", "rounds", "qualifiers", "knockout_boards"):
        before, after = getattr(was, key), getattr(now, key)
        if before != after and not (key == "rounds" and before < after):  # A Swiss may go on.
            yield f"{key.replace('name', 'format')} was {before!r}, and is now {after!r}"
    if entry.spec.test != earlier.sprt:
        test = earlier.sprt and structs.asdict(earlier.sprt)
        yield f"the sequential test was {test}" if test else "there was no sequential test"
    is_on_trial = was.name == "gauntlet" or earlier.sprt
    if is_on_trial and entry.entrants[0].name != earlier.robots[0].name:
        yield f"the robot on trial was {earlier.robots[0].name}, so it must come first"
    if was.is_staged:
        if (entry.asked_boards or earlier.boards) != earlier.boards:
            yield f"a {was.name} under way keeps its {earlier.boards} boards a match"
        for name in {each.name for each in entry.entrants} - {r.name for r in earlier.robots}:
            yield f"the robot {name} cannot join a {was.name} under way"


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
