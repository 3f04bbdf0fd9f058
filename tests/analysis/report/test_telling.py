"""A report says what happened: the command's verdict, and the board that was asked for."""

# ruff: noqa: F811 (fixtures are imported, then named as arguments)

import html
import re

import pytest

import trickwise
from support.browser import PHONE, chromium, is_in_view, page  # noqa: F401
from support.commands import as_json, command, write_robot
from support.outside import shared_file

OPTIONS = {"seed": "s", "workers": 0}
SHAKY = """
    class Shaky(BridgeRobot):
        def bid(self, view):
            assert view.hand.hcp != 18
            return "Pass"
"""
KINDS = {
    "a win": "bbs+basic passive",
    "a loss": "passive bbs+basic",
    "all tied": "a=bbs b=bbs",
    "unsettled": "sayc bbs --boards=8",
    "a test that passes": "bbs+basic passive --sprt 0 1 --boards=900",
    "a test that fails": "passive bbs+basic --sprt 0 1 --boards=900",
    "a test that is cut short": "sayc bbs --sprt 0 0.1",
    "against a third": "passive bbs+passive --against bbs+basic",
    "a test against a third": "bbs+passive passive --against bbs+basic --sprt 0 1 --boards=900",
    "estimated": "sayc bbs --rule play=estimated",
    "with faults": "shaky.py bbs --no-audit",
    "filtered": "bbs passive --filter strong.py:keep",
    "board a match": "bbs+basic passive --rule scoring=board_a_match",
    "Spades": "heuristic random --game spades --boards=8",
    "Schafkopf": "heuristic random --game schafkopf",
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_headline_is_the_commands_verdict(kind):
    write_robot("shaky.py", SHAKY)
    write_robot("strong.py", "def keep(deal): return deal['N'].hcp > 11")
    line = "match", "--boards=30", *KINDS[kind].split(), "--workers=0", "--seed=s", "--out=out"
    verdict = as_json(*line)["verdict"]
    text = trickwise.Results("out").report().read_text()
    headline = re.search(r'id="headline">(.*?)</p>', text, re.DOTALL)[1]
    assert html.unescape(re.sub("<.*?>", "", headline)) == verdict


def opened(page, results, place=""):
    page.goto("about:blank")
    page.goto(results.report().absolute().as_uri() + place)
    return page


def test_a_comparison_shows_its_test_and_does_not_crown_the_third(page):
    options = {"against": "bbs+basic", "sprt": (0, 1), "boards": 900}
    result = trickwise.match("bbs+passive", "passive", **options, **OPTIONS)
    tab = opened(page, trickwise.Results(result.folder))
    assert tab.inner_text("#headline") == result.verdict
    assert "Sequential test" in tab.inner_text("#comparison")
    assert not tab.locator("#leaderboard").count()


def test_the_viewer_names_its_board_comes_into_view_and_shows_no_other(page):
    page.set_viewport_size(PHONE)
    results = trickwise.run(["bbs+basic", "passive"], boards=60, **OPTIONS)
    tab = opened(page, results)
    button = tab.locator(".swings button:visible").nth(2)
    button.click()
    assert tab.inner_text("#shown") == f"Board {button.get_attribute('data-board')}"
    assert is_in_view(tab, "#shown")
    place = re.sub(r"board=\d+", "board=999", tab.evaluate("location.hash"))
    assert "Board 999 is not in this report" in opened(page, results, place).inner_text("#unlisted")
    assert not tab.locator("#viewer").is_visible()


def test_a_board_on_which_both_fail_is_told_as_a_tie_each_time_it_is_asked_for(page):
    write_robot("shaky.py", SHAKY)
    results = trickwise.run(["a=shaky.py", "b=shaky.py"], boards=60, audit=False, **OPTIONS)
    tab = opened(page, results)
    tab.locator("#faults details").first.evaluate("(details) => details.open = true")
    for _ in range(2):
        tab.locator("#faults details").first.get_by_role("link").click()
        tab.wait_for_selector("#parting:has-text('so the board is tied')")
        assert is_in_view(tab, "#shown")


def test_an_estimated_score_is_explained_by_its_lines(page):
    results = trickwise.run(["sayc", "bbs"], rules={"play": "estimated"}, boards=20, **OPTIONS)
    assert "The tricks are estimated" in opened(page, results).locator("#viewer").text_content()


def test_a_turned_table_keeps_its_own_seats(page):
    command("import", shared_file("bridge/ben_v_wbridge5.pbn"), "--out=out")
    results = trickwise.Results("out")
    tab = opened(page, results)
    tab.locator("[data-board='22']:visible").click()
    assert "who holds those cards at the other table" in tab.inner_text("#parting")


def test_a_schafkopf_loss_opens_on_a_seat_that_lost(page):
    results = trickwise.run(["heuristic", "random"], game="schafkopf", boards=40, **OPTIONS)
    tab = opened(page, results)
    for button in tab.locator(".swings button:visible").all():
        button.click()
        board = int(button.get_attribute("data-board"))
        tables = [int(text.split()[1]) for text in tab.locator(".side h4").all_inner_texts()]
        [row] = results.sql(f"FROM swings WHERE robot = 'heuristic' AND board = {board}")
        scores = results.sql(
            f"""SELECT table_no, [north, east, south, west] AS names, scores FROM results
            WHERE board = {board} AND table_no IN {tables} ORDER BY table_no"""
        )
        [seat] = [at for at in range(4) if scores[0]["names"].count(scores[0]["names"][at]) == 1]
        own, other = sorted(scores, key=lambda each: each["names"][seat] != "heuristic")
        assert (own["scores"][seat] - other["scores"][seat]) * row["margin"] > 0


def test_a_knockouts_totals_say_that_they_hold_the_round_robin_too(page):
    results = trickwise.run(
        ["bbs+basic", "bbs+passive", "passive"], boards=9, format="knockout", **OPTIONS
    )
    assert "round-robin match and their final together" in opened(page, results).inner_text(
        ".pair:visible"
    )
