"""The WBF's continuous 20-point victory scale."""

import math
from functools import lru_cache

TAU = (math.sqrt(5) - 1) / 2
MAX_SMOOTHED = 1000
"""The longest match, in boards, in which the last IMP that counts is worth a hundredth."""


def victory_points(imps: float, boards: int) -> float:
    """The victory points for a side that is `imps` ahead, or behind if negative, after `boards`."""
    scale = _scale(boards)
    hundredths = scale[min(round(abs(imps)), len(scale) - 1)]
    return (hundredths if imps >= 0 else 2000 - hundredths) / 100


@lru_cache(16)
def _scale(boards: int) -> list[int]:
    """The winner's points in hundredths, by margin, up to the margin that takes all twenty."""
    blitz = 15 * math.sqrt(boards)
    scale = [
        min(2000, math.floor(1000.5 + 1000 * (1 - TAU ** (3 * margin / blitz)) / (1 - TAU**3)))
        for margin in range(math.ceil(blitz) + 1)
    ]
    # No IMP may be worth more than the one before. In a match so long that an IMP is worth less
    # than a hundredth, that would flatten the curve into a line, so there it is left as it is.
    at = 1 if boards <= MAX_SMOOTHED else len(scale)
    while at < len(scale) - 1:
        if scale[at + 1] - scale[at] > scale[at] - scale[at - 1]:
            scale[at] += 1
            at = max(1, at - 1)
        else:
            at += 1
    return scale
