"""The sequential test: its error rates, and where it stops."""

import numpy as np
import pytest

import trickwise
from support.commands import all_rows, as_json, command, shard_files
from support.players import WILD
from trickwise.tournament.running import shard_queue
from trickwise.tournament.schedule.sprt import SprtState
from trickwise.tournament.store.manifest import Sprt

RUNS = 1000
CLOSE = "heuristic", "heuristic,aggression=0.1"


def passes(rng, test, margin, tied):
    """Whole IMPs with bridge's spread, and a share of the boards tied."""
    progression = SprtState(test, 24)
    while not progression.is_decided:
        swings = np.round(rng.normal(margin / (1 - tied), 6, 4000))
        progression.feed(swings * (rng.random(4000) >= tied))
    return progression.ratio > 0


@pytest.mark.parametrize(
    ("test", "tied"),
    [
        (Sprt(0, 0.2, 0.05, 0.05), 0),
        (Sprt(-0.3, 0.3, 0.01, 0.1), 0),
        (Sprt(0, 0.2, 0.05, 0.05), 0.98),
        (Sprt(0, 0.02, 0.05, 0.05), 0.98),
    ],
)
def test_it_keeps_its_error_rates(test, tied):
    rng = np.random.default_rng(7)
    for margin, is_right, rate in ((test.low, False, test.alpha), (test.high, True, test.beta)):
        errors = np.mean([passes(rng, test, margin, tied) != is_right for _ in range(RUNS)])
        assert errors <= rate + 2 * np.sqrt(rate * (1 - rate) / RUNS)
        if not tied:  # Nor is it far stricter than it says, which would waste boards.
            assert errors >= rate / 3


@pytest.mark.long_run
def test_the_stopping_point_does_not_depend_on_the_workers(monkeypatch):
    line = "match", *CLOSE, "--game=spades", "--sprt", "0", "15", "--seed=s"
    first = as_json(*line, "--workers=2", "--out=two")
    monkeypatch.setattr(shard_queue, "MAX_BOARDS", 37)
    options = {"game": "spades", "sprt": (0, 15), "seed": "s", "workers": 0}
    early = trickwise.match(*CLOSE, boards=150, out="none", **options)
    assert early.sprt.passed is None
    assert early.boards_needed > 150
    assert "do not settle" in early.verdict
    second = trickwise.match(*CLOSE, boards=10**6, out="none", **options)
    assert 150 < second.boards == first["boards"] < 10**5
    assert second.sprt.passed is first["sprt"]["passed"] is not None
    assert all_rows("two") == all_rows("none")
    shard_files("none")[0].write_bytes(b"damaged")
    assert trickwise.match(*CLOSE, out="none", **options) == second
    with pytest.raises(trickwise.UsageError, match="the sequential test was"):
        trickwise.match(*CLOSE, out="none", **options | {"sprt": (0, 5)})
    with pytest.raises(trickwise.UsageError, match="must come first"):
        trickwise.match(*CLOSE[::-1], out="none", **options)


@pytest.mark.parametrize(
    ("game", "better", "worse"),
    [("bridge", "sayc+basic", WILD), ("schafkopf", "heuristic", "random")],
)
def test_the_status_can_follow_the_verdict(game, better, worse):
    options = "--game", game, "--workers=0", "--sprt", "0", "1", "--gate"
    assert " passes: " in command("match", better, worse, *options).stdout
    assert " fails: " in command("match", worse, better, *options, status=1).stdout


def test_a_robot_that_has_not_changed_is_settled_too():
    assert trickwise.match("bbs", "bbs", sprt=(-0.1, 0), workers=0).passed
    result = trickwise.match("bbs", "bbs", sprt=(0, 0.1), workers=0)
    assert (result.sprt.passed, result.winner) == (False, None)
    assert result.boards < 2000


def test_an_unsettled_match_says_how_many_boards_it_would_take():
    result = trickwise.match(*CLOSE, game="spades", boards=20, seed="s", workers=0)
    errors = abs(result.mean) / ((result.high - result.mean) / 1.96)
    assert result.boards_needed == pytest.approx(20 * (2.8 / errors) ** 2, rel=0.1)


@pytest.mark.parametrize("sprt", [(1, 0), (0,), "ab", (0, float("nan"))])
def test_bad_bounds_are_refused(sprt):
    with pytest.raises(trickwise.UsageError, match="sprt"):
        trickwise.match("bbs", "basic", sprt=sprt)


@pytest.mark.parametrize("sprt", [(-0.25, 0.25), (-0.25, 0.26), (-0.26, 0.25)])
def test_ties_end_a_test_whose_margins_lie_either_side_of_zero(sprt):
    result = trickwise.match("bbs", "bbs", sprt=sprt, workers=0)
    assert (result.sprt.passed, result.winner) == (sprt[0] < -sprt[1], None)
    assert result.boards < 1000


def test_a_few_untied_boards_do_not_keep_it_going():
    progression = SprtState(Sprt(0, 0.2, 0.05, 0.05), 24)
    progression.feed([3, 0, 0, -1] + [0] * 100_000)
    assert progression.is_decided
    assert progression.ratio < 0
    assert progression.boards < 2000


def test_the_rarest_swings_that_give_the_higher_margin_do_not_fail_it():
    rng, failures = np.random.default_rng(3), 0
    for _ in range(RUNS):
        progression = SprtState(Sprt(0, 0.2, 0.05, 0.05), 24)
        while not progression.is_decided:
            progression.feed(24 * (rng.random(20_000) < 0.2 / 24))
        failures += progression.ratio < 0
    assert failures < 0.05 * RUNS


def test_margins_too_close_together_are_refused_as_such():
    with pytest.raises(trickwise.UsageError, match=r"at least 0\.000001 apart"):
        trickwise.match("bbs", "basic", sprt=(0, 1e-300))
