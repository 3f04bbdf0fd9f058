from collections.abc import Callable, Iterable
from struct import Struct
from typing import Any, final

from trickwise.core.deal import Deal
from trickwise.core.notation import Term
from trickwise.core.rulebook import Rulebook

MAX_TRIES: int
NO_CHOSEN_DEALS: str
PACKED: Struct

def pack_deal(rulebook: Rulebook, deal: object, conditions: int | None = None) -> bytes: ...

@final
class Boards:
    def __new__(
        cls,
        rulebook: Rulebook,
        seed: str = "",
        given: bytes = b"",
        first_given: int = 1,
        keep: Callable[[Deal[Any]], object] | None = None,
        opening: Callable[[Deal[Any]], Iterable[Term]] | None = None,
    ) -> Boards: ...
    @property
    def rulebook(self) -> Rulebook: ...
    def tries_for(self, board: int, low: int, high: int) -> int: ...
