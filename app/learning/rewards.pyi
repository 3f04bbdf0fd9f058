from typing import Self, final

from trickwise.core.game import Solved
from trickwise.core.rulebook import Rulebook

class Rewards:
    def __new__(cls, rulebook: Rulebook, solved: Solved) -> Self: ...

@final
class BiddingRewards(Rewards): ...
