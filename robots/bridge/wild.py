"""A bidder for `robots check`, which reaches contracts that no sensible bidder would."""

from trickwise.core.bridge.views import BidView
from trickwise.robots.bridge.robot import BridgeRobot


class Wild(BridgeRobot):
    """Jumps, doubles and redoubles at random."""

    def bid(self, view: BidView) -> str:
        chance = view.rng.random()
        if chance < 0.55:
            return "Pass"
        return view.rng.choice(view.legal if chance > 0.97 else view.legal[:4])
