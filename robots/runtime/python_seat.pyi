from collections.abc import Callable
from typing import final

from trickwise.core.conventions import ConventionCard
from trickwise.core.rulebook import Rulebook
from trickwise.robots.base import Robot

def running_robot() -> str | None: ...
def set_running_robot(name: str | None) -> str | None: ...

@final
class PythonSeat(Robot):
    def __init__(
        self,
        make: Callable[[], Robot],
        overridden: dict[int, str],
        rulebook: Rulebook,
        cards: tuple[ConventionCard | None, ...] | None = None,
        name: str | None = None,
    ) -> None: ...
