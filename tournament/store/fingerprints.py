"""What makes a robot the same robot: its fingerprint, and how two of them compare."""

import os
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import chain, groupby
from pathlib import Path

from msgspec import structs

from trickwise.core.game import Game, game_named
from trickwise.robots.loading.entrant import Entrant, Part
from trickwise.robots.loading.named_files import PYTHON, WEIGHTS
from trickwise.robots.loading.placeholder import sole_half, without_placeholder
from trickwise.robots.loading.reads import stamp_of
from trickwise.robots.loading.snapshot import Snapshot, current_digest, is_fixed
from trickwise.tournament.engine.job import CHANGING, WRITTEN, Reading, joined
from trickwise.tournament.store.manifest import Fingerprint, Manifest, RobotRecord, SupplierRecord

MISSING = "missing"
MAY_HAVE_CHANGED = "%s may not be as it was: %s. If so, use a new folder."
WHOLE = "it"
"""The key in `changes` of a class or function that was sent whole."""


def record_of(entrant: Entrant, folder: Path, earlier: RobotRecord | None = None) -> RobotRecord:
    """An entrant's record. With `earlier`, it has today's digests of the files known then."""
    fingerprints = [_fingerprint(part) for part in entrant.parts]
    for at, old in enumerate(earlier.fingerprints[: len(fingerprints)] if earlier else ()):
        if snapshot := entrant.parts[at].snapshot:
            names = (old.files.keys() - fingerprints[at].files.keys()) | old.loaded.keys()
            loaded = dict(_digests_today(snapshot, sorted(names)))
            fingerprints[at] = structs.replace(fingerprints[at], loaded=loaded)
    is_local = any(part.snapshot or part.tables for part in entrant.parts)
    place = str(folder.absolute()) if is_local else None
    supplied = {
        method: SupplierRecord(name, part.revision)
        for method, (name, part) in entrant.supplied.items()
    }
    return RobotRecord(entrant.name, entrant.reference, place, fingerprints, supplied)


def as_stored(entrant: Entrant, record: RobotRecord, game: Game) -> Entrant:
    """The entrant in its record's shape: `bbs+passive` is a `bbs` to which nothing was supplied."""
    return without_placeholder(entrant, game) if len(record.fingerprints) == 1 else entrant


