"""A bidder that imitates `sayc`, improves by reinforcement, and enters as a batch robot.

python learner.py --minutes 25
trickwise match learner.py,weights=learner.npz sayc --rule play=double_dummy --boards 3000
"""

import argparse
import tempfile
import time
from itertools import pairwise

import numpy as np

import trickwise
from trickwise.robots import Batch, BridgeRobot

CALLS = 38  # The first columns of every mask.
BIDDING = {"play": "estimated"}


def features(observations, layout):
    """The hand and the auction, with points and lengths spelled out to speed the learning."""
    suits = observations[:, layout["hand"]].reshape(-1, 4, 13)
    lengths, points = suits.sum(2), suits[:, :, 9:] @ np.float32([1, 2, 3, 4])
    steps = [
        (lengths[:, :, None] > np.arange(8)).reshape(-1, 32),
        (points[:, :, None] > np.arange(0, 8, 2)).reshape(-1, 16),
        points.sum(1)[:, None] > np.arange(3, 25),
    ]
    auction = observations[:, layout["vulnerable"].start : layout["bids"].stop]
    return np.hstack([suits.reshape(-1, 52), *steps, auction], dtype=np.float32)


class Network:
    """Layers of rectified units, with a score for each call and then the margin it expects."""

    def __init__(self, weights):
        self.weights = weights  # Each layer's matrix, and then its bias.
        self.forget_gradients()

    @classmethod
    def untrained(cls, sizes, rng):
        shapes = [shape for size in pairwise(sizes) for shape in (size, size[1:])]
        scales = [(len(shape) - 1) * shape[0] ** -0.5 for shape in shapes]
        pairs = zip(scales, shapes, strict=True)
        return cls([rng.normal(0, scale, shape).astype(np.float32) for scale, shape in pairs])

    def forget_gradients(self):
        self.moments, self.steps = [np.zeros((2, *w.shape), np.float32) for w in self.weights], 0

    def judge(self, inputs, legal):
        """Each call's chance, and the expected margin."""
        self.layers = []
        for matrix, bias in zip(self.weights[::2], self.weights[1::2], strict=True):
            self.layers.append(inputs)
            inputs = np.maximum(outputs := inputs @ matrix + bias, 0)
        scores = np.where(legal[:, :CALLS], outputs[:, :CALLS], -np.inf)
        odds = np.exp((scores - scores.max(1, keepdims=True)).clip(-40)) * legal[:, :CALLS]
        return odds / odds.sum(1, keepdims=True), outputs[:, CALLS]

    def learn(self, slopes, rate):
        """One step of Adam, given the loss's slope at each output of the last `judge`."""
        slopes, self.steps = slopes.astype(np.float32), self.steps + 1
        rate *= min(1, self.steps / 200)
        for at in reversed(range(len(self.layers))):
            gradients = self.layers[at].T @ slopes, slopes.sum(0)
            slopes = at and (slopes @ self.weights[2 * at].T) * (self.layers[at] > 0)
            for place, gradient in enumerate(gradients, 2 * at):
                mean, square = self.moments[place]
                gradient += 1e-12  # Moments that decay towards zero would get slow.
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                self.weights[place] -= rate * mean / (np.sqrt(square) + 1e-3)


class Learner(BridgeRobot):
    """Makes the call that its network likes best."""

    def __init__(self, weights):
        pass

    @classmethod
    def setup(cls, weights):
        cls.network = Network(list(np.load(weights).values()))

    def bid_batch(self, batch: Batch):
        chances, _ = self.network.judge(features(batch.observations, batch.layout), batch.legal)
        return chances.argmax(1)


