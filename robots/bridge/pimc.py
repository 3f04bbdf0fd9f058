"""Card play by perfect-information Monte Carlo: sample the hidden hands, and solve each deal."""

from collections import Counter

from trickwise.core.bridge import dds
from trickwise.core.bridge.views import PlayView
from trickwise.core.cards import Card
from trickwise.robots.bridge.robot import BridgeRobot
from trickwise.robots.search.worlds import equivalent_actions, sample_worlds

LEVELS = range(1, 7)

dds.require()


class PIMC(BridgeRobot):
    """Plays the card that does best, double dummy, over deals that fit the auction and the play."""

    def __init__(self, level: int = 3) -> None:
        if type(level) is not int or level not in LEVELS:
            raise ValueError(f"level must be from {LEVELS[0]} to {LEVELS[-1]}, not {level!r}")
        self._worlds = 2**level

    @classmethod
    def setup(cls) -> None:
        dds.load()

    def play(self, view: PlayView) -> Card:
        if len(equivalent_actions(view)) == 1:
            return view.legal.lowest()
        worth: Counter[Card] = Counter()
        deals = Counter(
            tuple(hand.mask for hand in world.hands) for world in sample_worlds(view, self._worlds)
        )
        trick, values = view.trick, _values(view)
        for hands, times in deals.items():
            solved = dds.tricks_by_card(hands, view.contract.strain, trick.leader, trick.cards)
            worth.update({card: times * values[tricks] for card, tricks in solved.items()})
        # Of equals the lowest, which keeps the most chances if the others do not play perfectly.
        return max(view.legal, key=lambda card: (worth[card], -card.rank.code))


def _values(view: PlayView) -> list[int]:
    """What it is worth to this side to win 0, 1, 2 and so on of the remaining tricks."""
    left = 13 - len(view.tricks)
    if view.rules.scoring in ("matchpoints", "board_a_match"):  # An overtrick counts in full.
        return list(range(left + 1))
    won = view.tricks_won[view.declarer] + view.tricks_won[view.declarer.opposite]
    is_vulnerable = view.declarer in view.vulnerability
    scores = [view.contract.score(won + more, vulnerable=is_vulnerable) for more in range(left + 1)]
    return scores if view.is_declaring else [-score for score in reversed(scores)]
