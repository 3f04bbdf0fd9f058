"""What a Ray worker does with a task. It keeps a run's robots from one task to the next."""

import os
import pickle
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

from trickwise.core.errors import TrickwiseError
from trickwise.robots.loading.entrant import Entrant
from trickwise.tournament.engine.job import LoadFailure
from trickwise.tournament.workers.node_files import NodeFiles
from trickwise.tournament.workers.process_settings import ProcessSettings

Shared = Mapping[int, tuple[Any, dict[str, Any]]]
"""References into Ray's object store, by entrant: its pickle, and its data files by digest."""
Fetch = Callable[[Any], bytes]
Work = Callable[[Any, Sequence[Entrant], ProcessSettings], object]
"""A task's function, which is given its argument, and the entrants and settings of its node."""


class Request(NamedTuple):
    run: str
    """Tells this run from others that the worker has served."""
    function: Work
    argument: object
    entrants: Sequence[int]
    """The keys in `Shared` of the entrants that the function is given."""
    threads: int
    process_settings: ProcessSettings
    """The driver's, without its environment."""
    is_local: bool
    """Whether the worker is known to see the driver's files."""


class Run:
    """What this Ray worker keeps between the tasks of one run."""

    def __init__(self, request: Request, node: str) -> None:
        self.key, self.stack = _key_of(request), ExitStack()
        self.kept: dict[object, Any] = {}
        """For the tasks' own use. `stack` is closed with the run."""
        self._entrants: dict[int, Entrant] = {}
        self._files: NodeFiles | None = None
        self.working_folder = request.process_settings.working_folder
        self.node = ""
        """What messages call this node, if it plays copies of the robots."""
        if not request.is_local:
            self.node = f"{socket.gethostname()} ({node[:8]})"
            self._files = NodeFiles(request.run, self.working_folder)
            self.stack.callback(self._files.close)
            self.working_folder = self._files.working_folder

    def entrant(self, key: int, shared: Shared, fetch: Fetch) -> Entrant:
        if key not in self._entrants:
            packed, data = shared[key]
            entrant: Entrant = pickle.loads(fetch(packed))
            if self._files:
                entrant = self._files.unpack(entrant, lambda digest: fetch(data[digest]))
            self._entrants[key] = entrant
        return self._entrants[key]


_runs: list[Run] = []


def current_run() -> Run:
    return _runs[0]


def perform(packed: bytes, shared: Shared, fetch: Fetch, node: str) -> object:
    """Answer a pickled `Request` with its function's result, or with a `TrickwiseError`."""
    request: Request = pickle.loads(packed)
    if _runs and _runs[0].key != _key_of(request):
        _runs.pop().stack.close()
    # Ray sets this only where it is unset, and its cluster launcher sets it to 1.
    threads = {"OMP_NUM_THREADS": str(request.threads)} if request.threads > 1 else {}
    try:
        if not _runs:
            _runs.append(Run(request, node))
        entrants = [_runs[0].entrant(key, shared, fetch) for key in request.entrants]
        settings = replace(
            request.process_settings,
            environment=os.environ | threads,
            working_folder=_runs[0].working_folder,
        )
        return request.function(request.argument, entrants, settings)
    except LoadFailure as failure:
        return LoadFailure(failure.robot, TrickwiseError(str(failure)))
    except BaseException as error:
        if _runs:
            _runs.pop().stack.close()
        if isinstance(error, TrickwiseError):
            return error
        raise


def _key_of(request: Request) -> tuple[str, str | None]:
    return request.run, os.environ.get("CUDA_VISIBLE_DEVICES")
