"""Two versions of one bidder."""

from trickwise.robots import BidView, Call
from trickwise.robots.bridge.sayc.robot import SAYC


class Steady(SAYC):
    def bid(self, view: BidView) -> Call:
        return super().bid(view)


class Timid(SAYC):
    """Does not open with 14 points in first seat, which changes about one board in twenty."""

    def bid(self, view: BidView) -> Call:
        return Call("Pass") if view.hand.hcp == 14 and not view.auction else super().bid(view)
