"""What runs in a Ray worker. It keeps its child process, and so its robots, between shards."""

import atexit
import os
import pickle
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from trickwise.core.errors import TrickwiseError
from trickwise.robots.entrant import Entrant, InputFile, Part
from trickwise.tournament import process
from trickwise.tournament.isolation import Isolator
from trickwise.tournament.shard import Conditions, Job, LoadFailure, Played, Shard
from trickwise.tournament.supervisor import Supervisor
from trickwise.tournament.worker import Worker


class Order(NamedTuple):
    run: str
    """Tells this run from others that the worker has served."""
    conditions: Conditions
    shard: Shard
    names: Sequence[str]
    roles: Sequence[str]
    """Of the aides, whose parcels follow the robots'."""
    given: bytes
    search_path: Sequence[str]
    folder: str | None
    """The driver's working folder, or None where the disk may be another."""
    is_apart: bool


class _Desk:
    """One run's things in this worker."""

    def __init__(self, order: Order) -> None:
        self.purpose = _purpose(order)
        self.worker: Worker = (Isolator if order.conditions.isolate else Supervisor)(
            order.conditions
        )
        self.entrants: dict[tuple[bool, str], Entrant] = {}
        self.unpacked = None if order.folder else Path(tempfile.mkdtemp(prefix="trickwise-"))
        process.search_path[:] = order.search_path
        process.working_folder = order.folder or str(self.unpacked)
        atexit.register(self.close)

    def close(self) -> None:
        atexit.unregister(self.close)
        self.worker.close()
        if self.unpacked:
            shutil.rmtree(self.unpacked, ignore_errors=True)


_desk: _Desk | None = None


def _purpose(order: Order) -> tuple[str, str | None]:
    return order.run, os.environ.get("CUDA_VISIBLE_DEVICES")


def play(
    packed_order: bytes,
    parcels: Sequence[tuple[Any, dict[str, Any]]],
    fetch: Callable[[Any], bytes],
) -> Played | LoadFailure | str:
    """The shard, or why it cannot be played. A parcel refers to an entrant and its data files."""
    global _desk
    order: Order = pickle.loads(packed_order)
    if not _desk or _desk.purpose != _purpose(order):
        if _desk:
            _desk.close()
        _desk = _Desk(order)
    desk = _desk
    try:
        keys = [(True, name) for name in order.names] + [(False, role) for role in order.roles]
        for key, (packed, data) in zip(keys, parcels, strict=True):
            if key not in desk.entrants:
                entrant: Entrant = pickle.loads(fetch(packed))
                if desk.unpacked:
                    parts = [_unpack(part, desk.unpacked, data, fetch) for part in entrant.parts]
                    entrant = replace(entrant, parts=tuple(parts))
                desk.entrants[key] = entrant
        entrants = [desk.entrants[True, name] for name in order.names]
        aides = {role: desk.entrants[False, role] for role in order.roles}
        return desk.worker.play(Job(order.shard, entrants, aides, order.given, (), order.is_apart))
    except LoadFailure as failure:
        return LoadFailure(failure.robot, TrickwiseError(str(failure)))
    except BaseException as error:
        desk.close()
        _desk = None
        if isinstance(error, TrickwiseError):
            return str(error)
        raise


def _unpack(part: Part, folder: Path, data: dict[str, Any], fetch: Callable[[Any], bytes]) -> Part:
    def write(path: Path, digest: str, content: bytes | None) -> None:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(fetch(data[digest]) if content is None else content)

    inputs = {}
    for name, file in part.inputs.items():
        path = folder / file.digest[:16] / Path(file.path).name
        write(path, file.digest, None)
        inputs[name] = InputFile(str(path), file.digest)
    bundle = part.bundle
    if bundle:
        root = folder / bundle.key
        for name, digest in bundle.digests.items():
            write(root / name, digest, bundle.code.get(name))
        bundle = replace(bundle, root=str(root))
    return replace(part, bundle=bundle, inputs=inputs)
