"""The parts of core/network.pxd in PyTorch, and a loop that trains them."""

import math
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

WIDTH = 64


class Network(nn.Module):
    """Rows for features, then layers, then rows for outputs: the order of a weights file."""

    def __init__(self, rows: int, layers: int, outputs: int) -> None:
        super().__init__()
        self.rows = nn.Parameter(torch.randn(rows, WIDTH) * 0.05)
        self.layers = nn.ParameterList(torch.randn(WIDTH + 1, WIDTH) * 0.1 for _ in range(layers))
        self.outputs = nn.Parameter(torch.randn(outputs, WIDTH) * 0.02)

    def embed(self, features: Tensor) -> Tensor:
        """For few rows, a product with a matrix of ones is far quicker to train than a lookup."""
        low, high = int(features.min()), int(features.max()) + 1
        ones = torch.zeros(*features.shape[:-1], high - low)
        return ones.scatter_(-1, features.long() - low, 1.0) @ self.rows[low:high]

    def layer(self, number: int, inputs: Tensor) -> Tensor:
        weights = self.layers[number]
        return inputs.relu() @ weights[:WIDTH] + weights[WIDTH]

    def save(self, path: Path) -> None:
        table = torch.cat([self.rows, *self.layers, self.outputs]).detach()
        path.write_bytes(table.numpy().astype("<f2").tobytes())


def train(
    network: Network,
    loss_of_batch: Callable[[float], Tensor],
    report: Callable[[], str],
    steps: int,
    rate: float,
    decay: float,
) -> None:
    """`loss_of_batch` is told how far the training has got, from 0 to 1."""
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
    for step in range(1, steps + 1):
        done = step / steps
        optimiser.param_groups[0]["lr"] = rate * min(done / 0.02, math.cos(done * math.pi / 2) ** 2)
        optimiser.zero_grad()
        loss_of_batch(done).backward()
        optimiser.step()
        if step % max(steps // 5, 1) == 0:
            with torch.no_grad():
                print(f"Step {step:,}: {report()}", flush=True)
