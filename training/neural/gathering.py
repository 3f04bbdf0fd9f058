"""Bids boards in `VectorEnv`, and works out which way the network's weights should move."""

import random
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

import trickwise
from training.neural.model import CALLS, Floats, Lessons, Weights, gradients, table_of
from trickwise.robots.bridge.neural.network import SIZES, Network
from trickwise.robots.bridge.neural.robot import Neural
from trickwise.robots.bridge.sayc.robot import SAYC

STEPS = 8
"""The decisions that each table makes in a round."""
ESTIMATED, SOLVED = {"play": "estimated"}, {"play": "double_dummy"}
SHARES = {"itself": 0.26, "earlier": 0.16, "sayc": 0.38, "bbs": 0.15, "solved": 0.05}
"""The share of the tables at which it meets each opponent. On solved deals it meets itself."""
EAGERNESS = 6
"""A call is tried out this many times as often as it would be made."""
SMOOTHING = 0.01
"""The chance that imitation leaves for other calls than the teacher's, so that they get tried."""
VARIANTS = 10_000


class Judged(NamedTuple):
    facts: Any
    highest_bids: NDArray[np.int32]
    log_chances: Floats
    chances: Floats


def robot_with(network: Network) -> type[Neural]:
    class Trainee(Neural):
        _network = staticmethod(lambda: network)

    return Trainee


def variants_of(solved: list[dict[str, Any]], rng: random.Random) -> dict[str, Any]:
    """Solved deals with their seats turned and their suits swapped, which changes no trick."""
    deals, tricks = [], []
    for record in rng.choices(solved, k=min(VARIANTS, 10 * len(solved))):
        suits, turn = rng.sample(range(4), 4), rng.randrange(4)
        seats = [(seat + turn) % 4 for seat in range(4)]
        hands = [record["hands"][seat].split(".")[::-1] for seat in seats]
        deals.append("N:" + " ".join(".".join(own[s] for s in suits[::-1]) for own in hands))
        tricks.append([[record["tricks"][s][seat] for seat in seats] for s in (*suits, 4)])
    return {"deals": deals, "tricks": tricks}


class Gatherer:
    """Keeps some tables going, from one round to the next."""

    def deal(self, seed: str, tables: int, solved: list[dict[str, Any]]) -> None:
        """Start afresh. This must come first."""
        self.network, self.earlier, self.teacher = Network(), Network(), SAYC()
        self.rng = np.random.default_rng(list(seed.encode()))
        opponents = {"earlier": robot_with(self.earlier), "sayc": "sayc", "bbs": "bbs"}
        self.steps: dict[trickwise.VectorEnv, Any] = {}
        for kind, share in SHARES.items():
            options = variants_of(solved, random.Random(seed)) if kind == "solved" else {}
            env = trickwise.VectorEnv(
                "bridge",
                max(round(share * tables), 1),
                f"{seed} {kind}",
                SOLVED if kind == "solved" else ESTIMATED,
                robots={"EW": opponents[kind]} if kind in opponents else {},
                stand_in=robot_with(self.network),
                **options,
            )
            self.steps[env] = env.reset()

    def imitate(self, weights: Weights) -> Weights:
        """Learn `sayc`'s calls, in the auctions that the network's own calls lead to."""

        def slopes(env: trickwise.VectorEnv, step: Any, judged: Judged) -> Floats:
            calls = [self.teacher.bid(env.view(row)).code for row in range(env.tables)]
            legal = step.legal[:, :CALLS]
            near = legal * 0.7 ** legal.cumsum(1)  # Lower calls are the likelier alternatives.
            wanted = (SMOOTHING * near / near.sum(1, keepdims=True)).astype(np.float32)
            wanted[np.arange(env.tables), calls] += 1 - SMOOTHING
            return wanted - judged.chances

        return self._gather(weights, slopes)

    def reinforce(self, weights: Weights, earlier: Weights, doubt: float) -> Weights:
        """Try other calls than its favourite on the very same deal, and favour those that gain.

        Comparing on one deal takes most of the luck out. A call that loses `doubt` IMPs is to stay
        1/e as likely as the best, so that partner goes on meeting it.
        """
        self.earlier.load(table_of(earlier))

        def slopes(env: trickwise.VectorEnv, step: Any, judged: Judged) -> Floats:
            chances, logs = judged.chances, judged.log_chances
            is_tried = self.rng.random(chances.shape, np.float32) < EAGERNESS * chances
            is_tried[np.arange(env.tables), chances.argmax(1)] = False
            rows, calls = np.nonzero(is_tried)
            gains = env.try_out(rows, calls)[np.arange(len(rows)), step.seat[rows]]
            gains += doubt * (logs.max(1)[rows] - logs[rows, calls])
            found = np.zeros_like(chances)
            found[rows, calls] = gains * np.maximum(chances[rows, calls], 1 / EAGERNESS)
            return found - chances * found.sum(1, keepdims=True)

        return self._gather(weights, slopes)

    def _gather(self, weights: Weights, slopes_of: Callable[..., Floats]) -> Weights:
        self.network.load(table_of(weights))
        parts = []
        for env, step in self.steps.items():
            for _ in range(STEPS):
                judged = self._judge(env, step)
                slopes = slopes_of(env, step, judged)
                rows = np.flatnonzero(slopes.any(1))
                parts.append(Lessons(judged.facts[rows], judged.highest_bids[rows], slopes[rows]))
                sums = judged.chances.cumsum(1)
                drawn = self.rng.random((env.tables, 1)) * sums[:, -1:]
                step = env.step((sums > drawn).argmax(1))
            self.steps[env] = step
        return gradients(weights, Lessons.joined(parts))

    def _judge(self, env: trickwise.VectorEnv, step: Any) -> Judged:
        views = map(env.view, range(env.tables))
        scores, facts, ends, bids = map(np.asarray, self.network.judge(views))
        legal = step.legal[:, :CALLS]
        scores = np.where(legal, scores.reshape(-1, CALLS), -np.inf)
        logs = (scores - scores.max(1, keepdims=True)).clip(-20)
        odds = np.exp(logs) * legal
        ones = np.ones(len(facts), np.float32)
        matrix = sparse.csr_array((ones, facts, ends), (env.tables, SIZES[0]))
        return Judged(matrix, bids, logs, odds / odds.sum(1, keepdims=True))
