"""Double-dummy tables, par, bidding-only matches and costly cards."""

import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import trickwise
from support.commands import all_rows, as_json, command
from support.outside import shared_file
from trickwise.core.bridge import double_dummy, trick_cache
from trickwise.core.bridge.par import par
from trickwise.robots import Contract, Deal, Seat, Strain, Vulnerability, imps

BIDDING_ONLY = {"rules": {"play": "double_dummy"}, "seed": "s"}


def listed_deals():
    text = shared_file("bridge/dds_list100.txt").read_text()
    pattern = (
        r'PBN (\d) (\d) \d \d "(.*)".*\n.*\nTABLE (.*)\nPAR "NS (\S+)" "EW (\S+)".*\nPAR2 (.*)'
    )
    for dealer, vulnerable, deal, table, *pars in re.findall(pattern, text):
        tricks = list(map(int, table.split()))
        by_strain = {
            Strain(s): tricks[4 * at :][:4] for at, s in enumerate(["S", "H", "D", "C", "NT"])
        }
        vulnerable = Vulnerability(["None", "All", "NS", "EW"][int(vulnerable)])
        yield Deal(deal, "NESW"[int(dealer)]), vulnerable, by_strain, *pars


@pytest.mark.long_run
def test_tables_equal_the_solvers_own_list(request):
    deals = list(listed_deals())
    assert len(deals) == 100
    for deal, _, tricks, *_ in deals[:: 1 if request.config.getoption("thorough") else 5]:
        assert double_dummy.trick_table(deal) == tricks


def test_par_equals_the_solvers_own_list():
    for deal, vulnerable, tricks, ns_first, ew_first, by_dealer in listed_deals():
        assert par(tricks, Seat.NORTH, vulnerable).ns_score == int(ns_first)
        assert par(tricks, Seat.EAST, vulnerable).ns_score == -int(ew_first)
        found = par(tricks, deal.dealer, vulnerable)
        listed = re.findall(r'"(\d[CDHSN]\*?)-([NESW]+)', by_dealer)
        assert set(found.contracts) == {f"{Contract(bid)} {seats}" for bid, seats in listed}


@pytest.mark.long_run
def test_a_bidding_only_match_solves_only_what_it_must(tmp_path, monkeypatch):
    endplay = pytest.importorskip("endplay")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    result = trickwise.match("sayc", "bbs", boards=14, workers=0, **BIDDING_ONLY)
    results, solved = trickwise.Results(result.folder), set()
    for swing in results.sql("FROM swings WHERE robot = 'sayc'"):
        rows = results.sql("FROM results WHERE board = ? ORDER BY table_no", [swing["board"]])
        assert not any(row["play"] for row in rows)
        if len({(row["contract"], row["declarer"]) for row in rows}) == 1:
            assert (swing["margin"], rows[0]["tricks"]) == (0, None)
            continue
        assert swing["margin"] == imps(rows[0]["ns_score"] - rows[1]["ns_score"])
        for row in (row for row in rows if row["declarer"]):
            strain, leader = Contract(row["contract"]).strain, Seat(row["declarer"]).left
            deal = endplay.types.Deal(
                row["deal"], endplay.types.Player.find(leader), endplay.types.Denom.find(strain)
            )
            best = endplay.dds.solve_board(deal, endplay.dds.solve.SolveMode.OptimalOne)
            assert row["tricks"] == 13 - max(tricks for _, tricks in best)
            solved.add((swing["board"], strain, leader))
    assert 0 < result.tied < 14
    cache = sqlite3.connect(tmp_path / "trickwise" / trick_cache.NAME)
    assert cache.execute("SELECT count(*) FROM solved").fetchone() == (len(solved),)
    monkeypatch.setattr(double_dummy, "most_tricks", None)  # The cache must now do.
    again = trickwise.match("sayc", "bbs", boards=14, workers=0, **BIDDING_ONLY)
    assert all_rows(again.folder) == all_rows(result.folder)


@pytest.mark.long_run
def test_solving_runs_on_ray_and_par_is_kept():
    command(
        "match", "sayc", "bbs", "--boards=5", "--seed=t", "--rule=play=double_dummy", "--out=out"
    )
    pars = as_json("solve", "out")
    assert [row["board"] for row in pars] == [1, 2, 3, 4, 5]
    assert trickwise.Results("out").sql("FROM par ORDER BY board") == pars
    for row in trickwise.Results("out").sql("FROM results WHERE tricks IS NOT NULL"):
        tricks = pars[row["board"] - 1]["tricks"][Contract(row["contract"]).strain]
        assert row["tricks"] == tricks[Seat(row["declarer"])]
    [file] = Path("out").glob("par-*")
    file.write_bytes(file.read_bytes()[:-1] + b"!")
    assert trickwise.Results("out").sql("FROM par") == []


@pytest.mark.long_run
def test_costly_cards_explain_the_whole_gap_to_perfect_play():
    results = trickwise.run(["sayc+basic", "sayc"], boards=1, seed="s", workers=0)
    found = as_json("solve", results.folder, "--board=1")
    assert found["costly_cards"]
    for row in results.sql("FROM results"):
        declarer = Seat(row["declarer"])
        gifts = sum(
            card["cost"] * (-1 if card["seat"] in (declarer, declarer.opposite) else 1)
            for card in found["costly_cards"]
            if card["table_no"] == row["table_no"]
        )
        assert row["tricks"] == found["tricks"][Contract(row["contract"]).strain][declarer] + gifts
    assert "Par is N-S" in command("solve", results.folder, "--board=1").stdout


@pytest.mark.processes
def test_solving_needs_no_other_package():
    code = "import sys; sys.modules['endplay'] = None; from trickwise.__main__ import main; main()"
    line = [sys.executable, "-c", code, "solve", "out"]
    trickwise.match("bbs", "basic", boards=1, workers=0, out="out")
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert trickwise.Results("out").sql("FROM par")
