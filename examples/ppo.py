"""Trains a bidder with MaskablePPO, and is itself the robot. It needs `pip install sb3-contrib`.

python examples/ppo.py ppo.zip 1000000
trickwise match examples/ppo.py,weights=ppo.zip bbs --rule play=estimated
"""

import sys

import numpy as np
from sb3_contrib import MaskablePPO

from trickwise.robots import Batch, BridgeRobot


class PPO(BridgeRobot):
    def __init__(self, weights: str) -> None:
        pass

    @classmethod
    def setup(cls, weights: str) -> None:
        cls.model = MaskablePPO.load(weights, device="cpu")

    def bid_batch(self, batch: Batch) -> np.ndarray:
        # The policy knows all the game's actions, and a batch has only the calls.
        masks = np.zeros((len(batch), self.model.action_space.n), bool)
        masks[:, batch.columns] = batch.legal
        actions, _ = self.model.predict(batch.observations, action_masks=masks, deterministic=True)
        return actions - batch.columns.start


if __name__ == "__main__":
    from trickwise.gymnasium import for_stable_baselines, vector_env

    tables = vector_env("bridge", 256, rules={"play": "estimated"}, duplicate="sayc")
    model = MaskablePPO(
        "MlpPolicy", for_stable_baselines(tables), n_steps=32, batch_size=1024, seed=1
    )
    model.learn(int(sys.argv[2]))
    model.save(sys.argv[1])
