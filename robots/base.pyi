from collections.abc import Sequence
from typing import Any, ClassVar, Self

def is_compiled(robot_class: type) -> bool: ...
def compiled_base(robot_class: type) -> type: ...

class Robot:
    game: ClassVar[str | None]
    cpus: ClassVar[float]
    gpus: ClassVar[float]
    memory_mb: ClassVar[float]
    files: ClassVar[Sequence[str]]
    batch_size: ClassVar[int]
    def __init__(self) -> None: ...
    def _seated_with(self, convention_cards: tuple[Any, ...] | None) -> Self: ...
    @classmethod
    def setup(cls, *args: Any, **parameters: Any) -> None: ...
