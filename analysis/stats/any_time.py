"""An interval that holds however often it is looked at: Robbins's normal-mixture boundary.

With n boards whose squared distances from their mean sum to V, the mean is within
sqrt((V + p) log((V + p) / (p a²))) / n of the truth at every n at once, but for a chance of a.
The prior p stands for swings that are too rare to have been seen yet.
"""

import math

PRIOR_SWINGS = 1.5
"""The square root of p, in units of the largest margin that a board can have."""


def reach_at_any_time(boards: float, squares: float, largest: float, chance: float = 0.05) -> float:
    prior = (PRIOR_SWINGS * largest) ** 2
    spread = max(squares, 0) + prior
    return math.sqrt(spread * math.log(spread / (prior * chance**2))) / boards
