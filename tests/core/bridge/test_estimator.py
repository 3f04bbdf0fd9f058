"""The trick estimator, against deals that others solved, and scoring by it."""

import math
from hashlib import sha256

import pytest

import trickwise
from support.commands import command
from support.outside import shared_file
from support.tables import boards, new_table
from trickwise.robots import Contract, Deal, Seat, Vulnerability, estimate_score, estimate_tricks

SOLID = Deal("N:AKQJT98765432... .AKQJT98765432.. ..AKQJT98765432. ...AKQJT98765432")


def listed_results():
    """Each result in DDS's own list: a deal, a strain, a declarer and the tricks."""
    lines = shared_file("bridge/dds_list100.txt").read_text().splitlines()
    deals = [Deal(line.split('"')[1]) for line in lines if line.startswith("PBN")]
    tables = [line.split()[1:] for line in lines if line.startswith("TABLE")]
    for deal, table in zip(deals, tables, strict=True):
        for at, tricks in enumerate(table):
            yield deal, ["S", "H", "D", "C", "NT"][at // 4], "NESW"[at % 4], int(tricks)


@pytest.mark.parametrize(("is_notrump", "most"), [(False, 0.62), (True, 0.9)])
def test_the_error_on_deals_that_dds_lists(is_notrump, most):
    misses = [
        estimate_tricks(deal, strain, declarer) - tricks
        for deal, strain, declarer, tricks in listed_results()
        if (strain == "NT") == is_notrump
    ]
    assert math.sqrt(sum(miss**2 for miss in misses) / len(misses)) < most
    assert abs(sum(misses) / len(misses)) < 0.1


def test_estimates_are_the_same_on_every_processor():
    table = new_table("bridge")
    figures = [
        estimate_tricks(table.deal, strain, "N")
        for _ in boards(table, 200)
        for strain in ("C", "S", "NT")
    ]
    assert sha256(repr(figures).encode()).hexdigest()[:12] == "8dd98acb8b53"


def test_turning_the_table_changes_no_estimate():
    table = new_table("bridge")
    for _ in boards(table, 50):
        hands = list(table.deal)
        turned = hands[1:] + hands[:1]
        assert estimate_tricks(hands, "H", "E") == estimate_tricks(turned, "H", "N")


def test_a_score_allows_for_the_error():
    table, between = new_table("bridge"), 0
    for _ in boards(table, 300):
        if 9.4 < estimate_tricks(table.deal, "S", "N") < 9.6:
            score = estimate_score(table.deal, "4S", "N", vulnerable=True)
            assert 150 < score < 400  # Neither the -100 of nine tricks nor the 620 of ten.
            between += 1
    assert between


def test_a_freak_stays_within_thirteen_tricks():
    assert all(0 <= estimate_tricks(SOLID, s, seat) <= 13 for s in "CDHS" for seat in Seat)


@pytest.mark.parametrize("deal", [None, "text", [], list(SOLID)[:3], [SOLID.hands[0]] * 4, [1] * 4])
def test_only_a_whole_deal_is_estimated(deal):
    with pytest.raises(trickwise.UsageError, match="whole bridge deal"):
        estimate_tricks(deal, "S", "N")


def play(*robots, play="estimated", boards=2000, **rules):
    rules = {"play": play, **rules}
    return trickwise.match(*robots, rules=rules, boards=boards, seed="estimated", workers=0)


@pytest.mark.parametrize("scoring", ["imps", "board_a_match", "matchpoints"])
def test_swapping_the_robots_turns_the_margin_exactly(scoring):
    one, other = play("sayc", "bbs", scoring=scoring), play("bbs", "sayc", scoring=scoring)
    assert one.mean == -other.mean > 0
    assert play("a=sayc", "b=sayc", scoring=scoring).tied == 2000


def test_no_card_is_played_and_each_table_has_its_estimate():
    with trickwise.Results(play("sayc", "bbs", boards=50).folder) as results:
        rows = results.sql("FROM results WHERE contract <> 'Pass'")
    for row in rows:
        tricks = estimate_tricks(
            Deal(row["deal"]), Contract(row["contract"]).strain, row["declarer"]
        )
        assert (row["play"], row["tricks"]) == ([], int(tricks + 0.5))


@pytest.mark.long_run
def test_estimated_margins_follow_solved_ones():
    margins = []
    for how in ("estimated", "double_dummy"):
        with trickwise.Results(play("sayc", "bbs", play=how, boards=60).folder) as results:
            rows = results.sql("FROM swings WHERE robot = 'sayc' ORDER BY board")
        margins.append([row["margin"] for row in rows])
    misses = [one - other for one, other in zip(*margins, strict=True)]
    assert sum(miss**2 for miss in misses) < 0.5 * sum(margin**2 for margin in margins[1])


@pytest.mark.parametrize("vulnerable", ["None", Vulnerability.NONE, Vulnerability.EW])
def test_a_boards_vulnerability_is_not_taken_for_true(vulnerable):
    with pytest.raises(trickwise.UsageError, match="True or False for declarer"):
        estimate_score(SOLID, "4S", "N", vulnerable=vulnerable)
    with pytest.raises(trickwise.UsageError, match="True or False for declarer"):
        Contract("4S").score(10, vulnerable=vulnerable)


def test_an_estimated_match_is_exported_with_results_that_can_be_read_back(caplog):
    options = {"rules": {"play": "estimated"}, "boards": 50, "workers": 0}
    with trickwise.run(["sayc", "bbs"], **options) as results:
        results.export("pbn", "out.pbn")
        tables = results.sql(query := "SELECT contract, tricks FROM results ORDER BY ALL")
    assert "likeliest result" in caplog.text
    command("import", "out.pbn", "--out", "back")
    assert trickwise.Results("back").sql(query) == tables


@pytest.mark.parametrize(
    ("robots", "is_warned"),
    [("sayc+heuristic sayc+basic", True), ("heuristic basic", True), ("sayc+basic bbs", False)],
)
def test_card_players_are_not_compared_in_silence_where_no_cards_are_played(
    robots, is_warned, caplog
):
    trickwise.match(*robots.split(), rules={"play": "estimated"}, boards=2, workers=0)
    assert ("differ only in their card play" in caplog.text) == is_warned


def test_a_contract_that_top_cards_beat_has_no_chance():
    deal = "N:92.A2.K8754.AK87 AQ7543.J63.J2.J6 KJ8.K.AQ96.Q9532 T6.QT98754.T3.T4"
    assert estimate_score(Deal(deal), "7NT", "N", vulnerable=False) <= -50


def test_only_a_contract_that_dds_beats_is_given_no_chance():
    ruled_out = 0
    for deal, strain, declarer, tricks in listed_results():
        for level in {max(tricks - 6, 1), min(max(tricks - 5, 1), 7)}:
            plain, vulnerable = (
                estimate_score(deal, f"{level}{strain}", declarer, vulnerable=each)
                for each in (False, True)
            )
            if vulnerable == 2 * plain:  # Only undertricks cost just twice as much.
                ruled_out += 1
                assert tricks < level + 6
    assert ruled_out
