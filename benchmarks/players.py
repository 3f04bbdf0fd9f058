"""Python robots for the benchmarks."""

import time

from trickwise.robots import BidView, BridgeRobot, Call, Card, PlayView


class Chancer(BridgeRobot):
    """Does what OpenSpiel's random bots do."""

    def bid(self, view: BidView) -> Call:
        return view.rng.choice(view.legal)

    def play(self, view: PlayView) -> Card:
        return view.rng.choice(view.legal)


class Gambler(BridgeRobot):
    """Skips its first random numbers, or its table would repeat Chancer's, card for card."""

    has_bid = has_played = False

    def bid(self, view: BidView) -> Call:
        if not self.has_bid:
            self.has_bid = True
            view.rng.random()
        return view.rng.choice(view.legal)

    def play(self, view: PlayView) -> Card:
        if not self.has_played:
            self.has_played = True
            view.rng.random()
        return view.rng.choice(view.legal)


class Ponderer(Chancer):
    """Works for about half a millisecond on each card."""

    def play(self, view: PlayView) -> Card:
        sum(range(30_000))
        return super().play(view)


class Sleeper(Chancer):
    """Sleeps over each card, so that two cores can hold dozens of workers."""

    def play(self, view: PlayView) -> Card:
        time.sleep(0.01)
        return super().play(view)
