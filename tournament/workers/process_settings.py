"""How the processes that run robots are started."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from trickwise.robots.loading.importer import added_to_path


def _callers_search_path() -> tuple[str, ...]:
    folders = (folder for folder in sys.path if folder not in added_to_path)
    return tuple(map(os.path.abspath, folders))


@dataclass(frozen=True)
class ProcessSettings:
    """By default, as this process is now. Make it before a robot's code can change that."""

    search_path: tuple[str, ...] = field(default_factory=_callers_search_path)
    environment: Mapping[str, str] = field(default_factory=os.environ.copy, repr=False)
    working_folder: str = field(default_factory=os.getcwd)
    setup_time: float = 600.0
    """The seconds that loading a robot may take."""
    while_waiting: Callable[[], None] | None = None
    """Called often while a process is awaited. It may raise, to give the work up."""

    def as_on_ray(self) -> "ProcessSettings":
        """With one thread for a library's sums, so that they come out as a Ray worker's do."""
        return replace(self, environment={"OMP_NUM_THREADS": "1", **self.environment})
