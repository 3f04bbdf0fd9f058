"""Seeded simulations: intervals and rank ranges claim no more than they should."""

from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

import trickwise
from trickwise.analysis.database.margins import Margins, pair_totals
from trickwise.analysis.stats.any_time import reach_at_any_time
from trickwise.analysis.stats.ratings import rate
from trickwise.results import dataset_of


@pytest.fixture
def simulate():
    """Puts made-up margins behind the real views."""
    connection = dataset_of(trickwise.run(["bbs", "basic"], boards=1, workers=0)).connection
    connection.execute("SET threads = 1")

    def put(**columns):
        connection.register("made_up", pa.table(columns))
        connection.execute("""
            CREATE OR REPLACE TABLE simulated AS FROM made_up;
            CREATE OR REPLACE VIEW stored.margins AS FROM simulated
        """)
        return connection

    return put


@pytest.mark.parametrize("boards", [32, 500])
def test_a_pairs_interval_covers_95_in_100(simulate, boards):
    rng, runs = np.random.default_rng(1), 2000
    # A third tied, and the rest with heavy tails, as IMPs are.
    margins = np.round(rng.laplace(1.5, 5, runs * boards)) * (rng.random(runs * boards) < 2 / 3)
    connection = simulate(
        board=np.tile(np.arange(1, boards + 1), runs),
        robot=np.repeat([f"a{run}" for run in range(runs)], boards),
        opponent=["b"] * (runs * boards),
        margin=margins,
    )
    query = "SELECT avg((1 BETWEEN low AND high)::INT) FROM head_to_head WHERE opponent = 'b'"
    assert 0.93 <= connection.execute(query).fetchone()[0] <= 0.97


def round_robin(simulate, rng, strengths, boards=60):
    """Each robot has its own luck with a deal, which it brings to all its matches."""
    names, pairs = (
        [f"r{at}" for at in range(len(strengths))],
        list(combinations(range(len(strengths)), 2)),
    )
    form = strengths[:, None] + rng.normal(0, 4, (len(names), boards))
    connection = simulate(
        board=np.tile(np.arange(1, boards + 1), len(pairs)),
        robot=np.repeat([names[one] for one, _ in pairs], boards),
        opponent=np.repeat([names[other] for _, other in pairs], boards),
        margin=np.concatenate(
            [form[one] - form[other] + rng.normal(0, 2, boards) for one, other in pairs]
        ),
    )
    return sorted(
        rate(names, {}, pair_totals(connection), Margins(connection, names)),
        key=lambda row: names.index(row.robot),
    )


@pytest.mark.long_run
def test_ratings_on_shared_deals_cover_95_in_100_and_equals_are_seldom_ordered(simulate):
    rng, strengths = np.random.default_rng(2), np.repeat([4.0, -4.0], 5)
    runs = [round_robin(simulate, rng, strengths) for _ in range(200)]
    covered = [
        row.low <= truth <= row.high
        for run in runs
        for row, truth in zip(run, strengths, strict=True)
    ]
    assert 0.93 <= np.mean(covered) <= 0.97
    truth = [(1, 5)] * 5 + [(6, 10)] * 5
    assert (
        np.mean([[(row.best_rank, row.worst_rank) for row in run] == truth for run in runs]) >= 0.92
    )


def test_robots_that_no_match_links_are_not_ordered(simulate):
    connection = simulate(
        board=[*range(1, 21)] * 2,
        robot=["a"] * 20 + ["c"] * 20,
        opponent=["b"] * 20 + ["d"] * 20,
        margin=[9.0, 10.0] * 10 + [1.0, 2.0] * 10,
    )
    rows = rate("abcd", {}, pair_totals(connection), Margins(connection, "abcd"))
    ranges = {row.robot: (row.best_rank, row.worst_rank) for row in rows}
    assert ranges == {"a": (1, 3), "b": (2, 4), "c": (1, 3), "d": (2, 4)}


