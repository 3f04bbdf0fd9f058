"""Ratings, intervals and verdicts."""

import numpy as np
import pytest
from scipy import stats

import trickwise
from support.commands import command
from trickwise.analysis.stats import ratings

ROBOTS = ["passive", "bbs=bbs+passive", "basic=passive+basic", "bbs+basic"]


@pytest.mark.parametrize("boards", [2, 5, 7, 30, 2000])
def test_a_match_has_students_interval(boards):
    result = trickwise.match("bbs+basic", "passive", boards=boards, seed="s", workers=0)
    rows = trickwise.Results(result.folder).sql("FROM swings WHERE robot = 'bbs+basic'")
    margins = [row["margin"] for row in rows]
    interval = stats.ttest_1samp(margins, 0).confidence_interval()
    assert result.mean == pytest.approx(np.mean(margins))
    assert (result.low, result.high) == pytest.approx(interval, abs=1e-3)


def test_a_round_robins_intervals_treat_each_deal_as_one_observation(monkeypatch):
    monkeypatch.setattr(ratings, "WINDOW_ROWS", 500)
    results = trickwise.run(ROBOTS, boards=300, seed="s", workers=0)
    standings = results.leaderboard()
    for standing in standings:
        # In a complete round robin, least squares comes to this on each deal.
        query = "SELECT sum(margin) / 4 AS rating FROM swings WHERE robot = ? GROUP BY board"
        by_deal = [row["rating"] for row in results.sql(query, [standing.robot])]
        interval = stats.ttest_1samp(by_deal, 0).confidence_interval()
        assert standing.rating == pytest.approx(np.mean(by_deal))
        assert (standing.low, standing.high) == pytest.approx(interval)
        assert standing.boards == 900
    assert [standing.rank for standing in standings] == [1, 2, 3, 4]
    assert standings[0].robot == "bbs+basic"
    assert results.sql("FROM leaderboard") == [vars(standing) for standing in standings]


def verdict(mean, low, high, won=50, tied=20, lost=30):
    fixed = {"unit": "IMPs", "faults": (0, 0), "details": {}, "seed": "", "folder": None}
    figures = {"mean": mean, "low": low, "high": high, "won": won, "tied": tied, "lost": lost}
    return str(trickwise.MatchResult(robots="AB", boards=won + tied + lost, **figures, **fixed))


def test_a_verdict_names_the_winner_only_when_the_boards_settle_it():
    assert verdict(1.24, 0.87, 1.61) == "A beats B by 1.24 IMPs a board (95%: 0.87 to 1.61)."
    assert verdict(-1.24, -1.61, -0.87) == "B beats A by 1.24 IMPs a board (95%: 0.87 to 1.61)."
    assert "by 0.0040 IMPs a board (95%: 0.0010 to 0.0070)" in verdict(0.004, 0.001, 0.007)
    assert verdict(0.3, -0.1, 0.7).startswith("The boards do not settle it: A leads B by 0.30")
    assert "only 2 boards swung" in verdict(5, 5, 5, won=2, tied=0, lost=0)
    assert "tied all 9" in verdict(0, 0, 0, won=0, tied=9, lost=0)


def test_one_board_has_no_interval():
    results = trickwise.run(ROBOTS, boards=1, workers=0)
    assert all(row.low is None and row.rating is not None for row in results.leaderboard())
    assert results.match("bbs", "basic").winner is None


def test_groups_that_never_met_are_listed_apart():
    for out, robots in (("one", ["sayc+basic", "bbs"]), ("two", ["bbs+basic", "basic"])):
        trickwise.match(*robots, boards=50, workers=0, out=out)
    done = command("leaderboard", "one", "two")
    assert "2 groups that never met" in done.stderr
    first, second = done.stdout.partition("Head to head")[0].split("Group ")[1:]
    assert ("bbs+basic" in first, "sayc" in first, "sayc" in second) == (True, False, True)
    trickwise.match("bbs", "basic", boards=50, workers=0, out="link")
    assert not command("leaderboard", "one", "two", "link").stderr
