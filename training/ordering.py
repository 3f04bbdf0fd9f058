"""Fits the order in which the solver tries cards, so that its searches are short.

It wanders through searches of small deals, and at each stop notes what every card would cost.
"""

import random
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy import sparse

from trickwise.core.bridge.calls import Strain
from trickwise.core.bridge.solver import trials
from trickwise.core.bridge.solver.solving import most_tricks
from trickwise.core.seats import Seat

PACK = [16 * suit + rank for suit in range(4) for rank in range(13)]
SIZES = (8, 9, 9, 10, 10, 11)
WIDTH, MOST_FACTS = 16, 15
SCALE = 40
"""The solver's weights are whole numbers, so many to the unit."""
BATCH, EPOCHS, RATE, DECAY = 2048, 6, 0.03, 0.3
SIGNS = np.repeat(np.float32([1, -1]), WIDTH // 2)


class Stop(NamedTuple):
    rows: np.ndarray
    """Each card's facts, padded with a row that stays zero."""
    regrets: np.ndarray
    """The logarithm of the work if each card is tried first, against the least."""


class Question(NamedTuple):
    hands: list[int]
    strain: int
    leader: int
    trick: list[int]
    need: int

    def after(self, card: int) -> "Question":
        hands, trick = [hand & ~(1 << card) for hand in self.hands], [*self.trick, card]
        if len(trick) < 4:
            return self._replace(hands=hands, trick=trick)
        best = max(trick, key=lambda c: (c >> 4 == self.strain, c >> 4 == trick[0] >> 4, c))
        winner = trick.index(best)
        need = hands[0].bit_count() + 1 - self.need if winner % 2 else self.need - 1
        return Question(hands, self.strain, (self.leader + winner) % 4, [], need)


def wander(question: Question, rng: random.Random) -> Iterator[Stop]:
    """Follow one card where a side has a way to win, and some costly ones where it has none."""
    left = question.hands[question.leader - 1].bit_count()
    if left < 3 or not 0 < question.need <= left or not (tried := trials.try_cards(*question)):
        return
    cards, works, turns, merits, rows = zip(*tried, strict=True)
    if good := [at for at, each in enumerate(works) if each]:
        ranked = [at for at, each in enumerate(rows) if each]
        if len(ranked) > 1 and any(works[at] for at in ranked):
            padded = [rows[at] + [trials.ROWS] * (MOST_FACTS - len(rows[at])) for at in ranked]
            regrets = _regrets(np.array(works)[ranked], np.array(turns)[ranked])
            yield Stop(np.array(padded, np.int32), regrets)
        is_usual = rng.random() < 0.6
        chosen = {max(good, key=lambda at: merits[at] * (at in ranked) if is_usual else -turns[at])}
    else:
        branches = 1 + (rng.random() < (0.5 if left > 5 else 0.1))
        chosen = {*rng.choices(range(len(cards)), turns, k=branches)}
    for at in sorted(chosen):
        if turns[at] > 8:
            yield from wander(question.after(cards[at]), rng)


def _regrets(works: np.ndarray, turns: np.ndarray) -> np.ndarray:
    least, usual = turns[works].min(), np.exp(np.log(turns[works]).mean())
    whole = np.where(works, turns, turns + 1.2 * np.sqrt(least * usual))
    return np.log((whole + 4) / (least + 4)).astype(np.float32)


def stops_in(seed: str) -> list[Stop]:
    rng = random.Random(seed)
    size, strain, pack = rng.choice(SIZES), rng.choice(list(Strain)), rng.sample(PACK, 52)
    hands = [sum(1 << card for card in pack[seat::4][:size]) for seat in range(4)]
    tricks = most_tricks(hands, strain, Seat.NORTH)
    questions = (Question(hands, strain.code, 0, [], need) for need in (tricks, tricks + 1))
    return [stop for question in questions for stop in wander(question, rng)]


class Batch:
    def __init__(self, stops: list[Stop]) -> None:
        rows = np.concatenate([each.rows for each in stops])
        self.sizes = np.array([len(each.rows) for each in stops])
        self.starts = self.sizes.cumsum() - self.sizes
        self.regrets = np.concatenate([each.regrets for each in stops])
        ones, ends = np.ones(rows.size, np.float32), np.arange(0, rows.size + 1, MOST_FACTS)
        self.facts = sparse.csr_array((ones, rows.ravel(), ends), (len(rows), trials.ROWS + 1))

    def over_stops(self, how: np.ufunc, values: np.ndarray) -> np.ndarray:
        return np.repeat(how.reduceat(values, self.starts), self.sizes)

    def chances(self, merits: np.ndarray) -> np.ndarray:
        shares = np.exp(merits - self.over_stops(np.maximum, merits))
        return shares / self.over_stops(np.add, shares)

    def gradient(self, weights: np.ndarray, greed: float) -> np.ndarray:
        """It first imitates the cheap cards, and as `greed` grows minimises the regret itself."""
        sums = self.facts @ weights
        chances = self.chances(np.maximum(sums, 0) @ SIGNS)
        imitating = chances - self.chances(-3 * self.regrets)
        excess = self.regrets - self.over_stops(np.add, chances * self.regrets)
        slopes = (1 - greed) * imitating + greed * 3 * chances * excess
        return self.facts.T @ (slopes[:, None] * SIGNS * (sums > 0)) / len(self.sizes)

    def regret(self, weights: np.ndarray) -> float:
        chances = self.chances(100 * (np.maximum(self.facts @ weights, 0) @ SIGNS))
        return float(chances @ self.regrets) / len(self.sizes)


def fitted(stops: list[Stop], rng: np.random.Generator) -> bytes:
    """By Adam. The first stops are held out, to show the regret."""
    held_out, order = Batch(stops[: 4 * BATCH]), 4 * BATCH + rng.permutation(len(stops) - 4 * BATCH)
    batches = [
        Batch([stops[at] for at in part]) for part in np.array_split(order, len(order) // BATCH)
    ]
    weights = rng.normal(0.015, 0.015, (trials.ROWS + 1, WIDTH)).astype(np.float32)
    mean, square, steps = np.zeros_like(weights), np.zeros_like(weights), EPOCHS * len(batches)
    for step in range(1, steps + 1):
        weights[-1] = 0
        gradient = batches[step % len(batches)].gradient(weights, 0.9 * min(1, 2 * step / steps))
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        change = mean / (np.sqrt(square / (1 - 0.99**step)) + 3e-4) + DECAY * weights
        weights -= RATE * min(1, step / 20) * (1 - step / steps) * change
    weights[-1] = 0
    print(f"{len(stops):,} stops, with a regret of {held_out.regret(weights):.3f} on fresh ones")
    return np.clip(np.round(SCALE * weights[:-1]), -127, 127).astype(np.int8).tobytes()


@click.command()
@click.option("--deals", type=click.IntRange(min=500), default=24_000, show_default=True)
@click.option("--seed", default="ordering", show_default=True)
@click.option("--out", type=click.Path(path_type=Path), required=True)
def main(deals: int, seed: str, out: Path) -> None:
    with ProcessPoolExecutor() as pool:
        found = pool.map(stops_in, [f"{seed} {deal}" for deal in range(deals)], chunksize=50)
        stops = [stop for each in found for stop in each]
    out.write_bytes(fitted(stops, np.random.default_rng(list(seed.encode()))))


if __name__ == "__main__":
    main()
