"""Runs the rounds of training on Ray, and saves as it goes."""

import os
from contextlib import closing
from pathlib import Path
from typing import Any

import click
import numpy as np

from training.neural import gathering, model
from training.solving import records
from trickwise.core.files import new_file
from trickwise.robots.loading.entrant import Needs
from trickwise.tournament.pools.ray.connection import RayConnection

VERSION = 1
TABLES = 1024
"""In all, however many workers share them."""
MOST_WORKERS = 16
"""With more, each would spend longer sending its gradients than working them out."""
IMITATION_RATE, RATE = 2e-3, 5e-4
FIRST_DOUBT, LAST_DOUBT = 0.25, 0.08
POOL, ROUNDS_APART = 12, 250
"""So many of its earlier selves are kept as opponents, each so many rounds after the last."""
SAVE_EVERY, DEAL_EVERY = 50, 1000


class Progress:
    """All that a run needs to carry on."""

    def __init__(self, file: Path, seed: str, imitation: int) -> None:
        self.file, self.rounds = file, 0
        self.terms: dict[str, Any] = {"version": VERSION, "seed": seed, "imitation": imitation}
        self.weights = model.untrained(np.random.default_rng(list(seed.encode())))
        self.moments = [np.zeros((2, *each.shape), np.float32) for each in self.weights]
        self.pool: list[model.Weights] = []
        if file.exists():
            with np.load(file) as saved:
                for name, value in self.terms.items():
                    if saved[name] != value:
                        raise click.UsageError(f"{file} was begun with the {name} {saved[name]}")
                self.rounds, size = int(saved["rounds"]), len(self.weights)
                arrays = [saved[name] for name in saved.files if name.startswith("arr_")]
            groups = [arrays[at : at + size] for at in range(0, len(arrays), size)]
            self.weights, self.moments, *self.pool = groups

    def save(self) -> None:
        with new_file(self.file.with_suffix(".weights")) as draft:
            draft.write_bytes(model.table_of(self.weights).astype("<f2").tobytes())
        arrays = [each for group in (self.weights, self.moments, *self.pool) for each in group]
        with new_file(self.file) as draft, draft.open("wb") as output:
            np.savez(output, *arrays, **self.terms, rounds=self.rounds)


def next_round(progress: Progress, imitation: int, rounds: int) -> tuple[str, list[Any], float]:
    """What the gatherers are to do, what they need for it, and the rate of learning."""
    done = progress.rounds
    if done < imitation:
        rate = IMITATION_RATE * min((done + 1) / model.WARM_UP, 1 - done / imitation)
        return "imitate", [progress.weights], rate
    done -= imitation
    if done % ROUNDS_APART == 0:
        progress.pool = [*progress.pool[1 - POOL :], [each.copy() for each in progress.weights]]
    left = 1 - done / rounds
    doubt = LAST_DOUBT + left * (FIRST_DOUBT - LAST_DOUBT)
    rate = RATE * min((done + 1) / model.WARM_UP, 1, 1.5 * left)
    return "reinforce", [progress.weights, progress.pool[done % len(progress.pool)], doubt], rate


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.argument("solved", type=click.Path(exists=True, path_type=Path), nargs=-1, required=True)
@click.option("--seed", default="neural", show_default=True)
@click.option("--imitation", default=400, show_default=True, help="Rounds of imitation.")
@click.option("--rounds", default=11_000, show_default=True, help="Rounds of self-play.")
@click.option("--workers", type=click.IntRange(1), help="[default: one for each CPU, up to 16]")
@click.option("--address", help="A Ray cluster to work on.")
def main(
    file: Path,
    solved: tuple[Path, ...],
    seed: str,
    imitation: int,
    rounds: int,
    workers: int | None,
    address: str | None,
) -> None:
    """Train, or carry on with, the run in FILE. Its weights are written beside it."""
    progress, tables = Progress(file, seed, imitation), list(records(*solved))
    if not tables or any(np.shape(each.get("tricks")) != (5, 4) for each in tables):
        raise click.UsageError("SOLVED must be files of `python -m training.solving tables`")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Each worker has one core.
    with closing(RayConnection(address, workers, Needs())) as connection:
        ray, count = connection.ray, min(connection.workers([Needs()]), MOST_WORKERS)
        for module in gathering, model:  # A cluster's nodes have Trickwise, but not these.
            ray.cloudpickle.register_pickle_by_value(module)
        gatherers = [ray.remote(num_cpus=1)(gathering.Gatherer).remote() for _ in range(count)]
        first, end = progress.rounds, imitation + rounds
        while progress.rounds < end:
            if progress.rounds == first or progress.rounds % DEAL_EVERY == 0:
                seeds = [f"{seed} {progress.rounds} {at}" for at in range(count)]
                pairs = zip(gatherers, seeds, strict=True)
                ray.get([each.deal.remote(own, TABLES // count, tables) for each, own in pairs])
            method, needed, rate = next_round(progress, imitation, rounds)
            shared = [*map(ray.put, needed)]
            found = ray.get([getattr(each, method).remote(*shared) for each in gatherers])
            total = [sum(parts) for parts in zip(*found, strict=True)]
            model.improve(progress.weights, progress.moments, total, rate)
            progress.rounds += 1
            if progress.rounds % SAVE_EVERY == 0 or progress.rounds == end:
                progress.save()
                print(f"Round {progress.rounds:,} of {end:,}", flush=True)


if __name__ == "__main__":
    main()