def decisions_of_sayc(boards, layout):
    """Play a match, export it, and read it back. A byte holds each feature."""
    import pyarrow.parquet as pq

    with tempfile.TemporaryDirectory() as folder:
        options = {"rules": BIDDING, "boards": boards, "seed": "imitate", "workers": 0}
        with trickwise.run(["a=sayc", "b=sayc"], out=f"{folder}/match", **options) as results:
            results.export("decisions", f"{folder}/calls.parquet", robots=["a"], phases=["bid"])
        parts = []
        for rows in pq.ParquetFile(f"{folder}/calls.parquet").iter_batches(4096):
            observations, legal = (
                np.asarray(rows[name].flatten()).reshape(len(rows), -1)
                for name in ("observation", "legal")
            )
            parts.append((features(observations, layout).astype(np.uint8), legal, rows["action"]))
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def imitate(network, inputs, legal, actions, seconds, rng):
    for left in countdown(seconds):
        rows = rng.integers(len(actions), size=1024)
        chances, _ = network.judge(inputs[rows].astype(np.float32), legal[rows])
        agreement = np.mean(chances.argmax(1) == actions[rows])
        chances[np.arange(len(rows)), actions[rows]] -= 1
        network.learn(np.pad(chances, ((0, 0), (0, 1))), 2e-3 * left)
    print(f"After imitating, {agreement:.0%} of a sample of its calls are sayc's.")


def play_some(network, env, step, pending, rng, wanted=8192):
    """Step until so many decisions know their board's margin. `pending` holds the others."""
    finished = []
    while len(finished) < wanted:
        inputs = features(step.observations, env.layout)
        chances, _ = network.judge(inputs, step.legal)
        sums = chances.cumsum(1)
        actions = (sums > rng.random((env.tables, 1)) * sums[:, -1:] * 0.999999).argmax(1)
        for row, decisions in enumerate(pending):
            decisions.append((inputs[row], step.legal[row], actions[row]))
        step = env.step(actions)
        for row in np.flatnonzero(step.done):
            finished += [(*decision, step.rewards[row, 0]) for decision in pending[row]]
            pending[row] = []
    return step, [np.array(column) for column in zip(*finished, strict=True)]


def reinforce(network, env, seconds, rng):
    """Make a call likelier if its board's margin beat what the network expected."""
    step, pending = env.reset(), [[] for _ in range(env.tables)]
    network.forget_gradients()
    for left in countdown(seconds):
        step, (inputs, legal, actions, margins) = play_some(network, env, step, pending, rng)
        for rows in np.array_split(rng.permutation(len(actions)), 4):
            chances, expected = network.judge(inputs[rows], legal[rows])
            surprise = margins[rows] / 5 - expected
            logs = np.log(chances + 1e-9)
            # Without a reward for doubt, it would soon stop trying other calls.
            doubt = chances * (logs - (chances * logs).sum(1, keepdims=True))
            chances[np.arange(len(rows)), actions[rows]] -= 1
            slopes = chances * surprise[:, None] + 0.02 * left * doubt
            network.learn(np.column_stack([slopes, -0.5 * surprise]), 2e-4 * left)
    print(f"In its last boards of training it scored {margins.mean():+.2f} IMPs against sayc.")


def countdown(seconds):
    """The share of this thread's time that is left, again and again, until none is."""
    end, left = time.thread_time() + seconds, 1
    while left > 0:
        yield left
        left = (end - time.thread_time()) / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=25, help="of training")
    parser.add_argument("--boards", type=int, default=150_000, help="of sayc's, to imitate")
    parser.add_argument("--width", type=int, default=256, help="of each hidden layer")
    parser.add_argument("--out", default="learner.npz")
    options, rng = parser.parse_args(), np.random.default_rng(0)
    env = trickwise.VectorEnv(
        "bridge", 2048, "reinforce", BIDDING, robots={"EW": "sayc"}, duplicate="sayc"
    )
    decisions = decisions_of_sayc(options.boards, env.layout)
    network = Network.untrained([decisions[0].shape[1], *[options.width] * 3, CALLS + 1], rng)
    imitate(network, *decisions, 60 * options.minutes * 0.15, rng)
    np.savez(options.out.replace(".npz", "-imitated.npz"), *network.weights)
    reinforce(network, env, 60 * options.minutes * 0.85, rng)
    np.savez(options.out, *network.weights)


if __name__ == "__main__":
    main()
