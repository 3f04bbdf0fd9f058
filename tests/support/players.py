"""Python robots that several tests enter, as `support.players:Class` or by path."""

import time

from trickwise.robots import BridgeRobot, SchafkopfRobot, SpadesRobot


class Wild(BridgeRobot):
    """Draws on its random numbers, in the auction and the play."""

    def __init__(self, pause=0.0):
        self.pause = pause

    def bid(self, view):
        if self.pause and len(view.auction) < 2:
            time.sleep(self.pause)
        return view.rng.choice(view.legal[:5]) if view.rng.random() < 0.4 else "Pass"

    def play(self, view):
        return view.rng.choice(view.legal)


class Spader(SpadesRobot):
    def blind_nil(self, view):
        assert not view.hand
        return view.rng.random() < 0.3

    def bid(self, view):
        return min(len(view.hand.spades), len(view.legal) - 1)

    def pass_card(self, view):
        return view.legal.highest()

    def play(self, view):
        return str(view.rng.choice(view.legal))


class Sheep(SchafkopfRobot):
    def bid(self, view):
        games = [call for call in view.legal if call.game == "Sauspiel"]
        return games[0] if games and view.hand.points > 30 else "Pass"

    def play(self, view):
        return max(view.legal, key=view.strength)


PYTHON_ROBOTS = {
    game: f"{__file__}:{name}"
    for game, name in (("bridge", "Wild"), ("spades", "Spader"), ("schafkopf", "Sheep"))
}
BEST_BUILT_IN = {"bridge": "bbs+basic", "spades": "heuristic", "schafkopf": "heuristic"}
WILD = PYTHON_ROBOTS["bridge"]


class Plain(BridgeRobot):
    """Makes the moves of chip_client.py."""

    def bid(self, view):
        return "1NT" if not view.contract and len(view.hand.spades) >= 5 else "Pass"

    def play(self, view):
        return max(view.legal)


class Brittle(Plain):
    """Fails as North only: in the auction or at some trick, by the hand."""

    def bid(self, view):
        self.fails_at = view.hand.hcp if view.seat == "N" else None
        assert self.fails_at is None or self.fails_at < 13
        return super().bid(view)

    def play(self, view):
        assert len(view.tricks) != self.fails_at
        return super().play(view)


PLAIN, BRITTLE = f"{__file__}:Plain", f"{__file__}:Brittle"
