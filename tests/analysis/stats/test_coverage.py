"""Seeded simulations: intervals and rank ranges claim no more than they should."""

from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

import trickwise
from trickwise.analysis.database.margins import Margins, pair_totals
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
