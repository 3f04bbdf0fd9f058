"""Given and filtered deals, and assigned contracts, in tournaments."""

from pathlib import Path

import pytest

import trickwise
from support.commands import all_rows, command, refusal, write_robot
from trickwise.robots import Deal, assign_contract

AIDES = """
def opens_1nt(deal, most=17):
    hand = deal[deal.dealer]
    return hand.is_balanced and 15 <= hand.hcp <= most

def slam(deal):
    return "6NTX", deal.dealer.left

def broken(deal):
    return deal.nroth
"""
OPTIONS = {"seed": "s", "workers": 0}


@pytest.fixture(autouse=True)
def aides(scratch_folder):
    write_robot("aides.py", AIDES)


def deals_of(results):
    rows = results.sql("SELECT deal, dealer FROM results WHERE table_no = 1 ORDER BY board")
    return [Deal(row["deal"], row["dealer"]) for row in rows]


def test_a_filter_and_an_assigner_give_the_same_rows_anywhere():
    line = "match", "basic", "passive", "--boards=40", "--seed=s"
    line += "--filter=aides.py:opens_1nt,most=15", "--assigner=aides.py:slam"
    command(*line, "--workers=0", "--isolate", "--out=here")
    command(*line, "--workers=2", "--out=there")
    assert all_rows("here") == all_rows("there")
    results = trickwise.Results("here")
    deals = deals_of(results)
    assert len(set(deals)) == 40
    assert all(deal[deal.dealer].hcp == 15 for deal in deals)
    for row in results.sql("FROM results"):
        assert (row["contract"], row["declarer"]) == ("6NTX", deals[row["board"] - 1].dealer.left)


def test_the_standard_assigner_compares_play_alone():
    results = trickwise.run(["sayc+basic", "bbs+basic"], assigner="standard", boards=200, **OPTIONS)
    assert results.match("sayc+basic", "bbs+basic").tied == 200
    for row in results.sql("FROM results"):
        assert (row["contract"], row["declarer"]) == (
            assign_contract(row["deal"]) or ("Pass", None)
        )


@pytest.mark.parametrize("game", ["bridge", "schafkopf"])
def test_given_deals_are_played_in_order_and_can_be_added_to(game):
    table = trickwise.Table(game, seed="other")
    deals = [table.start_board() or table.deal for _ in range(50)]
    robots = ["bbs", "basic"] if game == "bridge" else ["random", "heuristic"]
    Path("deals.txt").write_text("# Mine\r\n\r\n" + "\r\n".join(map(str, deals)), "utf-16")
    trickwise.run(robots, game=game, deals=deals[:20], out="out", **OPTIONS)
    results = trickwise.run(robots, game=game, deals="deals.txt", out="out", **OPTIONS)
    rows = results.sql("SELECT hands, dealer FROM results WHERE table_no = 1 ORDER BY board")
    assert [Deal(row["hands"], row["dealer"]) for row in rows] == deals
    for other, message in ((deals[::-1], "deals were others"), (None, "deals were others")):
        with pytest.raises(trickwise.UsageError, match=message):
            trickwise.run(robots, game=game, deals=other, out="out", **OPTIONS)
    with pytest.raises(trickwise.UsageError, match="more than the 50 deals"):
        trickwise.run(robots, game=game, deals=deals, boards=51, **OPTIONS)


def test_a_changed_filter_is_refused():
    options = {"boards": 3, "out": "out", **OPTIONS}
    trickwise.match("bbs", "basic", filter="aides.py:opens_1nt", **options)
    with pytest.raises(trickwise.UsageError, match=r"the filter was aides\.py:opens_1nt"):
        trickwise.match("bbs", "basic", **options)
    with pytest.raises(trickwise.UsageError, match="the filter had parameters"):
        trickwise.match("bbs", "basic", filter="aides.py:opens_1nt,most=16", **options)


def test_bad_deals_and_functions_are_named():
    Path("deals.txt").write_text("\nN:AKQ\n")
    line = "match", "bbs", "basic", "--workers=0"
    assert "deals.txt, line 2" in refusal(*line, "--deals=deals.txt")
    assert "Did you mean 'slam'" in refusal(*line, "--assigner=aides.py:slan")
    assert "nroth" in command(*line, "--filter=aides.py:broken", status=1).stderr
    with pytest.raises(trickwise.UsageError, match="top level"):
        trickwise.match("bbs", "basic", filter=lambda deal: True)


def test_robots_read_their_opponents_cards():
    source = """
        class Nosy(BridgeRobot):
            def bid(self, view):
                print(view.convention_card(view.seat.left).system)
                return "Pass"
    """
    write_robot("nosy.py", source)
    for isolate in (False, True):
        result = trickwise.match("nosy.py", "sayc", boards=1, isolate=isolate, **OPTIONS)
        assert set((result.folder / "robots.log").read_text().split()) == {"SAYC"}
