import csv
import io
from pathlib import Path

import duckdb
import pyarrow.parquet
import pytest

import trickwise
from support.bridge_files import (
    AUCTION,
    LIN,
    PLAY,
    assert_pbn_keeps_all,
    exported,
    game,
    imported,
    views,
)
from support.commands import command, refusal, write_robot


def test_a_tournament_with_faults_survives_pbn():
    write_robot(
        "shaky.py",
        """
        class Shaky(BridgeRobot):
            def bid(self, view):
                if view.rng.random() < 0.05:
                    raise ValueError('100% "wrong"]\\n\\n{ \\\\')
                return "Pass"

            def play(self, view):
                return "SX" if view.rng.random() < 0.01 else view.legal[0]
        """,
    )
    played = trickwise.run(["sayc+basic", "bbs", "shaky.py:Shaky"], boards=40, seed=3, workers=0)
    assert {row["kind"] for row in played.sql("FROM faults")} == {"exception", "illegal"}
    again = imported(exported(played, "pbn"))
    assert views(again) == views(played)
    assert again.leaderboard() == played.leaderboard()
    assert_pbn_keeps_all(again)


@pytest.mark.parametrize(("scoring", "tag"), [("matchpoints", "MP"), ("board_a_match", "BAM")])
def test_other_margins_are_not_exported_as_imps(scoring, tag):
    played = trickwise.run(["sayc", "bbs"], boards=2, workers=0, rules={"scoring": scoring})
    text = exported(played, "pbn").read_text()
    assert text.count(f'[Scoring "{tag}"]') == 4
    assert "IMP" not in text


def test_a_tournament_survives_lin():
    played = trickwise.run(["sayc+basic", "bbs", "passive"], boards=30, seed=3, workers=0)
    assert views(imported(exported(played, "lin"))) == views(played)


def test_tables_with_a_contract_and_no_play_are_exported():
    rules = {"play": "double_dummy"}
    played = trickwise.run(["sayc", "bbs"], boards=6, seed=3, workers=0, rules=rules)
    assert views(imported(exported(played, "pbn"))) == views(played)
    assert "Calls" in played.show(1)


def test_awkward_text_survives_pbn():
    lin = LIN.replace("s,w,n,e", '#,##x,"]\\,=1+1').replace("mc|", "nt|a } b|mc|")
    pbn = game("{two\n\nlines}\n" + AUCTION + PLAY, Result="^13", Score="60%", Odd="a\\\\", Room="")
    results = imported(lin, pbn)
    assert results.sql("SELECT tricks FROM results") == [{"tricks": 9}, {"tricks": 13}]
    assert_pbn_keeps_all(results)
    assert "'=1+1" in exported(results, "csv").read_text()


def test_four_passes_and_the_order_of_lin_hands():
    results = imported(game('[Auction "N"]\nPass Pass Pass Pass\n'))
    text = command("export", results.folder, "--to", "pbn").stdout
    assert '[Declarer ""]\n[Contract "Pass"]\n[Result ""]\n[Score "NS 0"]' in text
    results.export("lin", stream := io.StringIO())
    assert "md|3SAHJ862DJ942CAQ93,SJ762HAT975DQ5C65,S9H43DKT763CKJ742," in stream.getvalue()


@pytest.mark.long_run
@pytest.mark.parametrize("name", ["bridge", "spades", "schafkopf"])
def test_tabular_exports_hold_the_views(name):
    robots = ["bbs", "passive"] if name == "bridge" else ["random", "heuristic"]
    results = trickwise.run(robots, game=name, boards=3, seed=1, workers=0)
    rows = results.sql("FROM results")
    assert pyarrow.parquet.read_table(exported(results, "parquet")).to_pylist() == rows
    with exported(results, "csv").open() as file:
        listed = [(row["board"], row["north"], row["scores"]) for row in csv.DictReader(file)]
    assert listed == [(str(row["board"]), row["north"], str(row["scores"])) for row in rows]
    with duckdb.connect(exported(results, "duckdb"), read_only=True) as stock:
        for view in ("results", "swings", "faults", "leaderboard", "head_to_head"):
            query = f"FROM {view} ORDER BY ALL"
            assert stock.sql(query).fetchall() == results.connect().sql(query).fetchall()


def test_pbn_is_in_the_export_format_and_still_keeps_all():
    long = "Zoë said " * 90 + "\\ so"
    sections = f'{{{long}}}\n[ATable "a;b"]\n1 2\n"{long}" 3\n' + AUCTION.replace("1S", "1S!")
    sections += PLAY.replace("CK", "CK??")
    results = imported(game(sections + f'[Note "1:{long}"]\n', Zed="z", Annotator=long, West=long))
    lines = exported(results, "pbn").read_bytes().split(b"\r\n")
    assert all(len(line) <= 253 and b"\n" not in line for line in lines)
    tags = [line[1:].split()[0].decode() for line in lines if line.startswith(b"[")]
    assert tags[15:] == ["Annotator", "Zed", "Auction", "Play", "ATable"]
    assert {b"Pass 1S $1 Pass 2S", b"C3 C6 CK $10 CT"} <= set(lines)
    assert_pbn_keeps_all(results)
    assert "!" not in exported(results, "lin").read_text()


@pytest.mark.parametrize("to", ["pbn", "lin"])
def test_robots_may_be_named_as_an_unknown_player_is(to):
    played = trickwise.run(["?=bbs+basic", "-=passive"], boards=10, seed=3, workers=0)
    assert views(imported(exported(played, to))) == views(played)


def test_the_database_suits_older_duckdbs_and_any_path():
    Path("a?b*").mkdir()
    imported(LIN).export("duckdb", "a?b*/why?.duckdb")
    [file] = Path("a?b*").iterdir()
    with duckdb.connect(file.rename("plain.duckdb"), read_only=True) as stock:
        assert stock.sql("SELECT ns_score FROM results").fetchall() == [(-140,)]
        query = "SELECT tags['storage_version'] FROM duckdb_databases() WHERE path IS NOT NULL"
        assert stock.sql(query).fetchall() == [("v1.0.0+",)]


def test_refusals():
    results = trickwise.run(["random", "heuristic"], game="spades", boards=1, workers=0)
    Path("mine.csv").write_text("mine")
    for to, out, message in [
        ("csv", "mine.csv", "already exists"),
        ("csv", "absent/a.csv", "no folder"),
        ("csv", "", "name is empty"),
        ("pbn", "a.pbn", "is for bridge"),
    ]:
        with pytest.raises(trickwise.UsageError, match=message):
            results.export(to, out)
    assert Path("mine.csv").read_text() == "mine"
    assert "--out FILE" in refusal("export", results.folder, "--to", "parquet")


def test_an_assigned_contract_is_exported_without_calls_and_is_not_mixed_in_silence(caplog):
    options = {"boards": 20, "seed": "s", "workers": 0}
    results = trickwise.run(["basic", "passive"], assigner="standard", out="assigned", **options)
    results.export("pbn", "assigned.pbn")
    again = trickwise.import_files("assigned.pbn", out="again")
    query = "SELECT board, contract, declarer, play, ns_score FROM results ORDER BY board, table_no"
    assert again.sql(query) == results.sql(query)
    assert not again.sql("FROM results WHERE len(auction) > 0")
    trickwise.run(["basic", "passive"], out="bid", **options)
    trickwise.Results("assigned", "bid")
    assert "differ in their rules (assigner)" in caplog.text
