"""Makes the manifest for a spec, and checks that a resumed run is the same tournament."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast

from msgspec import structs

from trickwise.core.errors import UsageError
from trickwise.core.game import game_named
from trickwise.core.log import log
from trickwise.core.python_games.name import GameName
from trickwise.core.version import VERSION
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.resolve import as_reference
from trickwise.robots.loading.revisions import have_same_tree, work_tree_state
from trickwise.tournament.config.checked_spec import CheckedSpec
from trickwise.tournament.config.spec import Spec
from trickwise.tournament.engine.job import DEFAULT_MEMORY, DEFAULT_MOVE_TIME
from trickwise.tournament.schedule.pairing import opening_pairs, stages_of, total_boards
from trickwise.tournament.store import fingerprints
from trickwise.tournament.store.fingerprints import record_of
from trickwise.tournament.store.manifest import Manifest, Pairing, RobotRecord, Schedule


def plan(checked: CheckedSpec, earlier: Manifest | None, bound: set[str]) -> Manifest:
    """The manifest to play by. `bound` names the robots with stored boards, which cannot change."""
    spec, entrants, deals = checked
    manifest = earlier or Manifest(
        trickwise=VERSION,
        game=spec.game,
        rules=spec.checked_rules().as_dict(),
        seed=spec.seed or deals.seed or secrets.token_hex(16),
        boards=checked.boards,
        move_time=float(spec.move_time or DEFAULT_MOVE_TIME),
        memory=spec.memory or DEFAULT_MEMORY,
        isolate=bool(spec.isolate),
        sandbox=bool(spec.sandbox),
        deal_functions=[
            record_of(each, spec.folder_of(role)) for role, each in deals.functions.items()
        ],
        schedule=spec.schedule,
        sprt=spec.test,
        robots=[],
        pairings=[],
        has_distinct_deals=bool(deals.count),
        started=datetime.now(UTC).isoformat(timespec="milliseconds"),
    )
    if not bound:
        manifest = structs.replace(manifest, robots=[], pairings=[])
    schedule = _schedule_for(checked, manifest)
    boards = max(manifest.boards, checked.asked_boards or 0)
    entered = {each.name: record_of(each, spec.folder) for each in entrants}
    robots = {each.name: each for each in manifest.robots}
    robots |= {
        each.name: structs.replace(entered[each.name], **_in_git(each, manifest))
        for each in entrants
        if each.name not in bound
    }
    pairings = manifest.pairings
    if not (schedule.is_staged and pairings):
        pairs = {frozenset(each.names): each for each in pairings}
        for pair in opening_pairs(schedule, list(entered)):
            pairs.setdefault(frozenset(pair), Pairing(*pair, 1, boards, stages_of(schedule)[0]))
        pairings = [structs.replace(each, last=boards) for each in pairs.values()]
    return structs.replace(
        manifest,
        boards=boards,
        schedule=schedule,
        deals=deals.digest(total_boards(schedule, boards)),
        robots=list(robots.values()),
        pairings=[
            each if bound.issuperset(each.names) else structs.replace(each, is_apart=False)
            for each in pairings
        ],
        set_aside={each.name: each.load_error for each in entrants if each.load_error},
        audits={name: each for name, each in manifest.audits.items() if name in bound},
        dropped=[name for name in robots if name not in entered],
        label=manifest.label if spec.label is None else spec.label,
        have_same_files=_have_same_files(spec, entrants)
        and (manifest.have_same_files or not bound),
        # The game's file may have moved.
        definition=manifest.definition and cast(GameName, spec.game).definition(manifest.rules),
    )


def _in_git(entrant: Entrant, manifest: Manifest) -> dict[str, Any]:
    """A record's `commit` and `is_clean`."""
    parts = [part for part in entrant.parts if part.code or part.program or part.tables]
    if not parts or manifest.sandbox:  # A stranger's repository can make git run commands.
        return {}
    if pinned := _revisions_of(entrant):
        return {"commit": pinned[0], "is_clean": len({*pinned}) == 1 and len(pinned) >= len(parts)}
    files = [Path(each.path_of(name)) for each in entrant.snapshots for name in each.used]
    files += [
        Path(part.tables, name) for part in parts if part.tables for name in part.tables.digests
    ]
    if not (found := files and work_tree_state(files)):
        return {}
    return {"commit": found[0], "is_clean": found[1] and not any(part.pickled for part in parts)}


def _have_same_files(spec: Spec, entrants: Sequence[Entrant]) -> bool:
    files = [[snapshot.digests for snapshot in each.snapshots] for each in entrants[:2]]
    if not (spec.is_paired or len(entrants) == 2) or files[0] != files[1]:
        return False
    # A robot can work out the name of any file of its repository, and may seldom read it.
    trees = {it.origin.original for each in entrants[:2] for it in each.snapshots if it.origin}
    commits = [next(iter(_revisions_of(each)), None) for each in entrants[:2]]
    if spec.sandbox:
        return not trees
    return all(have_same_tree(Path(tree), *commits) for tree in trees)


def _revisions_of(entrant: Entrant) -> list[str]:
    return [each.revision for each in as_reference(entrant.reference).mentions if each.revision]


def _schedule_for(checked: CheckedSpec, earlier: Manifest) -> Schedule:
    """The spec's schedule, keeping the earlier rounds and qualifiers if a robot was dropped."""
    spec, was, now = checked.spec, earlier.schedule, checked.spec.schedule
    is_default = was.name == now.name and not (spec.rounds or spec.qualifiers)
    if is_default and len(checked.entrants) < len(earlier.robots):
        return structs.replace(now, rounds=was.rounds, qualifiers=was.qualifiers)
    return now


