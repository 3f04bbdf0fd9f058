"""What makes a robot the same robot: its fingerprint, and how two of them compare."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import structs

from trickwise.core.game import Game
from trickwise.robots.loading.bundle import CODE_SUFFIXES, digest_of
from trickwise.robots.loading.entrant import Entrant, Part
from trickwise.robots.loading.placeholder import without_placeholder
from trickwise.robots.loading.reads import stamp_of
from trickwise.tournament.engine.job import CHANGING, Reading
from trickwise.tournament.store.manifest import Fingerprint, RobotRecord, SupplierRecord

MISSING = "missing"
MAY_HAVE_CHANGED = "%s may not be as it was: %s. If so, use a new folder."


def record_of(entrant: Entrant, folder: Path, earlier: RobotRecord | None = None) -> RobotRecord:
    """An entrant's record. With `earlier`, it has today's digests of the files read then."""
    is_local = any(p.bundle or p.inputs or p.program or p.tables for p in entrant.parts)
    fingerprints = [_fingerprint(part) for part in entrant.parts]
    for at, old in enumerate(earlier.fingerprints[: len(fingerprints)] if earlier else ()):
        if bundle := entrant.parts[at].bundle:
            paths = {name: Path(bundle.root, name) for name in old.loaded}
            # A path outside the robot's folder may exist only on a cluster's nodes.
            here = {
                n: p for n, p in paths.items() if not Path(n).is_absolute() or p.parent.is_dir()
            }
            loaded = {
                name: (stamp_of(f"{path}/") or MISSING) if name.endswith("/") else _digest(path)
                for name, path in here.items()
            }
            fingerprints[at] = structs.replace(fingerprints[at], loaded=loaded)
    place = str(folder.absolute()) if is_local else None
    supplied = {
        method: SupplierRecord(name, part.revision)
        for method, (name, part) in entrant.supplied.items()
    }
    return RobotRecord(entrant.name, entrant.reference, place, fingerprints, supplied)


def as_stored(entrant: Entrant, record: RobotRecord, game: Game) -> Entrant:
    """The entrant in its record's shape: `bbs+passive` is a `bbs` to which nothing was supplied."""
    return without_placeholder(entrant, game) if len(record.fingerprints) == 1 else entrant


def _digest(path: Path) -> str:
    return digest_of(path) if path.is_file() and os.access(path, os.R_OK) else MISSING


def _fingerprint(part: Part) -> Fingerprint:
    bundle, watched = part.bundle, dict(part.watched)
    files = dict(sorted(bundle.digests.items())) if bundle else {}
    files |= {str(part.parameters[name]): file.digest for name, file in part.inputs.items()}
    files |= part.program.digests if part.program else {}
    if part.tables:
        for name, digest in part.tables.digests.items():
            files[str(Path(str(part.parameters["tables"]), name))] = digest
    if bundle:
        for path in bundle.likely_weights():
            if (name := os.path.relpath(path, bundle.root)) not in files:
                watched[name] = stamp_of(str(path)) or MISSING
    changes = bundle.changes.items() if bundle else ()
    return Fingerprint(
        part.class_name,
        dict(part.parameters),
        files,
        watched,
        module=part.module if bundle else "",
        revision=part.revision,
        changes={name: each.digest if each.is_steady else CHANGING for name, each in changes},
    )


def with_readings(record: RobotRecord, readings: Sequence[Reading]) -> RobotRecord:
    """A robot's record, with the files that a worker has seen each of its parts read."""
    fingerprints = []
    for part, reading in zip(record.fingerprints, readings, strict=True):
        known = part.loaded
        loaded = known | {
            name: digest if known.get(name, digest) == digest else CHANGING
            for name, digest in reading.loaded.items()
        }
        unseen = sorted({*part.unseen, *reading.unseen})
        fingerprints.append(structs.replace(part, loaded=loaded, unseen=unseen))
    return structs.replace(record, fingerprints=fingerprints)


