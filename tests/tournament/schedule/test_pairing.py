"""Gauntlets, Swiss rounds and knockouts, and bridge's ways of scoring."""

from collections import Counter
from itertools import pairwise
from statistics import mean

import pytest

import trickwise
from support.commands import all_rows, as_json, command, shard_files, write_robot
from support.outside import CHECKOUT
from trickwise.core.bridge.victory_points import victory_points
from trickwise.robots import imps

FIELD = ["sayc+basic", "passive", "bbs+basic", "bbs", "sayc", "basic", "twin=basic"]
OPTIONS = {"seed": "s", "workers": 0, "boards": 40}


def test_the_published_victory_points_match():
    published = {15: 12.95, 18: 13.46, 33: 15.63, 45: 17.01, 61: 18.45, 62: 18.53}
    assert {margin: victory_points(margin, 32) for margin in published} == published


@pytest.mark.parametrize("boards", [1, 8, 32, 64, 1000, 10**6])
def test_the_victory_scale_runs_from_ten_to_twenty(boards):
    blitz = int(15 * boards**0.5) + 1
    scale = [round(100 * victory_points(margin, boards)) for margin in range(blitz + 1)]
    steps = [after - before for before, after in pairwise(scale)]
    assert (scale[0], scale[-1]) == (1000, 2000)
    assert min(steps) >= 0
    assert boards > 1000 or steps == sorted(steps, reverse=True)
    assert victory_points(7, boards) + victory_points(-7, boards) == pytest.approx(20)


def test_a_gauntlet_plays_the_first_robot_against_each_and_can_grow():
    trickwise.run(FIELD[:3], format="gauntlet", out="out", **OPTIONS)
    results = trickwise.run(FIELD[:4], format="gauntlet", out="out", **OPTIONS)
    pairs = results.sql("SELECT DISTINCT robot, opponent FROM results ORDER BY ALL")
    assert [tuple(row.values()) for row in pairs] == [
        (FIELD[0], each) for each in sorted(FIELD[1:4])
    ]


def test_a_swiss_pairs_by_points_on_fresh_boards_and_may_go_on(monkeypatch):
    options = {"format": "swiss", "rules": {"scoring": "victory_points"}, "out": "out", **OPTIONS}
    with monkeypatch.context() as patch:  # Else one file would hold every round.
        patch.setattr("trickwise.tournament.store.writer.SMALL_FILE", 0)
        trickwise.run(FIELD, rounds=2, **options)
    shard_files("out")[1].write_bytes(b"damaged")
    results = trickwise.run(FIELD, rounds=5, **options)
    assert all_rows("out") == all_rows(
        trickwise.run(FIELD, rounds=5, **options | {"out": "whole"}).folder
    )
    matches = results.sql("FROM matches ORDER BY stage")
    assert len({(row["robot"], row["opponent"]) for row in matches}) == len(matches) == 5 * 6
    assert max(row["board"] for row in results.sql("FROM swings")) == 200
    first = {row["robot"]: row["points"] for row in matches if row["stage"] == "round 1"}
    leaders = {robot for robot in first if first[robot] >= sorted(first.values())[-2]}
    assert any(
        {row["robot"], row["opponent"]} <= leaders for row in matches if row["stage"] == "round 2"
    )
    for row in results.sql("FROM standings"):
        own = [match["points"] for match in matches if match["robot"] == row["robot"]]
        assert len(own) >= 4
        assert row["points"] == pytest.approx(sum(own) + 10 * (5 - len(own)))
    for robots, boards, message in (
        ([*FIELD, "new=bbs"], 40, "new cannot join"),
        (FIELD, 50, "keeps its 40"),
    ):
        with pytest.raises(trickwise.UsageError, match=message):
            trickwise.run(robots, rounds=5, **options | {"boards": boards})