def _digests_today(snapshot: Snapshot, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    for name in names:
        path = snapshot.path_of(name)
        # A path outside the robot's folder may exist only on a cluster's nodes.
        if not Path(name).is_absolute() or Path(path).parent.is_dir():
            digest = stamp_of(f"{path}/") if name.endswith("/") else current_digest(path)
            yield name, digest or MISSING


def _fingerprint(part: Part) -> Fingerprint:
    files, watched = dict[str, str](), dict(part.watched)
    if snapshot := part.snapshot:
        files = snapshot.used | dict(snapshot.elsewhere)
        for parameter, name in part.inputs.items():
            files.pop(name, None)
            files[str(part.parameters[parameter])] = snapshot.digests[name]
        watched |= _read_unseen(snapshot, is_program=bool(part.command))
    if part.tables:
        for name, digest in part.tables.digests.items():
            files[str(Path(str(part.parameters["tables"]), name))] = digest
    return Fingerprint(
        part.class_name,
        dict(part.parameters),
        files,
        watched,
        module=part.module if part.code else "",
        revision=part.revision,
        methods=sorted(part.methods),
        changes={WHOLE: part.pickled.digest} if part.pickled else {},
    )


def _read_unseen(snapshot: Snapshot, *, is_program: bool) -> Iterator[tuple[str, str]]:
    """A digest for each spare file or folder that the robot could read without being seen to."""
    spare = snapshot.spare & snapshot.digests.keys()
    names = sorted(name for name in spare if is_program or name.endswith(WEIGHTS))
    for place, within in groupby(names, lambda name: os.path.split(name)[0] or name):
        listing = [(name, snapshot.digests[name]) for name in within]
        yield f"./{place}", sha256(repr(listing).encode()).hexdigest()


def with_readings(record: RobotRecord, readings: Sequence[Reading]) -> RobotRecord:
    """A robot's record, with the files that each of its parts has been seen to read."""
    fingerprints = []
    for part, reading in zip(record.fingerprints, readings, strict=True):
        new = {name: joined(part.loaded.get(name), digest) for name, digest in reading.items()}
        loaded = part.loaded | new
        fingerprints.append(structs.replace(part, loaded=loaded))
    return structs.replace(record, fingerprints=fingerprints)


def with_outputs(record: RobotRecord, entrant: Entrant) -> RobotRecord:
    """A robot's record without the digests of data that has changed in play, as a log does."""
    fingerprints = []
    for old, part in zip(record.fingerprints, entrant.parts, strict=False):
        outputs = old.files.keys() & (part.snapshot.outputs() if part.snapshot else ())
        files = old.files | dict.fromkeys(outputs, CHANGING)
        fingerprints.append(structs.replace(old, files=files))
    return structs.replace(record, fingerprints=fingerprints)


def robot_changes(was: RobotRecord, now: RobotRecord, game: Game) -> Iterator[str]:
    """Each way in which `now` is certainly another robot."""
    was, now = _in_shape_of(was, now, game), _in_shape_of(now, was, game)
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
        # An earlier release kept a digest for each changed value, which cannot be compared.
        is_comparable = (WHOLE in old.changes) == (WHOLE in new.changes)
        steady = [{*each.changes.values()} - {CHANGING} for each in (old, new)]
        if steady[0] != steady[1] and (is_comparable or not all(steady)):
            yield f"the robot {was.name} has changed: it differs in memory"


def is_same_robot(was: RobotRecord, now: RobotRecord, game: Game) -> bool:
    """Whether two records are of one robot, whatever it and its file were called."""
    if not all(_is_known(each, game) for each in (was, now)) and was.name != now.name:
        return False
    if any(robot_changes(was, now, game)) and _content(was) != _content(now):
        return False
    return was.name == now.name or not any(robot_doubts(was, now, game))


def _is_known(record: RobotRecord, game: Game) -> bool:
    """Whether a record tells which robot it was. It does not for one that only connects."""
    parts, built_in = record.fingerprints, game.robots.revisions
    return bool(parts) and all(it.files or it.changes or it.class_name in built_in for it in parts)


def _content(record: RobotRecord) -> object:
    """All that a record says of a robot, but for the name of the file with its class."""

    def files(part: Fingerprint) -> dict[str, str]:
        own = f"{part.module}.py"
        named = {"" if name == own else name: each for name, each in _all_files(part).items()}
        return {"": part.module} | named  # Within a package, the module says which class it is.

    parts = record.fingerprints
    return record.supplied, [
        (part.class_name, part.parameters, part.revision, part.changes, files(part))
        for part in parts
    ]


def are_identical(manifest: Manifest) -> bool:
    """Whether a match's two robots are beyond doubt the same."""
    return manifest.have_same_files and seem_identical(manifest)


def seem_identical(manifest: Manifest) -> bool:
    """Whether the first two robots are the same in all that they are known to use."""
    game, (one, other) = game_named(manifest.game), manifest.robots[:2]
    if not (_is_known(one, game) and _is_known(other, game)):
        return False
    changes = chain(robot_changes(one, other, game), robot_changes(other, one, game))
    return not any(changes) and not any(robot_doubts(one, other, game))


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


def robot_doubts(was: RobotRecord, now: RobotRecord, game: Game) -> Iterator[str]:
    """Each reason why two records with no certain change may yet be of different robots."""
    was, now = _in_shape_of(was, now, game), _in_shape_of(now, was, game)
    for old, new in zip(was.fingerprints, now.fingerprints, strict=True):
        for name in sorted(old.watched.keys() & new.watched.keys()):
            if old.watched[name] != new.watched[name]:
                path = str(old.parameters.get(name, name)).removeprefix("./")
                yield f"{path} has changed, and it may read that"
        for name in sorted(old.loaded | new.loaded):
            digests = old.loaded.get(name), new.loaded.get(name)
            if name.endswith("/") and digests[0] != digests[1]:
                yield f"it looks for files in {name}, which now holds others"
            elif CHANGING in digests:
                yield f"it reads {name}, which changed while it played"
        if old.changes.keys() != new.changes.keys():
            yield "what it held in memory cannot be compared"
        yield from (f"it {way}, so not all that it reads is known" for way in old.unseen)


def _in_shape_of(record: RobotRecord, other: RobotRecord, game: Game) -> RobotRecord:
    """A join with the placeholder as its other class alone, if `other` is one class."""
    parts = record.fingerprints
    if len(other.fingerprints) > 1 or not any(each.methods for each in parts):
        return record
    placeholder = game.robots.built_in[game.robots.placeholder].partition(":")[2]
    methods = [None if (p.module, p.class_name) == ("", placeholder) else p.methods for p in parts]
    at = sole_half(methods)
    return record if at is None else structs.replace(record, fingerprints=[parts[at]])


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
        if new_files.get(name, None if name in old.files and is_fixed(name) else digest) != digest
        and {CHANGING, WRITTEN}.isdisjoint((digest, new_files.get(name)))
        and not name.endswith("/")
    ]
    # A new module within a package may be another robot. Outside it, the robot must import it.
    packages = {"..", *(name.partition("/")[0] for name in old.files if "/" in name)}
    added = [name for name in new.files if name not in old_files]
    changed += [name for name in added if name.endswith(".bids")]
    if old.unseen:  # It may have used the added modules all along.
        return changed
    added = [name for name in added if new.files[name] not in old_files.values()]
    added = [name for name in added if name.endswith((*PYTHON, *WEIGHTS))]
    return changed + [name for name in added if name.partition("/")[0] not in packages]


def _all_files(part: Fingerprint) -> Mapping[str, str]:
    return part.files | part.loaded
