import os
import signal
from pathlib import Path

import pytest

import trickwise
from support.bridge_files import (
    AUCTION,
    HANDS,
    LIN,
    OTHER_DEAL,
    PLAY,
    assert_pbn_keeps_all,
    game,
    imported,
    saved,
)
from support.commands import as_json, command, refusal, running, shard_files

GAME_BID = {"Contract": "4S", "Declarer": "E", "Result": 9}
PART_SCORE = {"Contract": "2S", "Declarer": "E", "Result": 9}
TURNED = PART_SCORE | {"Dealer": "E", "Deal": f"E:{HANDS}", "Declarer": "S"}


def seated(*names):
    return dict(zip(("North", "East", "South", "West"), names * 2, strict=False))


def gains(results):
    return [tuple(row.values()) for row in results.sql("FROM swings WHERE margin > 0")]


@pytest.mark.parametrize(
    ("first", "second", "winner", "loser"),
    [
        (seated("a", "b"), PART_SCORE | seated("b", "a"), "a", "b"),
        (seated("a", "b"), PART_SCORE | seated("b", "a") | {"Board": 17}, "a", "b"),
        (seated("a", "b"), TURNED | seated("a", "b"), "a", "b"),
        ({}, TURNED, "NS", "EW"),
        (seated("a", "a"), TURNED | seated("a", "a"), "Home", "Visitors"),
        ({"Room": "Closed"}, PART_SCORE | {"Room": "Open"}, "Visitors", "Home"),
        (seated(*"abcd"), PART_SCORE | seated(*"efgh"), "a & c & f & h", "b & d & e & g"),
        (
            {"HomeTeam": "x", "VisitTeam": "y", "Room": "Closed"},
            PART_SCORE | {"HomeTeam": "x", "VisitTeam": "y", "Room": "Open"},
            "y",
            "x",
        ),
    ],
)
def test_second_tables_pair_up_even_in_another_file(first, second, winner, loser):
    results = imported(game(**GAME_BID, **first) + game(Board=2, Deal=OTHER_DEAL), game(**second))
    assert gains(results) == [(1, winner, loser, 5)]  # +50 against -140.
    assert [row.robot for row in results.leaderboard()] == [winner, loser]
    assert f"{winner} gains 5 IMPs on {loser}." in results.show(1)
    assert_pbn_keeps_all(results)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (seated("a", "b"), seated("a", "b")),
        (seated("a", "robot"), seated("b", "robot")),
        (seated("a", "b") | {"Scoring": "MP"}, seated("c", "d")),
        ({}, {}),
    ],
)
def test_other_tables_make_no_swing(first, second):
    results = imported(game(**GAME_BID, **first) + game(**PART_SCORE, **second))
    assert results.sql("FROM swings") == results.sql("FROM leaderboard") == []
    assert "tie the board" not in results.show(1)


def test_a_match_that_two_files_hold_is_no_more_evidence():
    text = game(**GAME_BID, **seated("a", "b")) + game(**PART_SCORE, **seated("b", "a"))
    results = imported(text, text)
    assert len(results.sql("FROM results")) == 4
    assert gains(results) == [(1, "a", "b", 5)]
    assert_pbn_keeps_all(results)


def test_a_pairing_is_one_whoever_sits_first():
    other = {"Board": 900_000_000, "Deal": OTHER_DEAL, "Contract": "Pass"}
    text = game(**GAME_BID, **seated("a", "b")) + game(**PART_SCORE, **seated("b", "a"))
    results = imported(text + game(**other, **seated("b", "a")) + game(**other, **seated("a", "b")))
    match = results.match("a", "b")
    assert (match.boards, match.mean) == (2, 2.5)


def test_boards_keep_their_numbers_unless_two_deals_claim_one():
    results = imported(
        game(Board=46), game(Board=46, Deal=OTHER_DEAL), game(Board=None, Dealer="S")
    )
    assert results.sql("SELECT board, tags FROM records") == [
        {"board": 46, "tags": {}},
        {"board": 47, "tags": {}},
        {"board": 48, "tags": {"Board": "46"}},
    ]
    assert_pbn_keeps_all(results)


def test_an_unplayed_board_is_null_throughout():
    [row] = imported(game(Declarer="?", Contract="?", Result="?")).sql("FROM results")
    for column in ("north", "contract", "declarer", "tricks", "ns_score", "scores"):
        assert row[column] is None
    assert (row["deal"], row["auction"], row["play"]) == (f"N:{HANDS}", [], [])


def test_show_tells_a_claim_even_with_no_auction():
    results = imported(
        LIN, game(PLAY, Board=2, Dealer="W", **PART_SCORE), game(AUCTION, Vulnerable=None)
    )
    for board in (7, 2):
        assert "2S by E, 9 tricks, made with 1 over: N-S -140." in results.show(board)
        assert ">CA*" in results.show(board)
    assert "Calls" not in results.show(2)
    assert "Not scored: contract 2S, declarer E." in results.show(1)
    assert "vulnerable" not in results.show(1)
    assert as_json("show", results.folder, "--board", 7, "--robot", "n")[0]["tricks"] == 9


@pytest.mark.long_run
def test_thousands_of_names_on_one_deal():
    pairs = [(f"a{n}", f"b'{n}") for n in range(1100)]
    results = imported(
        "".join(game(**GAME_BID, **seated(a, b)) for a, b in pairs),
        "".join(game(**PART_SCORE, **seated(b, a)) for a, b in pairs),
    )
    assert sorted(gains(results)) == sorted((1, a, b, 5) for a, b in pairs)
    assert "a7 gains 5 IMPs" in results.show(1, "b'7")
    assert "too many to rate" in refusal("leaderboard", results.folder)
    results.export("duckdb", "all.duckdb")


def test_statuses():
    mixed = saved(game(**GAME_BID) + game(Board=2, Deal="N:AK"))
    done = command("import", mixed, saved("words"), "--out", "kept")
    assert f"{mixed}:12: board 2: a deal has four hands" in done.stderr
    assert trickwise.Results("kept").sql("SELECT ns_score FROM results") == [{"ns_score": 50}]
    assert "already holds results" in refusal("import", mixed, "--out", "kept")
    assert "wrote nothing" in refusal("import", mixed, "--out", "out", "--strict", status=1)
    for files, out, message in [
        ([saved(os.urandom(999))], "out/deeper", "no record"),
        ([mixed, "absent.pbn"], "out", "does not exist"),
        ([mixed], ".", "holds something else"),
    ]:
        with pytest.raises(trickwise.TrickwiseError, match=message):
            trickwise.import_files(*files, out=out)
    assert not Path("out").exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_import_leaves_no_results(ending):
    os.mkfifo("pipe")
    with running("import", "pipe", "--out", "out") as process, Path("pipe").open("w") as pipe:
        pipe.write(game() * 2000)
        pipe.flush()
        process.send_signal(ending)
        assert process.wait(30)
    with pytest.raises(trickwise.UsageError):
        trickwise.Results("out")
    assert len(trickwise.import_files(saved(game()), out="out").sql("FROM results")) == 1


def test_damage_to_an_imported_folder_is_noticed():
    folder = imported(game()).folder
    [file] = shard_files(folder)
    file.write_bytes(file.read_bytes().replace(b"ARROW1", b"ARROW2"))
    assert "fails its checksum" in command("sql", folder, "FROM results").stderr
