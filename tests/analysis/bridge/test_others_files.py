"""Files that other programs wrote, and another program's reading of ours."""

import re

import pytest

import trickwise
from support.bridge_files import assert_pbn_keeps_all, exported, imported
from support.outside import shared_file

FILES = {
    "ben_bbo_daylong.pbn": (12, 0),
    "ben_christy.pbn": (8, 0),
    "ben_v_wbridge5.pbn": (67, 33),
    "bridge_env_inherited.pbn": (4, 0),
    "bridge_env_result.pbn": (1, 0),
    "bridgebots_usbf_vugraph.lin": (30, 15),
    "endplay_example1.lin": (8, 0),
    "endplay_example2.pbn": (299, 149),
    "endplay_sample.pbn": (2, 0),
    "pbntools_bbo_unplayed.lin": (1, 0),
    "pbntools_kops_8bit.pbn": (108, 0),
}
IN_FILE_ORDER = """
    FROM results JOIN records USING (board, table_no, robot, opponent)
    LEFT JOIN swings USING (board, robot, opponent) ORDER BY line
"""


@pytest.mark.parametrize("name", FILES)
def test_every_recorded_result_equals_ours(name):
    path = shared_file(f"bridge/{name}")
    results = trickwise.import_files(path, out="out", strict=True)
    rows = results.sql(IN_FILE_ORDER)
    assert (len(rows), len(results.sql("FROM swings")) // 2) == FILES[name]
    assert_pbn_keeps_all(results)
    if name.endswith(".lin"):
        return
    games = [text for text in path.read_text("latin-1").split("\n\n") if "[Deal " in text]
    for row, text in zip(rows, games, strict=True):
        tags = dict(re.findall(r'\[(\w+) +"([^"?]+)"', text))
        contract = re.sub("NT?", "NT", tags.get("Contract", "").upper())
        assert (row["contract"] or "").upper() == contract
        assert (row["board"], row["declarer"]) == (int(tags["Board"]), tags.get("Declarer"))
        assert row["tricks"] == (int(tags["Result"].split()[-1]) if "Result" in tags else None)
        if "Score" in tags:
            side, points = tags["Score"].split()
            assert row["ns_score"] == int(points) * (1 if side == "NS" else -1)
        if row["margin"] is not None and "ScoreIMP" in tags:
            sign = 1 if tags["HomeTeam"] == row["robot"] else -1
            assert row["margin"] == sign * int(tags["ScoreIMP"].split()[1])


def test_a_broadcast_s_tables_agree_with_its_list_of_results():
    text = shared_file("bridge/bridgebots_usbf_vugraph.lin").read_text()
    listed = re.search(r"rs\|(.*?)\|", text)
    ours = []
    for row in imported(text.replace(listed[0], "")).sql(IN_FILE_ORDER):
        bid, over = row["contract"][:2], row["tricks"] - 6 - int(row["contract"][0])
        doubled = "x" * row["contract"].count("X")
        ours.append(f"{bid}{row['declarer']}{doubled}{f'{over:+}' if over else '='}")
    assert ours == listed[1].split(",")


@pytest.mark.parametrize("to", ["pbn", "lin"])
@pytest.mark.parametrize("name", [None, *FILES])
def test_endplay_reads_our_exports_to_the_same_boards(name, to):
    parser = pytest.importorskip(f"endplay.parsers.{to}")
    if name:
        results = imported(shared_file(f"bridge/{name}"))
    else:
        results = trickwise.run(["sayc+basic", "bbs"], boards=50, seed=2, workers=0)
    with exported(results, to).open(encoding="utf-8") as file:
        boards = parser.load(file)
    for board, row in zip(boards, results.sql("FROM results"), strict=True):
        assert board.deal.to_pbn() == row["deal"]
        assert (board.board_num, board.info.north or "?") == (row["board"], row["north"] or "?")
        assert board.vul.name == row["vulnerable"].lower().replace("all", "both")
        passes = ["Pass"] * 4 * (to == "lin" and row["contract"] == "Pass")
        assert [_call(call) for call in board.auction] == (row["auction"] or passes)
        if row["auction"]:
            assert board.dealer.abbr == row["dealer"]
        if row["auction"] or (to == "pbn" and row["contract"]):
            cards = [card.suit.name[0].upper() + card.rank.abbr for card in board.play]
            assert [card for card in cards if card != "N2"] == row["play"]
            sign = -1 if row["declarer"] in ("E", "W") else 1
            assert sign * board.contract.score(board.vul) == row["ns_score"]


def _call(call):
    if hasattr(call, "level"):
        return f"{call.level}{'NT' if call.denom.name == 'nt' else call.denom.name[0].upper()}"
    return {"passed": "Pass", "doubled": "X", "redoubled": "XX"}[call.penalty.name]
