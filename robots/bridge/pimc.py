"""Card play by perfect-information Monte Carlo: sample the hidden hands, and solve each deal."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from trickwise.core.bridge.solver.solving import tricks_by_card
from trickwise.core.bridge.views import PlayView
from trickwise.core.cards import Card
from trickwise.robots.bridge.play_reading import foreseen_costs, weighed_hands
from trickwise.robots.bridge.robot import BridgeRobot
from trickwise.robots.search.worlds import equivalent_actions

LEVELS = range(1, 7)
DEFAULT_LEVEL = 3
GROWTH = (1, 1.25, 2, 3, 4)
"""By trick, the multiplier on the number of worlds. Later tricks are far quicker to solve."""
SAMPLES_PER_WORLD = 8
HEURISTIC_WEIGHT = 6
"""The estimate of `heuristic` counts as much as this many solved worlds."""
HARD_WORLD_SECONDS = 0.5


def slowest_move(level: int) -> float:
    """The seconds that a hard opening lead may take on an ordinary processor."""
    return float(2**level * HARD_WORLD_SECONDS)


class PIMC(BridgeRobot):
    """Plays the card that does best, double dummy, over deals that fit the auction and the play."""

    def __init__(self, level: int = DEFAULT_LEVEL) -> None:
        if type(level) is not int or level not in LEVELS:
            raise ValueError(f"level must be from {LEVELS[0]} to {LEVELS[-1]}, not {level!r}")
        self._worlds = 2**level

    def play(self, view: PlayView) -> Card:
        foreseen = foreseen_costs(view)
        worth = {card: -HEURISTIC_WEIGHT * cost for card, cost in foreseen.items()}
        favourite = max(worth, key=worth.__getitem__)
        if len(equivalent_actions(view)) == 1:
            return favourite
        worlds = int(self._worlds * GROWTH[min(len(view.tricks), len(GROWTH) - 1)])
        trick, values = view.trick, _values(view)
        was_beaten, done = False, 0
        for hands, times in Counter(_likely_hands(view, worlds)).items():
            solved = tricks_by_card(hands, view.contract.strain, trick.leader, trick.cards)
            for card in worth:
                worth[card] += times * values[solved[card]]
            was_beaten |= solved[favourite] < max(solved.values())
            done += times
            if 2 * done >= worlds and not was_beaten:
                break
        return max(worth, key=worth.__getitem__)


def _likely_hands(view: PlayView, worlds: int) -> Iterator[tuple[int, ...]]:
    """Equally likely deals, taken at even steps through a larger, weighted sample."""
    weights = weighed_hands(view, SAMPLES_PER_WORLD * worlds)
    totals = list(accumulate(weights.values()))
    taken = 0
    for hands, total in zip(weights, totals, strict=True):
        while (taken + 0.5) * totals[-1] < total * worlds:
            taken += 1
            yield hands


def _values(view: PlayView) -> list[int]:
    """What it is worth to this side, in tricks, to win 0, 1, 2 and so on of those that remain."""
    left = 13 - len(view.tricks)
    if view.rules.scoring in ("matchpoints", "board_a_match"):  # An overtrick counts in full.
        return list(range(left + 1))
    won = view.tricks_won[view.seat] + view.tricks_won[view.seat.opposite]
    needed = (6 + view.contract.level if view.is_declaring else 8 - view.contract.level) - won
    # Less than the IMPs at stake: with few worlds, the full stake trades sure tricks for flukes.
    bonus = 2 if view.contract.score(6 + view.contract.level, vulnerable=False) >= 300 else 1
    return [more + bonus if more >= needed else more for more in range(left + 1)]
