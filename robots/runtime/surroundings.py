"""What a user's robot has to itself in a shared process: a working folder and random numbers."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from trickwise.robots.runtime import global_random
from trickwise.robots.runtime.python_seat import seed_for, set_files_in_use, visit_folder

T = TypeVar("T")


class DrewInBatch(Exception):
    """A batch drew on a global generator, so its rows must be played singly to follow the seed."""


def current_folder() -> str | None:
    with suppress(OSError):  # A robot may have removed it.
        return os.getcwd()  # noqa: PTH109
    return None


class Surroundings:
    """`files` is the robot's snapshot, to which the files that it reads are put down."""

    def __init__(self, files: object = None, home: str | None = None) -> None:
        self.files, self.folder = files, -1
        """`folder` is a descriptor of its working folder, or -1 for the process's own."""
        self._generators: global_random.State | None = None
        with suppress(OSError):
            if home and not os.path.samefile(home, "."):  # noqa: PTH121
                self.folder = os.open(home, os.O_RDONLY)

    def __del__(self) -> None:
        if self.folder >= 0:
            os.close(self.folder)

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        files, folder = set_files_in_use(self.files), visit_folder(self.folder)
        try:
            return function(*arguments)
        finally:
            set_files_in_use(files)
            visit_folder(folder)

    def call_batch(self, function: Callable[..., T], *arguments: object) -> T:
        before = global_random.state()
        answer = self.call(function, *arguments)
        if global_random.state() != before:
            raise DrewInBatch
        return answer

    @contextmanager
    def moving(self, view: Any) -> Iterator[None]:
        """Run a move as a tournament would, at a table that Python steps."""
        with self._entered():
            if self.files:
                global_random.seed(seed_for(view))
            yield

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Run an import or a set-up, alike in every process. The robot keeps any new folder."""
        if not self.files:
            yield
            return
        with self._entered():
            global_random.seed(0)
            if self._generators:
                global_random.restore(self._generators)
            start = current_folder()
            try:
                yield
            finally:
                self._generators = global_random.state()
                if start and (now := current_folder()) != start:
                    self.folder = os.open(".", os.O_RDONLY) if now else self.folder
                    os.chdir(start)

    @contextmanager
    def _entered(self) -> Iterator[None]:
        files, folder = set_files_in_use(self.files), visit_folder(self.folder)
        try:
            with global_random.preserved():
                yield
        finally:
            set_files_in_use(files)
            visit_folder(folder)


BUILT_IN = Surroundings()
