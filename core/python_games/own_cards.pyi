from typing import Any, final

from trickwise.core.notation import Term
from trickwise.core.sets import CardSet

@final
class OwnCards(CardSet[Any]):
    def __init__(self, kind: type[Term]) -> None: ...
    def suit(self, suit: str) -> OwnCards: ...
