from collections.abc import Callable
from typing import final

from trickwise.core.conventions import ConventionCard
from trickwise.core.rulebook import Rulebook
from trickwise.robots.base import Robot

@final
class PythonSeat(Robot):
    def __init__(
        self,
        make: Callable[[], Robot],
        overridden: dict[int, str],
        rulebook: Rulebook,
        cards: tuple[ConventionCard | None, ...] | None = None,
    ) -> None: ...
