"""Card play by perfect-information Monte Carlo: sample the hidden hands, and solve each deal."""

import math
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
GROWTH = (2, 2.5, 4, 6, 8)
"""By trick, the multiple of the opening lead's worlds. Later tricks are far quicker to solve."""
SAMPLES_PER_WORLD = 6
FEWEST = 0.3
"""The share of its worlds that a clear choice gets."""
HEURISTIC_WEIGHT = 6
"""The estimate of `heuristic` counts as much as this many solved worlds."""


def slowest_move(level: int) -> float:
    """The seconds that the hardest card of the first trick may take on an ordinary processor."""
    return float(2**level / 2)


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
        growth = GROWTH[min(len(view.tricks), len(GROWTH) - 1)] if view.played else 1
        worlds, trick, values = int(self._worlds * growth), view.trick, _values(view)
        deals = list(Counter(_likely_hands(view, worlds)).items())
        view.rng.shuffle(deals)  # Neighbours in the sample are alike, and the search may end early.
        results, done = [], 0
        cheaper = {card: _cheaper_winners(view, card) for card in worth}
        for hands, times in deals:
            results.append(tricks_by_card(hands, view.contract.strain, trick.leader, trick.cards))
            for card in worth:
                worth[card] += times * values[results[-1][card]]
            favourite, done = max(worth, key=worth.__getitem__), done + times
            may_stop = done >= FEWEST * worlds and not cheaper[favourite]
            if may_stop and _is_clear(favourite, worth, results, worlds - done):
                break
        # A needlessly high card must gain somewhere and cost nowhere: the sample may be misread.
        sound = [c for c in worth if all(_outdoes(c, low, results) for low in cheaper[c])]
        return max(sound, key=worth.__getitem__)


def _outdoes(card: Card, other: Card, results: list[dict[Card, int]]) -> bool:
    gains = [tricks[card] - tricks[other] for tricks in results]
    return min(gains) >= 0 and max(gains) > 0


def _is_clear(
    best: Card, worth: dict[Card, float], results: list[dict[Card, int]], worlds_left: int
) -> bool:
    """Whether no card that has ever beaten the best one is likely to catch up with it."""
    return all(
        worth[best] - worth[card] > math.sqrt(worlds_left)
        for card in worth
        if any(tricks[card] > tricks[best] for tricks in results)
    )


def _cheaper_winners(view: PlayView, card: Card) -> list[Card]:
    """For the last to play, the lower cards of a suit that would win the trick as well."""
    if len(view.trick.cards) < 3:
        return []
    top = next(each for seat, each in view.trick.plays if seat == view.trick.winner)
    others = view.legal - next(each for each in equivalent_actions(view) if card in each)
    lower = (each for each in others if each.suit == card.suit and each.rank < card.rank)
    return [c for c in lower if (c.rank > top.rank if c.suit == top.suit else c in view.trumps)]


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
