from typing import final

from trickwise.robots.learning.rewards import Rewards

@final
class BiddingRewards(Rewards): ...
