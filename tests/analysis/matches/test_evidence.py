"""A figure says what it rests on, and unlike figures are not added up."""

import pytest

import trickwise
from support.commands import write_robot

QUICK = {"seed": "evidence", "workers": 0}
RARELY = """
class Rarely(BridgeRobot):
    def bid(self, view):
        return "7NT" if view.hand.hcp > 21 and "7NT" in view.legal else "Pass"

    def play(self, view):
        return super().play(view)
"""
SHAKY = """
class Shaky(BridgeRobot):
    def bid(self, view):
        return "Nonsense" if view.hand.hcp > 17 else "Pass"
"""


def test_folders_are_combined_only_if_their_deals_passed_the_same_filter():
    for name, points in ("strong", 15), ("fair", 12):
        write_robot(f"{name}.py", f"def keep(deal): return deal['N'].hcp >= {points}")
    filters = {"plain": None, "strong": "strong.py:keep", "fair": "fair.py:keep"}
    for out, keep in (filters | {"again": filters["strong"]}).items():
        trickwise.match("bbs+basic", "passive", boards=5, workers=0, filter=keep, out=out)
    assert trickwise.Results("strong", "again").leaderboard()[0].boards == 10
    for pair in ("plain", "strong"), ("strong", "plain"), ("strong", "fair"):
        with pytest.raises(trickwise.UsageError, match="did not filter their deals alike"):
            trickwise.Results(*pair)


def test_a_sequential_test_beyond_its_bound_says_what_it_waits_for():
    write_robot("rarely.py", RARELY)
    result = trickwise.match("rarely.py", "passive", sprt=(0, 0.05), boards=1500, **QUICK)
    assert result.sprt.passed is None
    assert result.sprt.llr < result.sprt.lower_bound
    untied = result.won + result.lost
    assert f"waits for 100 boards that are not tied, and has {untied}." in result.verdict


def test_a_third_robots_forfeits_are_told_as_its_own():
    write_robot("shaky.py", SHAKY)
    result = trickwise.match("bbs", "sayc", against="shaky.py", boards=100, **QUICK)
    faults = len(trickwise.Results(result.folder).sql("FROM faults"))
    assert (result.faults, result.against_faults) == ((0, 0), faults)
    assert f"shaky.py, their opponent, forfeited boards through {faults} faults." in result.verdict


def test_a_join_with_first_partings_counts_each_margin_once():
    results = trickwise.run(["heuristic", "random"], game="schafkopf", boards=30, **QUICK)
    total = "SELECT sum(margin) AS total FROM {} WHERE robot = 'random'"
    joined = "swings JOIN {} USING (board, robot, opponent)"
    once = results.sql(total.format("swings"))
    assert results.sql(total.format(joined.format("first_partings"))) == once
    assert (
        results.sql(total.format(joined.format("partings")).replace("(margin", "(swings.margin"))
        != once
    )
