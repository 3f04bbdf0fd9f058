"""Double-dummy tables that come with deals, IMPs against par, and each card's cost."""

from pathlib import Path

import pytest

import trickwise
from support.commands import as_json
from support.outside import shared_file
from trickwise.core.bridge import double_dummy, trick_cache, trick_tables
from trickwise.core.bridge.files.deals import deals_in
from trickwise.results import dataset_of
from trickwise.robots import Deal, imps
from trickwise.workbench.solve_board import solve_board

# The first line of sol10.txt, in DDS's own examples.
GIB = "T5.K4.652.A98542 K6.QJT976.QT7.Q6 432.A.AKJ93.JT73 AQJ987.8532.84.K:65658888888843433232"
DOUBLE_DUMMY = {"rules": {"play": "double_dummy"}, "workers": 0, "seed": "solved"}


@pytest.fixture
def solved_afresh(monkeypatch):
    """Each contract that had to be looked up or solved, since no table gave it."""
    asked, look_up = [], trick_cache.look_up
    monkeypatch.setattr(trick_cache, "look_up", lambda key: asked.append(key) or look_up(key))
    return asked


def test_each_format_gives_the_solvers_table():
    Path("gib.txt").write_text(GIB)
    text = shared_file("bridge/endplay_sample.pbn").read_text()
    rows = shared_file("bridge/endplay_example2.pbn").read_text(encoding="latin-1")
    Path("digits.pbn").write_text(text.replace("OptimumResultTable", "OtherTable"))
    Path("rows.pbn").write_text(rows.replace("DoubleDummyTricks", "Other"))
    for path in ("gib.txt", "digits.pbn", "rows.pbn", shared_file("bridge/dds_list100.txt")):
        given = next(deals_in(Path(path)))
        assert trick_tables.by_strain(given.solved) == double_dummy.trick_table(Deal(given.deal))


@pytest.mark.long_run
def test_given_tables_score_a_match_and_are_handed_on(solved_afresh, caplog):
    listed = shared_file("bridge/dds_list100.txt")
    first = trickwise.match("sayc", "bbs", deals=listed, **DOUBLE_DUMMY)
    again = trickwise.match("sayc", "bbs", deals=first.folder, **DOUBLE_DUMMY)
    assert (first.boards, again.mean) == (100, first.mean)
    with trickwise.Results(again.folder) as results:
        with pytest.raises(trickwise.UsageError, match="run `trickwise solve"):
            results.sql("SELECT avg(imps) FROM against_par GROUP BY robot")
        assert not results.sql("FROM par")
        assert "The view par is empty" in caplog.text
        results.solve(workers=0)
        lines = [line for line in listed.read_text().splitlines() if line.startswith("PAR2")]
        pars = [int(line.split('"')[1]) for line in lines]
        assert [row["ns_score"] for row in results.sql("FROM par ORDER BY board")] == pars
        rows = results.sql("""
            SELECT own.*, scores FROM against_par own JOIN results USING (board, table_no)
        """)
    assert not solved_afresh
    assert len(rows) == 400
    for row in rows:
        assert row["imps"] == imps(row["score"] - row["par"])
        assert row["scores"] is None or row["score"] == row["scores"][row["side"] == "EW"]
    means = as_json("solve", again.folder, "--against-par", "--workers=0")
    assert means[0]["mean"] == -means[1]["mean"] != 0


def test_a_wrong_table_is_caught_and_none_is_used(solved_afresh, caplog):
    text = shared_file("bridge/dds_list100.txt").read_text()
    Path("wrong.txt").write_text(text.replace("TABLE 4 9 4 9", "TABLE 4 9 4 5", 1))
    result = trickwise.match("sayc", "bbs", deals="wrong.txt", boards=3, **DOUBLE_DUMMY)
    assert "tables of wrong.txt are not used" in caplog.text
    assert "W makes 9 in S, not 5" in caplog.text
    assert solved_afresh
    assert not list(result.folder.glob("par-*"))


def test_an_imported_files_tables_spare_solving(solved_afresh):
    with trickwise.import_files(shared_file("bridge/endplay_sample.pbn"), out="out") as results:
        results.solve(workers=0)
        assert results.sql("FROM par")
    assert not solved_afresh


@pytest.mark.long_run
def test_each_cards_cost_is_kept(caplog):
    robots = ["sayc+heuristic", "bbs+basic"]
    with trickwise.run(robots, boards=2, seed="costs", workers=0) as results:
        results.sql("SELECT count(*), max(card) FROM cards")
        assert "--cards" not in caplog.text
        assert results.sql("SELECT sum(cost) AS cost FROM cards") == [{"cost": None}]
        assert "--cards" in caplog.text
        results.solve(workers=0, cards=True)
        rows = results.sql("""
            SELECT table_no, trick, seat, card, cost FROM cards WHERE board = 1 AND cost > 0
            ORDER BY table_no, trick, position
        """)
        expected = solve_board(dataset_of(results), 1).costly_cards
        assert [tuple(row.values()) for row in rows] == [(e[0], *e[3:7]) for e in expected] != []
        assert not results.sql("FROM cards WHERE cost IS NULL")
