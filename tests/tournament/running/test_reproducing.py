"""Rows follow from the seed alone."""

from hashlib import sha256

import pytest

import trickwise
from support.commands import all_rows, command
from support.players import BEST_BUILT_IN, PYTHON_ROBOTS, WILD
from trickwise.core.game import COMPILED_GAMES
from trickwise.tournament.running import shard_queue


@pytest.mark.long_run
def test_rows_are_the_same_with_no_worker_one_or_two():
    for workers in range(3):
        robots = WILD, "bbs+basic", "passive"
        command("run", *robots, "--boards=300", "--seed=s", "--workers", workers, "--out", workers)
    assert len(all_rows("0")["results"]) == 3 * 2 * 300
    assert all_rows("0") == all_rows("1") == all_rows("2")


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_rows_are_the_same_with_any_shard_size(game, monkeypatch):
    for size in (1, 7, 1000):
        monkeypatch.setattr(shard_queue, "MAX_BOARDS", size)
        robots = PYTHON_ROBOTS[game], BEST_BUILT_IN[game]
        trickwise.match(*robots, game=game, boards=30, seed="s", workers=0, out=str(size))
    assert not all_rows("1")["faults"]
    assert all_rows("1") == all_rows("7") == all_rows("1000")


@pytest.mark.parametrize("robots", [PYTHON_ROBOTS, BEST_BUILT_IN])
@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_a_robot_against_itself_scores_exactly_zero(game, robots):
    result = trickwise.match(robots[game], robots[game], game=game, boards=200, workers=0)
    assert (result.mean, result.low, result.high, result.tied) == (0, 0, 0, 200)
    assert len(set(result.robots)) == 2
    assert trickwise.Results(result.folder).sql("FROM results WHERE scores[1] <> 0")


def test_another_seed_gives_other_deals_and_every_pairing_gets_the_same():
    deals = {
        seed: trickwise.run(["bbs", "basic", "passive"], boards=50, seed=seed, workers=0).sql(
            "SELECT DISTINCT board, deal, dealer, vulnerable FROM results"
        )
        for seed in "ab"
    }
    assert len(deals["a"]) == len(deals["b"]) == 50
    assert len({row["deal"] for rows in deals.values() for row in rows}) == 100


def test_a_bidder_does_not_disturb_the_random_numbers_of_the_play():
    leads = []
    for bidder in (WILD, "bbs"):
        result = trickwise.match(
            f"{bidder}+passive", "bbs+passive", boards=400, seed="s", workers=0
        )
        rows = trickwise.Results(result.folder).sql("FROM results WHERE declarer IS NOT NULL")
        leads.append({(row["board"], row["declarer"]): row["play"][0] for row in rows})
    common = leads[0].keys() & leads[1].keys()
    assert len(common) > 100
    assert all(leads[0][key] == leads[1][key] for key in common)


@pytest.mark.parametrize("game", ["spades", "schafkopf"])
def test_heuristic_beats_random_at_99_percent(game):
    result = trickwise.match("heuristic", "random", game=game, boards=500, seed="s", workers=0)
    [row] = trickwise.Results(result.folder).sql("FROM head_to_head WHERE robot = 'heuristic'")
    assert row["mean"] - 2.59 * row["sd"] / row["boards"] ** 0.5 > 0


@pytest.mark.parametrize(
    ("game", "signature"), [("spades", "f2039998c54c"), ("schafkopf", "227eec1dc77e")]
)
def test_the_tree_search_keeps_its_signature(game, signature):
    rules = {"hand_limit": 2} if game == "spades" else {}
    options = {"game": game, "rules": rules, "boards": 10, "seed": "sign", "workers": 0}
    assert signature_of(trickwise.run(["ismcts,level=1", "heuristic"], **options)) == signature


@pytest.mark.parametrize(
    ("game", "robots", "rules", "signature"),
    [
        ("bridge", ["sayc+basic", "bbs=bbs+passive", f"Wild={WILD}+passive"], {}, "430bf4c9062d"),
        ("spades", ["heuristic", "random", PYTHON_ROBOTS["spades"]], {}, "68644932611c"),
        ("spades", ["heuristic", "random"], {"jokers": True, "blind_nil_gap": 0}, "dad06b729276"),
        ("schafkopf", ["heuristic", "random"], {"all_pass": "ramsch"}, "9d8609ff2c8b"),
    ],
)
def test_fixed_tournaments_keep_their_signature(game, robots, rules, signature):
    """Tuning must leave these alone. Change one only with a change in how its robots play."""
    results = trickwise.run(robots, game=game, rules=rules, boards=300, seed="sign", workers=0)
    assert signature_of(results) == signature


def signature_of(results):
    return sha256(repr(all_rows(results.folder)).encode()).hexdigest()[:12]
