"""Solves seeded deals for training. Each run carries on from where its file ends."""

import json
import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

import trickwise
from trickwise.core.bridge.solver.solving import most_tricks, tricks_by_card
from trickwise.robots import PlayView, Seat, Strain, solve_table

NOTRUMP_SHARE = 0.3
"""Notrump is the harder to learn, so it gets more than a fifth of the deals."""
SLIPS = 0.15
"""How often the perfect player of a first round plays at random, to reach worse positions too."""
BIDDERS = ("sayc", "sayc", "bbs")


def solved_strain(seed: str, board: int, _player: str | None, ranks: int = 13) -> dict[str, Any]:
    """A deal with each declarer's tricks in one strain. New deals teach more than strains."""
    table, rng = trickwise.Table("bridge", seed=seed), random.Random(f"{seed} {board}")
    table.start_board(board)
    strain = Strain.NOTRUMP if rng.random() < NOTRUMP_SHARE else rng.choice(list(Strain)[:4])
    hands = [hand.mask for hand in table.deal]
    if ranks < 13:
        pack = [1 << 16 * suit + rank for suit in range(4) for rank in range(13 - ranks, 13)]
        rng.shuffle(pack)
        hands = [sum(pack[seat::4]) for seat in range(4)]
    tricks = [ranks - most_tricks(hands, strain, declarer.left) for declarer in Seat]
    return {"hands": hands, "strain": strain.code, "tricks": tricks}


def solved_table(seed: str, board: int, _player: str | None) -> dict[str, Any]:
    """A deal with its tricks by strain, from clubs, and by declarer, from North."""
    table = trickwise.Table("bridge", seed=seed)
    table.start_board(board)
    tricks = solve_table(table.deal)
    return {"hands": [*map(str, table.deal)], "tricks": [tricks[strain] for strain in Strain]}


def solved_play(seed: str, board: int, player: str | None) -> dict[str, Any]:
    """A board's actions, and at each the tricks that every legal card would give away."""
    table, rng = trickwise.Table("bridge", seed=seed), random.Random(f"{seed} {board}")
    table.seat("NESW", f"{rng.choice(BIDDERS)}+{player or 'passive'}")
    table.start_board(board)
    actions, costs = [], []
    while not table.is_over:
        view, cost = table.view(), {}
        if isinstance(view, PlayView) and len(view.legal) > 1:
            hands = [(hand - view.played).mask for hand in table.deal]
            trick = view.trick
            worth = tricks_by_card(hands, view.contract.strain, trick.leader, trick.cards)
            cost = {card: max(worth.values()) - tricks for card, tricks in worth.items()}
        if cost and not player and rng.random() > SLIPS:
            actions.append(table.step(rng.choice([card for card in view.legal if not cost[card]])))
        else:
            actions.append(table.step())
        costs.append(cost)
    return {"seed": seed, "board": board, "actions": actions, "costs": costs}


def records(*files: Path) -> Iterator[dict[str, Any]]:
    for file in files:
        yield from map(json.loads, file.read_text().split("\n")[:-1])


KINDS: dict[str, Callable[[str, int, str | None], dict[str, Any]]] = {
    "tricks": solved_strain,
    "short": partial(solved_strain, ranks=10),  # Many times quicker, and it teaches nearly as much.
    "tables": solved_table,
    "cards": solved_play,
}


@click.command()
@click.argument("kind", type=click.Choice(list(KINDS)))
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--deals", type=int, required=True)
@click.option("--player", help="Who plays the cards.  [default: a perfect player with slips]")
def main(kind: str, file: Path, deals: int, player: str | None) -> None:
    """Solve deals into FILE, whose name without its ending is the seed."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("ab+", buffering=0) as output:
        done = file.read_bytes()
        output.truncate(done.rfind(b"\n") + 1)
        for board in range(done.count(b"\n") + 1, deals + 1):
            output.write(json.dumps(KINDS[kind](file.stem, board, player)).encode() + b"\n")


if __name__ == "__main__":
    main()
