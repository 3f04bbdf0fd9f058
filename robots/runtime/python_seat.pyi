from collections.abc import Callable
from typing import Any, final

from trickwise.core.conventions import ConventionCard
from trickwise.core.rulebook import Rulebook
from trickwise.core.view import View
from trickwise.robots.base import Robot

def running_robot() -> str | None: ...
def set_running_robot(name: str | None) -> str | None: ...
def files_in_use(in_any_thread: bool) -> Any: ...
def set_files_in_use(files: object) -> object: ...
def visit_folder(folder: int) -> int: ...
def seed_each_move(is_on: bool) -> None: ...
def seed_for(view: View[Any, Any]) -> int: ...

@final
class PythonSeat(Robot):
    def __init__(
        self,
        make: Callable[[], Robot],
        overridden: dict[int, str],
        rulebook: Rulebook,
        cards: tuple[ConventionCard | None, ...] | None = None,
        name: str | None = None,
        files: object = None,
        folder: int = -1,
    ) -> None: ...
