"""Given and filtered deals, and assigned contracts, in tournaments."""

from pathlib import Path

import pytest

import trickwise
from support.commands import all_rows, command, logged, refusal, write_robot
from support.players import PLAIN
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


@pytest.mark.processes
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


def test_a_filter_that_no_file_holds_is_used_and_its_share_is_given():
    options = {"boards": 300, "seed": "share", "workers": 0}
    every = deals_of(trickwise.run(["bbs", "basic"], **options | {"boards": 3000}))
    share = sum(deal["N"].hcp >= 15 for deal in every) / len(every)
    result = trickwise.match("bbs", "basic", filter=lambda deal: deal["N"].hcp >= 15, **options)
    assert min(deal["N"].hcp for deal in deals_of(trickwise.Results(result.folder))) == 15
    assert result.kept == pytest.approx(share, abs=0.025)
    assert f"margin over all deals is {result.mean * result.kept:+.2f}" in result.verdict


@pytest.mark.processes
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
        assert set(logged(result.folder)) == {"SAYC"}


def test_a_repeated_deal_is_played_once_however_it_is_written(caplog):
    table = trickwise.Table(seed="other")
    deals = [table.start_board() or table.deal for _ in range(10)]
    turned = [Deal(deal.hands[1:] + deal.hands[:1]) for deal in deals]
    Path("deals.txt").write_text("\n".join(map(str, [deals[0], *deals, *turned, *deals])))
    for given in ("deals.txt", deals * 3):
        assert deals_of(trickwise.run(["bbs", "basic"], deals=given, **OPTIONS)) == deals
    assert "21 repeats will not be played" in caplog.text


@pytest.mark.parametrize("game", ["bridge", "spades", "schafkopf"])
def test_a_results_folder_gives_its_boards_again_and_they_count_once(game):
    robots = ["bbs+basic", "basic"] if game == "bridge" else ["heuristic", "random"]
    first = trickwise.run([*robots, robots[0]], game=game, boards=40, out="first", workers=0)
    command("match", *robots, "--game", game, "--deals=first", "--workers=0", "--out=again")
    query = "FROM results WHERE opponent = ? AND robot = ? ORDER BY ALL"
    again = trickwise.Results("again")
    assert again.sql(query, robots[::-1]) == first.sql(query, robots[::-1]) != []
    for folders in (("first", "again"), ("again", "first")):
        assert trickwise.Results(*folders).match(*robots).boards == 40


def test_boards_that_a_filter_kept_count_once_beside_the_same_seeds_others():
    write_robot("half.py", "def keep(deal): return deal['N'].hcp >= 10")
    plain, kept = (
        trickwise.match("bbs", "basic", boards=50, filter=keep, **OPTIONS).folder
        for keep in (None, "half.py:keep")
    )
    folders = plain, trickwise.match("bbs", "basic", deals=kept, **OPTIONS).folder
    distinct = {deal for folder in folders for deal in deals_of(trickwise.Results(folder))}
    assert 50 < trickwise.Results(*folders).match("bbs", "basic").boards == len(distinct) < 100


def test_an_imported_folder_and_a_wrong_one_as_deals():
    played = trickwise.run(["bbs", "basic"], boards=9, **OPTIONS)
    played.export("pbn", "played.pbn")
    trickwise.import_files("played.pbn", out="imported")
    again = trickwise.run(["bbs", "basic"], deals="imported", **OPTIONS)
    assert all_rows(again.folder) == all_rows(played.folder)
    line = "match", "random", "random", "--game=spades"
    assert "imported holds bridge, not spades" in refusal(*line, "--deals=imported")
    assert "not a Trickwise results folder" in refusal(*line, "--deals=.")


def test_a_stored_row_starts_the_same_board_at_a_table():
    table = trickwise.Table()
    table.seat("NESW", PLAIN)
    for row in trickwise.run([PLAIN] * 2, boards=12, **OPTIONS).sql("FROM results"):
        assert row["deal"].startswith("N:")
        table.start_board(deal=row["deal"], dealer=row["dealer"], vulnerable=row["vulnerable"])
        assert table.play_out()[0] == row["ns_score"]
        assert list(table.actions) == row["auction"] + row["play"]


def test_functions_on_the_command_line_are_found_from_the_working_folder():
    Path("club").mkdir()
    Path("club/t.toml").write_text('robots = ["bbs", "basic"]\nboards = 2\nworkers = 0')
    functions = "--filter=aides.py:opens_1nt", "--assigner=aides.py:slam"
    command("run", "club/t.toml", *functions, "--out=out")
    assert {row["contract"] for row in all_rows("out")["results"]} == {"6NTX"}
