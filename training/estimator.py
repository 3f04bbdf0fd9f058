"""Trains the trick estimator. The network is that of core/bridge/estimator.pyx."""

from pathlib import Path
from typing import NamedTuple

import click
import torch
from torch import Tensor

from training.network import Network, train
from training.solving import records
from trickwise.core.bridge.deal_features import _features

BY_ROLE, POOLED, TRUMPS, IN_CONTEXT, CONTEXT, LAST, LAYERS = 0, 3, 4, 5, 8, 9, 10
BATCH = 256
HELD_OUT = 20
"""One full deal in so many is kept for the report."""


class Contracts(NamedTuple):
    suits: Tensor
    """Each suit's features, with any trumps first."""
    whole: Tensor
    is_notrump: Tensor
    tricks: Tensor
    """Beyond half of those in the deal."""

    def take(self, rows: Tensor) -> "Contracts":
        return Contracts(*(column[rows] for column in self))


def contracts_of(deals: list[dict]) -> Contracts:
    rows = []
    for deal in deals:
        strain, size = deal["strain"], deal["hands"][0].bit_count()
        for declarer, tricks in enumerate(deal["tricks"]):
            (*suits, whole), _ = _features(deal["hands"], strain, declarer)
            suits.insert(0, suits.pop(strain % 4))
            rows.append((suits, whole, strain == 4, tricks - size / 2))
    suits, whole, is_notrump, tricks = zip(*rows, strict=True)
    features = [torch.tensor(column, dtype=torch.int16) for column in (suits, whole)]
    return Contracts(*features, torch.tensor(is_notrump), torch.tensor(tricks))


def estimate(network: Network, contracts: Contracts) -> tuple[Tensor, Tensor]:
    """The mean of each contract's tricks, and the scale of their logistic spread."""
    count = int((~contracts.is_notrump).sum())  # Those in suits come first.

    def by_role(layer: int, units: Tensor) -> Tensor:
        trumps, sides = network.layer(layer, units[:count, :1]), units[:count, 1:]
        in_suits = torch.cat([trumps, network.layer(layer + 1, sides)], 1)
        return torch.cat([in_suits, network.layer(layer + 2, units[count:])])

    suits = by_role(BY_ROLE, network.embed(contracts.suits))
    trumps = suits[:, 0].relu() * ~contracts.is_notrump[:, None]
    context = network.embed(contracts.whole) + network.layer(TRUMPS, trumps)
    context = context + network.layer(POOLED, suits.relu().sum(1) - trumps)
    total = (by_role(IN_CONTEXT, suits) + network.layer(CONTEXT, context)[:, None]).relu().sum(1)
    last = network.layer(LAST, total).relu()
    mean = total @ network.outputs[0] + last @ network.outputs[1]
    return mean, (0.3 + last @ network.outputs[2]).clamp(0.1, 2)


def in_order(contracts: Contracts) -> Contracts:
    return contracts.take(contracts.is_notrump.int().argsort(stable=True))


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--steps", default=15_000)
@click.option("--decay", default=0.15)
@click.option("--out", required=True, type=Path)
def main(files: tuple[Path, ...], steps: int, decay: float, out: Path) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    deals = list(records(*files))
    full = [deal for deal in deals if deal["hands"][0].bit_count() == 13]
    short = [deal for deal in deals if deal["hands"][0].bit_count() < 13]
    held_out = in_order(contracts_of(full[::HELD_OUT]))
    del full[::HELD_OUT]
    known, fulls = contracts_of(full + short), 4 * len(full)
    network = Network(_features([0] * 4, 0, 0)[1], LAYERS, 3)

    def loss_of_batch(done: float) -> Tensor:
        shorts = int(BATCH * (0.8 - 0.45 * done)) if short else 0
        rows = [torch.randint(fulls, (BATCH - shorts,))]
        rows += [torch.randint(fulls, len(known.tricks), (shorts,))] if shorts else []
        batch = in_order(known.take(torch.cat(rows)))
        mean, scale = estimate(network, batch)
        miss = batch.tricks - mean
        above, below = (((miss.detach() + half) / scale).sigmoid() for half in (0.5, -0.5))
        return (miss**2).mean() - 0.1 * (above - below + 1e-6).log().mean()

    def report() -> str:
        squares = (estimate(network, held_out)[0] - held_out.tricks) ** 2
        errors = [squares[held_out.is_notrump == each].mean().sqrt() for each in (False, True)]
        return "root mean square error {:.3f} in suits and {:.3f} in notrump".format(*errors)

    train(network, loss_of_batch, report, steps, 0.004, decay)
    network.save(out)


if __name__ == "__main__":
    main()
