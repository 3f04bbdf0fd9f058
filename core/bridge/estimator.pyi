from collections.abc import Sequence

from trickwise.core.deal import Deal
from trickwise.core.hand import Hand

def estimate_tricks(deal: Deal[Hand] | Sequence[Hand], strain: str, declarer: str) -> float: ...
