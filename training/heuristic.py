"""Trains bridge's `heuristic` to foresee what each card gives away, as in heuristic.pyx."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import click
import torch
from torch import Tensor

import trickwise
from training.network import Network, train
from training.solving import records
from trickwise.robots.bridge.card_features import _features

POOLED, TRUMPS, CONTEXT, OWN_SUIT, LAST, LAYERS = range(6)
BATCH = 256
HELD_OUT = 25
SHARPNESS = 12
"""For the loss, a card is chosen e times less often for each twelfth of a trick that it risks."""
WORST_COST = 3
FREE_SHARE = 4
"""Of the decisions at which nothing can be lost, one in so many is kept, with so much weight."""


class Decisions(NamedTuple):
    suits: Tensor
    whole: Tensor
    trumps: Tensor
    """A row for each decision, with a one at the trump suit."""
    weight: Tensor
    starts: Tensor
    """Where each decision's cards begin in the columns below, and then where the last ends."""
    cards: Tensor
    card_suits: Tensor
    costs: Tensor


def rows_in(boards: Iterable[dict]) -> Iterator[tuple]:
    free = 0
    for board in boards:
        table = trickwise.Table("bridge", seed=board["seed"])
        table.start_board(board["board"])
        for action, cost in zip(board["actions"], board["costs"], strict=True):
            if cost and len((found := _features(view := table.view()))[1]) > 1:
                (*suits, whole), cards, size = found
                by_code = {card.code: min(cost[card], WORST_COST) for card in view.legal}
                free += (is_free := not any(cost.values()))
                if not is_free or free % FREE_SHARE == 0:
                    trumps = [float(view.contract.strain.code == suit) for suit in range(4)]
                    choices = [(rows, code // 16, by_code[code]) for code, rows in cards.items()]
                    yield suits, whole, trumps, FREE_SHARE if is_free else 1, choices, size
            table.step(action)


def decisions_in(boards: Iterable[dict]) -> tuple[Decisions, int]:
    """The decisions, and the number of rows that their features have."""
    suits, whole, trumps, weight, choices, sizes = zip(*rows_in(boards), strict=True)
    cards, card_suits, costs = zip(*(card for each in choices for card in each), strict=True)
    starts = torch.tensor([0, *map(len, choices)]).cumsum(0)
    small = [torch.tensor(column, dtype=torch.int16) for column in (suits, whole, cards)]
    others = torch.tensor(trumps), torch.tensor(weight), starts
    columns = *small[:2], *others, small[2], torch.tensor(card_suits), torch.tensor(costs).float()
    return Decisions(*columns), sizes[0]


def judge(network: Network, known: Decisions, rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """By decision and card: the foreseen cost, the true cost, and whether there is such a card."""
    places = known.starts[rows, None] + torch.arange(13)
    exists = places < known.starts[rows + 1, None]
    cards, owners = places[exists], exists.nonzero()[:, 0]
    suits = network.embed(known.suits[rows])
    trumps = (suits * known.trumps[rows, :, None]).sum(1)
    context = network.embed(known.whole[rows]) + network.layer(TRUMPS, trumps)
    context = context + network.layer(POOLED, suits.relu().sum(1))
    by_suit = network.layer(OWN_SUIT, suits) + network.layer(CONTEXT, context)[:, None]
    own = by_suit.flatten(0, 1).index_select(0, 4 * owners + known.card_suits[cards])
    units = own + network.embed(known.cards[cards])
    costs = network.layer(LAST, units).relu() @ network.outputs[0]
    blank = torch.zeros(exists.shape)
    return (
        blank.masked_scatter(exists, costs),
        blank.masked_scatter(exists, known.costs[cards]),
        exists,
    )


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--steps", default=10_000)
@click.option("--decay", default=0.15)
@click.option("--out", required=True, type=Path)
def main(files: tuple[Path, ...], steps: int, decay: float, out: Path) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    boards = list(records(*files))
    held_out, size = decisions_in(unseen := boards[::HELD_OUT])
    del boards[::HELD_OUT]
    known, _ = decisions_in(boards)
    network = Network(size, LAYERS, 1)

    def loss_of_batch(_done: float) -> Tensor:
        rows = torch.randint(len(known.suits), (BATCH,))
        foreseen, costs, exists = judge(network, known, rows)
        # Only differences between one decision's cards matter.
        miss, cards = foreseen - costs, exists.sum(1, keepdim=True)
        squares = (((miss - miss.sum(1, keepdim=True) / cards) * exists) ** 2 / cards).sum(1)
        chances = (-SHARPNESS * foreseen).masked_fill(~exists, -1e9).softmax(1)
        return (squares * known.weight[rows] + 0.5 * (chances * costs).sum(1)).mean()

    def report() -> str:
        foreseen, costs, exists = judge(network, held_out, torch.arange(len(held_out.suits)))
        chosen = foreseen.masked_fill(~exists, 1e9).argmin(1, keepdim=True)
        return f"{costs.gather(1, chosen).sum() / len(unseen):.2f} tricks given away a board"

    train(network, loss_of_batch, report, steps, 0.004, decay)
    network.save(out)


if __name__ == "__main__":
    main()
