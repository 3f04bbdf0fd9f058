"""A robot in plain Python. Try `trickwise match examples/thrifty.py:Thrifty passive`."""

from trickwise.robots import BidView, BridgeRobot, PlayView


class Thrifty(BridgeRobot):
    """Opens 1NT, raises it to game, and wins tricks as cheaply as it can."""

    def bid(self, view: BidView) -> str:
        hand = view.hand
        if view.last_bid is None and hand.is_balanced and 15 <= hand.hcp <= 17:
            return "1NT"
        if view.calls_by(view.partner)[-1:] == ("1NT",) and hand.hcp >= 10 and "3NT" in view.legal:
            return "3NT"
        return "Pass"

    def play(self, view: PlayView) -> str:
        if view.trick.is_empty:
            return view.rng.choice(view.legal)
        winners = view.legal & view.trick.beaten_by
        if winners and view.trick.winner != view.partner:
            return winners.lowest()
        return view.legal.lowest()
