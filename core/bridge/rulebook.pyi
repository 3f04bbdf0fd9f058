from typing import final

from trickwise.core.rulebook import Rulebook

PHASES: dict[int, str]

@final
class BridgeRulebook(Rulebook):
    @property
    def top(self) -> int: ...
