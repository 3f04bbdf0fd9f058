from collections.abc import Mapping, Sequence
from typing import Any

from trickwise.core.deal import Deal
from trickwise.core.game import Rulings
from trickwise.core.hand import Hand

def estimate_score(
    deal: Deal[Hand] | Sequence[Hand], contract: str, declarer: str, *, vulnerable: bool
) -> float: ...
def _adjudicate(top: int, deal: Deal[Hand], tables: Sequence[Mapping[str, Any]]) -> Rulings: ...