def test_the_intervals_are_students():
    results = trickwise.run(["bbs", "basic"], boards=1, workers=0)
    for freedom in [1, 2, 5, 6, 9, 30, 1000]:
        [row] = results.sql(f"SELECT stored.t95({freedom}) AS t")
        assert row["t"] == pytest.approx(stats.t.ppf(0.975, freedom), abs=0.001)


@pytest.mark.long_run
def test_a_paired_interval_covers_95_in_100():
    """Real boards, cut into short matches. The truth is the mean of them all."""
    options = {"against": "passive", "boards": 200_000, "seed": "coverage", "workers": 0}
    whole = trickwise.match("bbs+basic", "bbs", **options)
    connection = dataset_of(trickwise.Results(whole.folder)).connection
    [(share,)] = connection.execute(f"""
        CREATE TABLE short AS SELECT * REPLACE ('run ' || (board - 1) // 100 AS robot)
        FROM stored.paired_margins;
        SELECT avg(({whole.mean} BETWEEN low AND high)::INT)
        FROM stored.matches_in('short') WHERE robot LIKE 'run %'
    """).fetchall()
    assert 0.935 <= share <= 0.965


@pytest.mark.long_run
def test_a_field_that_is_no_round_robin_has_intervals_that_hold_the_round_robins_ratings(simulate):
    """Real margins, which do not add up, with a random part of the pairings played."""
    names = ["sayc+heuristic", "bbs+heuristic", "sayc+basic", "bbs+basic", "bbs+passive", "passive"]
    whole = trickwise.run(names, boards=400, seed="s", workers=0)
    truth = {row.robot: row for row in whole.leaderboard()}
    rows = whole.sql("FROM swings WHERE robot < opponent")
    rng, pairs, covered, ranked = (
        np.random.default_rng(3),
        [*combinations(sorted(names), 2)],
        [],
        [],
    )
    fields = [[pair for pair in pairs if name in pair] for name in names]
    fields += [[pairs[at] for at in rng.permutation(15)[:size]] for size in [7, 9, 11] * 10]
    for field in fields:
        kept = [row for row in rows if (row["robot"], row["opponent"]) in field]
        connection = simulate(**{key: [row[key] for row in kept] for key in rows[0]})
        found = rate(names, {}, pair_totals(connection), Margins(connection, names))
        if all(row.boards for row in found):
            covered += [row.low <= truth[row.robot].rating <= row.high for row in found]
            ranked += [
                all(row.best_rank <= truth[row.robot].rank <= row.worst_rank for row in found)
            ]
    print(f"covered {np.mean(covered):.1%}, ranked {np.mean(ranked):.1%}")
    assert np.mean(covered) >= 0.93
    assert np.mean(ranked) >= 0.95


@pytest.mark.parametrize("tied", [0.3, 0.98])
def test_an_interval_for_any_time_holds_at_all_looks_at_once(tied):
    rng, boards, missed = np.random.default_rng(4), np.arange(1, 20_001), []
    for _ in range(200):
        margins = np.clip(np.round(rng.laplace(0, 5, len(boards))), -24, 24)
        margins *= rng.random(len(boards)) > tied
        totals, squares = margins.cumsum(), (margins**2).cumsum()
        looks = np.unique(np.geomspace(1, len(boards), 150).astype(int)) - 1
        reaches = [
            reach_at_any_time(at + 1, squares[at] - totals[at] ** 2 / (at + 1), 24) for at in looks
        ]
        missed.append(any(np.abs(totals[looks] / boards[looks]) > reaches))
    assert np.mean(missed) <= 0.05


def test_a_sequential_tests_interval_is_the_one_for_any_time():
    result = trickwise.match("bbs+basic", "passive", sprt=(0, 1), seed="s", workers=0)
    [row] = trickwise.Results(result.folder).sql("FROM head_to_head WHERE robot = 'bbs+basic'")
    reach = reach_at_any_time(row["boards"], row["sd"] ** 2 * (row["boards"] - 1), 24)
    assert (result.low, result.high) == pytest.approx((row["mean"] - reach, row["mean"] + reach))