def robot_changes(was: RobotRecord, now: RobotRecord, game: Game) -> Iterator[str]:
    """Each way in which `now` is certainly another robot."""
    pairs = list(zip(was.fingerprints, now.fingerprints, strict=False))
    if len(was.fingerprints) != len(now.fingerprints) or not all(_is_one_class(*p) for p in pairs):
        text = now.reference if now.reference != was.reference else "another class by that name"
        yield f"the robot {was.name} was {was.reference}, and is now {text}"
        return
    if was.supplied != now.supplied:
        yield _change_of_supplier(was, now, game.robots.placeholder)
    for old, new in pairs:
        if old.parameters != new.parameters:
            yield f"the robot {was.name} had parameters {old.parameters}, not {new.parameters}"
        if old.revision != new.revision:
            yield f"the robot {was.name} was revision {old.revision}, and is now {new.revision}"
        for name in _changed_files(old, new):
            yield f"the robot {was.name} has changed: {name} differs"
        for name in sorted(old.changes | new.changes):
            digests = old.changes.get(name), new.changes.get(name)
            if digests[0] != digests[1] and CHANGING not in digests:
                value = name.partition(":")[2]
                yield f"the robot {was.name} has changed: {value} differs in memory"


def _change_of_supplier(was: RobotRecord, now: RobotRecord, placeholder: str) -> str:
    method = min(
        each
        for each in was.supplied | now.supplied
        if was.supplied.get(each) != now.supplied.get(each)
    )
    before, after = (
        f"{each.robot}, revision {each.revision}" if each else placeholder
        for each in (was.supplied.get(method), now.supplied.get(method))
    )
    change = f"the robot {was.name} had its {method}() from {before}, and now from {after}"
    if was.supplied or len(was.fingerprints) > 1 or not now.supplied.keys() & {"bid", "play"}:
        return change
    halves = (
        [now.reference, placeholder] if "play" in now.supplied else [placeholder, now.reference]
    )
    alias = f"{was.name}=" if {*was.name}.isdisjoint("=,:") else ""
    return f"{change}. To carry on, enter it as {alias}{'+'.join(halves)}"


def robot_doubts(was: RobotRecord, now: RobotRecord) -> Iterator[str]:
    """Each reason why two records with no certain change may yet be of different robots."""
    for old, new in zip(was.fingerprints, now.fingerprints, strict=True):
        old_files, new_files = _all_files(old), _all_files(new)
        for name in sorted(old.watched | new.watched):
            is_new_parameter = name in old.parameters and name not in old.watched
            if old.watched.get(name) != new.watched.get(name) and not is_new_parameter:
                yield f"{old.parameters.get(name, name)} has changed, and it may read that"
        for name in sorted(old_files | new_files):
            if name.endswith("/"):
                if old_files.get(name) != new_files.get(name):
                    yield f"it looks for files in {name}, which now holds others"
            elif CHANGING in (old_files.get(name), new_files.get(name)):
                yield f"it reads {name}, which changed while it played"
            elif name not in old_files and (name in new.loaded or not _is_code(name)):
                yield f"{name} is new to it"
        for name, digest in sorted({*old.changes.items(), *new.changes.items()}):
            if digest == CHANGING:
                yield f"{name.partition(':')[2]} differs at each import, so cannot be compared"
        ways = {*old.unseen, *new.unseen}
        if not old.module and "command" in old.parameters:
            ways.add("starts other programs")
        for way in sorted(ways):
            yield f"it {way}, so not all that it reads can be seen"


def _is_one_class(old: Fingerprint, new: Fingerprint) -> bool:
    # Where no module is on record, the files tell two classes of one name apart.
    return old.class_name == new.class_name and (
        old.module == new.module or not (old.module and new.module)
    )


def _changed_files(old: Fingerprint, new: Fingerprint) -> list[str]:
    old_files, new_files = _all_files(old), _all_files(new)
    changed = [
        name
        for name, digest in old_files.items()
        if new_files.get(name, None if name in old.files else digest) != digest
        and CHANGING not in (digest, new_files.get(name))
        and not name.endswith("/")
    ]
    # A new module within a package may be another robot. Outside it, the robot must import it.
    packages = {name.partition("/")[0] for name in old.files if "/" in name}
    added = [name for name in new.files if name not in old_files]
    changed += [name for name in added if name.endswith(".bids")]
    if old.unseen:  # It may have used the added modules all along.
        return changed
    return changed + [n for n in added if _is_code(n) and n.partition("/")[0] not in packages]


def _all_files(part: Fingerprint) -> dict[str, str]:
    return part.files | part.loaded


def _is_code(name: str) -> bool:
    return name.endswith(CODE_SUFFIXES)