def as_entered_before(spec: Spec, entrants: Sequence[Entrant], earlier: Manifest) -> list[Entrant]:
    """The entrants with the names and in the shapes that a folder knows them by."""
    game, records = game_named(spec.game), {each.name: each for each in earlier.robots}
    return [
        fingerprints.as_stored(each, records[each.name], game) if each.name in records else each
        for each in _with_earlier_names(spec, entrants, earlier)
    ]


def _with_earlier_names(
    spec: Spec, entrants: Sequence[Entrant], earlier: Manifest
) -> list[Entrant]:
    """The entrants under their stored names, since default names depend on the order of entry."""
    unclaimed, entered = list(earlier.robots), {each.name for each in entrants}
    names: dict[int, str] = {}
    for at, (robot, entrant) in enumerate(zip(spec.robots, entrants, strict=True)):
        absent = [each for each in unclaimed if each.name not in entered]
        same = [record for record in unclaimed if record.reference == entrant.reference]
        same = same or [each for each in absent if entrant.reference in _as_joins(each, spec.game)]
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


def _as_joins(record: RobotRecord, game: str) -> tuple[str, ...]:
    """The joins with the placeholder that may stand for a robot to which nothing was supplied."""
    alone, placeholder = record.reference, game_named(game).robots.placeholder
    return () if record.supplied else (f"{alone}+{placeholder}", f"{placeholder}+{alone}")


def check_resumable(checked: CheckedSpec, earlier: Manifest, bound: set[str], out: Path) -> None:
    if found := list(differences(checked, earlier, bound)):
        listed = "".join(f"\n  {difference}" for difference in found[:10])
        raise UsageError(f"{out} holds another tournament, so choose a new folder:{listed}")
    for was, now in _stored_and_current(checked, earlier, bound):
        for doubt in dict.fromkeys(fingerprints.robot_doubts(was, now, game_named(earlier.game))):
            log.warning(fingerprints.MAY_HAVE_CHANGED, was.name, doubt)


def _stored_and_current(
    checked: CheckedSpec, earlier: Manifest, bound: set[str]
) -> Iterator[tuple[RobotRecord, RobotRecord]]:
    """The records of each robot that has stored boards, then of the filter and the assigner."""
    robots = {each.name: each for each in checked.entrants if not each.load_error}
    pairs = [(was, robots.get(was.name)) for was in earlier.robots if was.name in bound]
    pairs += [(was, checked.deals.functions.get(was.name)) for was in earlier.deal_functions]
    return ((was, record_of(now, checked.spec.folder, was)) for was, now in pairs if now)


def differences(checked: CheckedSpec, earlier: Manifest, bound: set[str]) -> Iterator[str]:
    spec, entrants, deals = checked
    for key in ("game", "seed", "move_time", "memory", "isolate", "sandbox"):
        stored, asked = getattr(earlier, key), getattr(spec, key)
        if key == "game" and asked != stored and str(asked) == str(stored):
            yield f"the game {asked} has changed: its files are not the ones that played there"
        elif asked is not None and asked != stored:
            yield f"{key} was {stored!r}, and is now {asked!r}"
    if spec.game != earlier.game:
        return
    earlier_rules = earlier.settings.rules.as_dict()
    for name, value in spec.checked_rules().as_dict().items():
        if value != earlier_rules[name]:
            yield f"the rule {name} was {earlier_rules[name]!r}, and is now {value!r}"
    if deals.digest(total_boards(earlier.schedule, earlier.boards)) != earlier.deals:
        yield "the deals were others" if earlier.deals else "the deals came from the seed"
    for role in ("filter", "assigner"):
        before = next((each for each in earlier.deal_functions if each.name == role), None)
        if bool(before) != (role in deals.functions):
            yield f"the {role} was {before.reference}" if before else f"there was no {role}"
    yield from _schedule_changes(checked, earlier, bound)
    entered = [entrant.name for entrant in entrants]
    for name in sorted(bound - earlier.absent - {*entered}):
        yield f"the robot {name} played there, and is not among {', '.join(entered)}"
    if spec.checked_rules().as_dict() != earlier_rules:
        return  # Other rules may have other methods supplied, which is no change in the robots.
    for was, now in _stored_and_current(checked, earlier, bound):
        for change in fingerprints.robot_changes(was, now, game_named(spec.game)):
            yield change.replace("robot ", "", 1) if was in earlier.deal_functions else change


def _schedule_changes(checked: CheckedSpec, earlier: Manifest, bound: set[str]) -> Iterator[str]:
    was, now = earlier.schedule, _schedule_for(checked, earlier)
    for key in ("name", "rounds", "qualifiers", "knockout_boards"):
        before, after = getattr(was, key), getattr(now, key)
        if before != after and not (key == "rounds" and before < after):  # A Swiss may add rounds.
            yield f"{key.replace('name', 'format')} was {before!r}, and is now {after!r}"
    if checked.spec.test != earlier.sprt:
        test = earlier.sprt and structs.asdict(earlier.sprt)
        yield f"the sequential test was {test}" if test else "there was no sequential test"
    if not bound:
        return
    is_on_trial = was.name == "gauntlet" or earlier.sprt
    if is_on_trial and checked.entrants[0].name != earlier.robots[0].name:
        yield f"the robot on trial was {earlier.robots[0].name}, so it must come first"
    names = [each.name for each in earlier.robots]
    if was.is_paired and [each.name for each in checked.entrants] != names:
        yield "it compares {} with {} against {}".format(*names)
    if was.is_staged:
        if (checked.asked_boards or earlier.boards) != earlier.boards:
            yield f"a {was.name} under way keeps its {earlier.boards} boards a match"
        for name in {each.name for each in checked.entrants} - {r.name for r in earlier.robots}:
            yield f"the robot {name} cannot join a {was.name} under way"
