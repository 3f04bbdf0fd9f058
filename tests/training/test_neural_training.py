"""The script that trains `neural`."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

import trickwise
from support.outside import CHECKOUT
from trickwise.robots import Deal, solve_table
from trickwise.robots.bridge.neural.network import SIZES, Network, network_in


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT)


def some_views():
    table = trickwise.Table(seed="views")
    table.seat("NESW", "sayc")
    for _ in range(5):
        table.start_board()
        while not table.is_over and "Pass" in table.legal:
            yield table.view()
            table.step()


def test_the_gradients_are_those_of_the_compiled_network():
    from training.neural import model

    rng, network, views = np.random.default_rng(0), Network(), list(some_views())
    weights = model.untrained(rng)
    slopes = rng.normal(size=(len(views), model.CALLS)).astype(np.float32)

    def gain(weights):
        network.load(model.table_of(weights))
        return (np.asarray(network.judge(views)[0]) * slopes.ravel()).sum(dtype=float)

    _, facts, ends, bids = map(np.asarray, network.judge(views))
    matrix = sparse.csr_array((np.ones(len(facts), np.float32), facts, ends), (len(bids), SIZES[0]))
    for at, slope in enumerate(model.gradients(weights, model.Lessons(matrix, bids, slopes))):
        step = 1e-2 * slope / np.linalg.norm(slope)
        moved = step if at else model.BLUR @ step
        up, down = (
            [*weights[:at], weights[at] + way * moved, *weights[at + 1 :]] for way in (1, -1)
        )
        assert (gain(up) - gain(down)) / 2 == pytest.approx((slope * step).sum(), rel=0.05)


def test_a_variant_of_a_solved_deal_has_its_own_right_tricks():
    import random

    from training.neural.gathering import variants_of
    from training.solving import solved_table

    variants = variants_of([solved_table("variants", 1, None)], random.Random(0))
    assert len({*variants["deals"]}) > 5
    for deal, tricks in list(zip(*variants.values(), strict=True))[:3]:
        assert [*solve_table(Deal(deal)).values()] == tricks


@pytest.mark.processes
def test_it_learns_on_ray_and_carries_on(tmp_path):
    def train(*arguments):
        line = [sys.executable, "-m", *map(str, arguments)]
        return subprocess.run(line, cwd=CHECKOUT, check=True, capture_output=True, text=True).stdout

    solved, run = tmp_path / "solved.jsonl", tmp_path / "run.npz"
    train("training.solving", "tables", solved, "--deals=1")
    line = "training.neural", run, solved, "--imitation=12", "--workers=1"
    assert train(*line, "--rounds=0") == "Round 12 of 12\n"
    imitated = run.with_suffix(".weights").read_bytes()
    views = list(some_views())
    scores = np.reshape(network_in(run.with_suffix(".weights")).judge(views)[0], (len(views), -1))
    assert (scores.argmax(1) == 0).mean() > 0.5  # Like most of `sayc`'s calls, these are passes.
    assert train(*line, "--rounds=2") == "Round 14 of 14\n"
    assert run.with_suffix(".weights").read_bytes() != imitated