def test_the_championship_ends_in_semifinals_and_a_final():
    line = "run", CHECKOUT / "examples/championship.toml", "--seed=s", "--workers=0", "--out=out"
    printed = command(*line).stdout
    assert "Knockouts" in printed
    results = trickwise.Results("out")
    matches, standings = results.sql("FROM matches"), results.sql("FROM standings")
    assert Counter((row["stage"], row["boards"]) for row in matches) == {
        ("round robin", 32): 30,
        ("semifinal", 64): 4,
        ("final", 64): 2,
    }
    seeds = [row["robot"] for row in sorted(standings, key=lambda row: -row["points"])]
    semifinals = [row for row in matches if row["stage"] == "semifinal" and row["total"] > 0]
    assert {frozenset((row["robot"], row["opponent"])) for row in semifinals} == {
        frozenset((seeds[0], seeds[3])),
        frozenset(seeds[1:3]),
    }
    [final] = [row for row in matches if row["stage"] == "final" and row["total"] > 0]
    assert {final["robot"], final["opponent"]} == {row["robot"] for row in semifinals}
    assert [row["robot"] for row in standings[:2]] == [final["robot"], final["opponent"]]
    assert command(*line).stdout == printed
    places = {row["robot"]: row["place"] for row in as_json("leaderboard", "out")}
    assert places == {row["robot"]: row["place"] for row in standings}


def test_a_tied_knockout_goes_to_the_higher_qualifier():
    results = trickwise.run(["a=bbs", "b=bbs"], format="knockout", **OPTIONS)
    assert [(row["place"], row["robot"]) for row in results.sql("FROM standings")] == [
        (1, "a"),
        (2, "b"),
    ]


def sign(lead):
    return (lead > 0) - (lead < 0)


@pytest.mark.parametrize(
    ("scoring", "worth", "forfeit"),
    [("matchpoints", lambda lead: 100 * sign(lead), 100), ("cross_imps", imps, 24)],
)
def test_each_table_is_scored_against_the_field(scoring, worth, forfeit):
    write_robot(
        "shy.py",
        "class Shy(BridgeRobot):\n  def bid(self, view): return view.hand.hcp > 19 or 'P'",
    )
    results = trickwise.run([*FIELD[:3], "shy.py"], rules={"scoring": scoring}, **OPTIONS)
    tables = results.sql("SELECT board, north, east, ns_score FROM results")
    failed = {(row["board"], row["opponent"]) for row in results.sql("FROM faults")}
    assert failed

    def against_field(board, north, east):
        field = [row for row in tables if row["board"] == board and row["ns_score"] is not None]
        [own] = [row for row in field if (row["north"], row["east"]) == (north, east)]
        return mean(worth(own["ns_score"] - row["ns_score"]) for row in field if row is not own)

    for board, robot, opponent, margin in map(
        dict.values, results.sql("FROM swings WHERE robot <> 'shy.py'")
    ):
        if opponent == "shy.py" and (board, robot) in failed:
            assert margin == forfeit
        else:
            lead = against_field(board, robot, opponent) - against_field(board, opponent, robot)
            assert margin == pytest.approx(lead / 2)


def test_board_a_match_counts_any_lead_as_one():
    plain, counted = (
        trickwise.run(FIELD[:2], rules={"scoring": scoring}, **OPTIONS)
        for scoring in ("imps", "board_a_match")
    )
    query = "SELECT sum(ns_score * (3 - 2 * table_no)) AS lead FROM results GROUP BY board"
    query += " ORDER BY board"
    margins = counted.sql("SELECT margin FROM swings WHERE robot = ? ORDER BY board", FIELD[:1])
    assert [row["margin"] for row in margins] == [sign(row["lead"]) for row in plain.sql(query)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "swis"}, "Did you mean 'swiss'"),
        ({"rounds": 2}, "rounds is for"),
        ({"format": "swiss", "rounds": 8}, "all met after 7"),
        ({"format": "knockout", "qualifiers": 3}, "power of 2"),
        ({"format": "swiss", "rules": {"scoring": "matchpoints"}}, "needs a round robin"),
        ({"sprt": (0, 1)}, "two robots"),
    ],
)
def test_a_format_that_cannot_work_is_refused(options, message):
    with pytest.raises(trickwise.UsageError, match=message):
        trickwise.run(FIELD, **options)
