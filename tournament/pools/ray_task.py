"""The task that plays a shard in a Ray worker, which keeps its robots between shards."""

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
from trickwise.robots.lookup.entrant import Entrant, InputFile, Part
from trickwise.tournament.engine.job import Job, LoadFailure, Played, PlaySettings, Shard
from trickwise.tournament.process import parent
from trickwise.tournament.workers.isolator import Isolator
from trickwise.tournament.workers.supervisor import Supervisor

Shared = tuple[Any, dict[str, Any]]
"""References into Ray's object store: a pickled entrant, and its data files by their digests."""
Fetch = Callable[[Any], bytes]


class ShardRequest(NamedTuple):
    run: str
    """Tells this run from others that the worker has served."""
    settings: PlaySettings
    shard: Shard
    names: Sequence[str]
    roles: Sequence[str]
    """The roles of any filter and assigner, whose shared objects follow the robots'."""
    given: bytes
    search_path: Sequence[str]
    folder: str | None
    """The driver's working folder, or None where the disk may be another."""
    is_apart: bool


class _Run:
    """What this Ray worker keeps between the shards of one run."""

    def __init__(self, request: ShardRequest) -> None:
        self.key = _key_of(request)
        self._worker = (Isolator if request.settings.isolate else Supervisor)(request.settings)
        self._entrants: dict[tuple[bool, str], Entrant] = {}
        self._unpacked = None if request.folder else Path(tempfile.mkdtemp(prefix="trickwise-"))
        parent.search_path[:] = request.search_path
        parent.working_folder = request.folder or str(self._unpacked)
        atexit.register(self.close)

    def play(self, request: ShardRequest, shared: Sequence[Shared], fetch: Fetch) -> Played:
        keys = [(True, name) for name in request.names] + [(False, role) for role in request.roles]
        for key, (packed, data) in zip(keys, shared, strict=True):
            if key not in self._entrants:
                entrant: Entrant = pickle.loads(fetch(packed))
                if self._unpacked:
                    parts = [_unpack(part, self._unpacked, data, fetch) for part in entrant.parts]
                    entrant = replace(entrant, parts=tuple(parts))
                self._entrants[key] = entrant
        entrants = [self._entrants[True, name] for name in request.names]
        functions = {role: self._entrants[False, role] for role in request.roles}
        job = Job(request.shard, entrants, functions, request.given, (), request.is_apart)
        return self._worker.play(job)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._worker.close()
        if self._unpacked:
            shutil.rmtree(self._unpacked, ignore_errors=True)


_run: _Run | None = None


def _key_of(request: ShardRequest) -> tuple[str, str | None]:
    return request.run, os.environ.get("CUDA_VISIBLE_DEVICES")


def play(packed: bytes, shared: Sequence[Shared], fetch: Fetch) -> Played | LoadFailure | str:
    """Answer a pickled `ShardRequest` with its boards, or with why they cannot be played."""
    global _run
    request: ShardRequest = pickle.loads(packed)
    if not _run or _run.key != _key_of(request):
        if _run:
            _run.close()
        _run = _Run(request)
    try:
        return _run.play(request, shared, fetch)
    except LoadFailure as failure:
        return LoadFailure(failure.robot, TrickwiseError(str(failure)))
    except BaseException as error:
        _run.close()
        _run = None
        if isinstance(error, TrickwiseError):
            return str(error)
        raise


def _unpack(part: Part, folder: Path, data: dict[str, Any], fetch: Fetch) -> Part:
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
