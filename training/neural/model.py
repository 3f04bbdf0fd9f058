"""The bidder's network in NumPy: its gradients, its updates, and its table of weights."""

from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from trickwise.robots.bridge.neural.network import SCALES, SECOND_OUTPUTS, SIZES

Floats = NDArray[np.float32]
Weights = list[Floats]
"""The facts' rows, and then each layer's matrix with its bias as a last row."""
BLOCK = SIZES[-1]
CALLS = len(SECOND_OUTPUTS)
WARM_UP = 100


class Lessons(NamedTuple):
    """A row for each decision."""

    facts: Any
    highest_bids: NDArray[np.int32]
    slopes: Floats
    """How much it would gain to score each call higher."""

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        facts, bids, slopes = zip(*parts, strict=True)
        return cls(sparse.vstack(facts), np.concatenate(bids), np.concatenate(slopes))


def _blur() -> Any:
    """Spreads what is learned about 14 points, or five spades, to the neighbouring values."""
    blocks = [0.7 ** abs(np.arange(size) - np.arange(size)[:, None]) for size in SCALES]
    blocks.append(sparse.identity(SIZES[0] - sum(SCALES)))
    return sparse.block_diag(blocks, "csr", np.float32)


BLUR = _blur()


def untrained(rng: np.random.Generator) -> Weights:
    weights = [BLUR @ rng.normal(0, 0.05, SIZES[:2])]
    for inputs, outputs in pairwise(SIZES[1:]):
        weights.append(rng.normal(0, inputs**-0.5, (inputs + 1, outputs)))
    return [each.astype(np.float32) for each in weights]


def table_of(weights: Weights) -> Floats:
    """The weights in the order in which robots/bridge/neural/network.pyx reads them."""
    rows = np.hsplit(weights[0], SIZES[1] // BLOCK)
    for layer in weights[1:]:
        for columns in np.hsplit(layer, layer.shape[1] // BLOCK):
            for at, block in enumerate(np.vsplit(columns[:-1], len(columns) // BLOCK)):
                rows += [block, columns[-1:] * (at == 0)]
    return np.concatenate(rows)


def gradients(weights: Weights, lessons: Lessons) -> Weights:
    units = [np.maximum(lessons.facts @ weights[0], 0)]
    for layer in weights[1:-1]:
        sums = units[-1] @ layer[:-1]
        sums += layer[-1]
        units.append(np.maximum(sums, 0, out=sums))
    # Each call's score is the sum of two outputs.
    count = len(lessons.slopes)
    places = np.array(SECOND_OUTPUTS)[lessons.highest_bids] + BLOCK * np.arange(count)[:, None]
    slopes = np.bincount(places.ravel(), lessons.slopes.ravel(), count * BLOCK)
    slopes = slopes.reshape(count, BLOCK).astype(np.float32)
    slopes[:, :CALLS] = lessons.slopes
    found = []
    for layer, inputs in zip(weights[:0:-1], units[::-1], strict=True):
        found.append(np.vstack([inputs.T @ slopes, slopes.sum(0)]))
        slopes = slopes @ layer[:-1].T
        slopes *= inputs > 0
    return [BLUR @ (lessons.facts.T @ slopes), *found[::-1]]


def improve(weights: Weights, moments: list[Floats], found: Weights, rate: float) -> None:
    """One step of Adam, in place."""
    for at, (own, (mean, square), slope) in enumerate(zip(weights, moments, found, strict=True)):
        slope = slope + 1e-12  # Moments that decayed towards zero would be slow to multiply.
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope**2 - square)
        step = rate * mean / (np.sqrt(square) + 1e-2)
        own += step if at else BLUR @ step
