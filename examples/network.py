"""A batch robot. Try `trickwise match bbs+examples/network.py:Network bbs`."""

import numpy as np

from trickwise.robots import Batch, BridgeRobot


class Network(BridgeRobot):
    """Plays its cards by a small network, here with untrained weights."""

    def __init__(self, hidden: int = 32, weights: str = "") -> None:
        pass

    @classmethod
    def setup(cls, hidden: int, weights: str) -> None:
        assert Batch.version == 1, "these weights are for the first encoding"
        if weights:  # A file that a parameter names travels to the workers with the robot.
            cls.first, cls.second = np.load(weights).values()
        else:
            rng = np.random.default_rng(0)
            # Small whole numbers keep the sums exact, whatever the size of the batch.
            cls.first = rng.integers(-2, 3, (Batch.width("bridge"), hidden)).astype(np.float32)
            cls.second = rng.integers(-2, 3, (hidden, 52)).astype(np.float32)

    def play_batch(self, batch: Batch) -> np.ndarray:
        scores = np.maximum(batch.observations @ self.first, 0) @ self.second
        return np.where(batch.legal, scores, -np.inf).argmax(axis=1)
