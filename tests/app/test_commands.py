"""What the commands print."""

import csv
import io
import re
import subprocess
import sys

import pytest

import trickwise
from support.commands import as_json, command, refusal
from support.terminal import terminal

MATCH = "match", "bbs+basic", "passive", "--boards=200", "--seed=s", "--workers=0"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("results")
    trickwise.run(
        ["bbs+basic", "passive", "@home=bbs+passive"], boards=50, seed="s", workers=0, out=out
    )
    return out


def test_a_match_ends_in_a_sentence_and_names_its_folder():
    done = command(*MATCH)
    sentence = r"bbs\+basic beats passive by [\d.]+ IMPs a board \(95%: [\d.]+ to [\d.]+\)\."
    sentence += r" They differed on \d+ boards, where bbs\+basic leads by [\d.]+ \(95%: .*\)\."
    assert re.fullmatch(sentence, done.stdout.splitlines()[-1])
    assert trickwise.Results(re.search(r"results/\S+", done.stderr)[0]).seed == "s"


def test_a_match_as_json_equals_the_match_from_python():
    printed = as_json(*MATCH)
    result = trickwise.match("bbs+basic", "passive", boards=200, seed="s", workers=0)
    assert printed["robots"] == ["bbs+basic", "passive"]
    for key in ("boards", "unit", "mean", "low", "high", "verdict"):
        assert printed[key] == getattr(result, key)


def test_the_leaderboard_in_each_format(folder):
    rows = as_json("leaderboard", folder)
    assert [row["robot"] for row in rows] == ["bbs+basic", "@home", "passive"]
    text = command("leaderboard", folder).stdout
    assert re.search(rf"1 +bbs\+basic +\+{rows[0]['rating']:.2f} +\+{rows[0]['low']:.2f}", text)
    assert "Head to head" in text
    table = list(csv.DictReader(io.StringIO(command("leaderboard", folder, "--format=csv").stdout)))
    assert [float(row["rating"]) for row in table] == [row["rating"] for row in rows]
    assert table[1]["robot"] == "'@home"  # A spreadsheet would take it for a formula.
    assert len(as_json("leaderboard", folder, "--head-to-head")) == 6


def test_sql_takes_a_query_or_standard_input(folder):
    query = "SELECT count(*) AS tables, max(board) AS last FROM results"
    assert as_json("sql", folder, query) == [{"tables": 300, "last": 50}]
    assert as_json("sql", folder, stdin=f"{query};") == [{"tables": 300, "last": 50}]
    assert as_json("sql", folder, "FROM faults") == []
    assert "nope" in refusal("sql", folder, "SELECT nope FROM results")


def test_the_sql_prompt_outlives_a_mistake(folder):
    with terminal("sql", folder) as screen:
        screen.answer("sql> ", "SELECT nope;")
        screen.expect("Error")
        screen.answer("sql> ", "SELECT 7 *")
        screen.answer("...> ", "count(*) FROM results;")
        screen.expect("2100")
        screen.answer("sql> ", "quit")


@pytest.mark.processes
def test_a_terminal_gets_a_progress_bar_with_rate_and_time_left():
    with terminal(
        "match", "bbs+passive", "passive+basic", "--boards=400000", "--workers=0"
    ) as screen:
        screen.expect(r"\d+%\|.*<\d\d:\d\d, +[\d.]+k boards/s")


def test_show_prints_hands_auction_tricks_and_score_at_both_tables(folder):
    text = command("show", folder, "--board=3", "--robot=bbs+basic", "--robot=@home").stdout
    rows = trickwise.Results(folder).sql(
        "FROM results WHERE board = 3 AND 'passive' NOT IN (north, east) ORDER BY table_no"
    )
    for holding in re.split("[ .]", rows[0]["deal"][2:]):
        assert re.search(f"[♠♥♦♣] {holding or '-'}( |\n)", text)
    for row, part in zip(rows, text.split("Board 3, table")[1:], strict=True):
        calls, tricks = part.partition("Calls")[2].split("Trick")
        assert calls.split()[4:] == row["auction"]
        assert re.findall(r">(\w\w)", tricks) == row["play"][::4]
        assert f"{row['contract']} by {row['declarer']}, {row['tricks']} tricks" in tricks
        assert f"N-S {row['ns_score']:+}" in tricks
    assert len(as_json("show", folder, "--board=3")) == 6
    assert "has no board 51: its last is 50" in refusal("show", folder, "--board=51")


@pytest.mark.parametrize(("game", "tables"), [("spades", 2), ("schafkopf", 8)])
def test_show_knows_every_game(game, tables):
    results = trickwise.run(["heuristic", "random"], game=game, boards=3, seed="s", workers=0)
    text = results.show(2)
    [swing] = results.sql("FROM swings WHERE board = 2 AND robot = 'heuristic'")
    assert text.count("Board 2, table") == tables
    assert text.endswith(f"heuristic gains {swing['margin']:g} {results.unit} on random.")


def test_help_and_robots_load_no_heavy_library():
    code = (
        "import sys, trickwise.commands.main, trickwise.robots;"
        "import trickwise.tournament.workers.child_main;"
        "print(*{'ray', 'pyarrow', 'duckdb', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", code]).strip() == b""
