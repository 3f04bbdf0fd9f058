"""The report, as a file and in real Chromium."""

import base64
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import trickwise
from support.bridge_files import AUCTION, PLAY, game, imported, room
from support.browser import PHONE, WIDE, chromium, cut_texts, page, small_targets  # noqa: F401
from support.commands import command, refusal, shard_files, wait_for, write_robot
from support.players import BEST_BUILT_IN, PYTHON_ROBOTS
from trickwise.core.game import COMPILED_GAMES

OPTIONS = {"seed": "s", "workers": 0}
HOSTILE = ["</script><script>alert(1)</script>", "$\\frac{a$ $x^2$ 桥", "\"'><b>{{ 7*7 }}&amp;<!--"]
ON_THE_FELT = """(side) => ({
    held: [...side.querySelectorAll(".tw-seat")].map((seat) =>
        [...seat.querySelectorAll("[data-card]")].map((card) => card.dataset.card).sort()),
    trick: [...side.querySelectorAll(".tw-centre [data-card]")].map((card) => card.dataset.card),
})"""
FELTS = f"[...document.querySelectorAll('.side')].map({ON_THE_FELT})"


@pytest.fixture
def visit(page):  # noqa: F811
    """Opens a report. Any console message, dialog or request for another file fails the test."""
    noise, files = [], []
    page.on("console", lambda message: noise.append(message.text))
    page.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: noise.append(request.url))

    def opened(results, place="", **options):
        files.append(results.report(**options).absolute().as_uri())
        page.goto("about:blank")
        page.goto(files[-1] + place)
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")
        return page

    yield opened
    assert [each for each in noise if not each.startswith("data:")] == files


def rows_of(tab, section):
    rows = tab.locator(f"{section} tr").all()[1:]
    return [[text.strip() for text in row.locator("td").all_text_contents()] for row in rows]


def chart_texts(tab):
    address = tab.get_attribute("#leaderboard img", "src")
    svg = ElementTree.fromstring(base64.b64decode(address.partition(",")[2]))
    return [element.text for element in svg.iterfind(".//{*}text")]


def felts(tab):
    return tab.evaluate(FELTS)


@pytest.mark.long_run
def test_the_command_replaces_an_earlier_report_and_nothing_else():
    results = trickwise.run(["bbs", "basic"], boards=5, out="r", **OPTIONS)
    assert command("report", "r").stdout == "r/report.html\n"
    first = Path("r/report.html").read_bytes()
    assert results.report().read_bytes() == first
    assert str(Path.cwd()).encode() not in first

    more = trickwise.run(["bbs", "basic"], boards=9, out="r", **OPTIONS)
    assert b"9 boards" in more.report().read_bytes()
    Path("mine.html").write_text("<!doctype html>")
    assert "is not a report" in refusal("report", "r", "--out", "mine.html")
    Path("nowhere").symlink_to("gone")
    for out in ("r", "r/manifest.json", "nowhere", "no/such.html", "", 3):
        with pytest.raises(trickwise.UsageError):
            results.report(out)
    assert Path("mine.html").read_text() == "<!doctype html>"
    assert sorted(map(str, Path().iterdir())) == ["mine.html", "nowhere", "r"]


@pytest.mark.long_run
@pytest.mark.parametrize("name", COMPILED_GAMES)
def test_the_viewer_steps_through_what_was_played(visit, name):
    rules = {"hand_limit": 3} if name == "spades" else {}
    robots = [f"a={PYTHON_ROBOTS[name]}", f"b={BEST_BUILT_IN[name]}"]
    results = trickwise.run(robots, game=name, rules=rules, boards=12, **OPTIONS)
    tab = visit(results)
    assert tab.inner_text("#headline") == results.match("a", "b").verdict
    biggest = results.sql("FROM biggest_swings WHERE robot = 'a' ORDER BY swing_no")
    swings = [
        row for sign in (-1, 1) for row in [r for r in biggest if r["margin"] * sign > 0][:10]
    ]
    listed = re.findall(r"Board (\d+)", tab.inner_text(".pair:visible"))
    assert listed == [str(row["board"]) for row in swings]

    tab.locator(".swings button:visible").nth(1).click()
    tab.locator("#viewer").scroll_into_view_if_needed()
    board = swings[1]["board"]
    numbers = [int(text.split()[1]) for text in tab.locator(".side h4").all_inner_texts()]
    [parting] = results.sql(
        f"FROM partings WHERE robot = 'a' AND board = {board} AND table_no IN {numbers}"
    )
    assert f"part at move {parting['move']}." in tab.inner_text("#parting")
    marked = tab.locator(".move.now.parts .tw-label")
    actions = [parting["robot_action"], parting["opponent_action"]]
    actions = actions if parting["table_no"] == numbers[0] else actions[::-1]
    pack = "german" if name == "schafkopf" else "french"
    assert [each.get_attribute("aria-label") for each in marked.all()] == [
        tab.evaluate("(given) => Cards.name(...given)", [pack, action]) for action in actions
    ]

    hand = ""
    if name == "spades":
        tab.click("#scenes >> text=Hand 2")
        hand = "AND hand = 2"
    tables = results.sql(
        f"FROM results WHERE board = {board} AND table_no IN {numbers} {hand} ORDER BY table_no"
    )
    tab.keyboard.press("Home")
    assert [felt["held"] for felt in felts(tab)] == [
        [sorted(cards) for cards in table["hands"]] for table in tables
    ]
    tab.keyboard.press("End")
    cards = max(len(table["play"]) for table in tables)
    tab.keyboard.press("ArrowLeft")
    assert tab.inner_text("#moment") == f"Trick {cards // 4}, card 3"
    tab.keyboard.press("ArrowRight")
    # In one script, so that the browser paints none of the steps.
    steps = tab.evaluate(f"""Array.from({{length: {cards}}}, () => {{
        const shown = {FELTS};
        document.getElementById("back").click();
        return shown;
    }})""")
    for count, shown in zip(range(cards, 0, -1), steps, strict=True):
        for felt, table in zip(shown, tables, strict=True):
            played = table["play"][:count]
            assert felt["trick"] == played[(count - 1) // 4 * 4 :]
            left = {card for cards in table["hands"] for card in cards} - set(played)
            assert {card for cards in felt["held"] for card in cards} == left
    tab.click("#forward")
    assert tab.inner_text("#moment") == "Trick 1, card 1"
    tab.set_viewport_size(PHONE)
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


@pytest.mark.long_run
def test_cards_passed_after_a_nil_change_hands(visit):
    rules = {"blind_nil_gap": 0, "hand_limit": 1}
    robots = [PYTHON_ROBOTS["spades"], "heuristic"]
    results = trickwise.run(robots, game="spades", rules=rules, boards=8, **OPTIONS)
    tab = visit(results)
    table = results.sql("FROM results WHERE len(passed) > 0 ORDER BY board, table_no")[0]
    tab.locator(".swings button:visible", has_text=f"Board {table['board']} ").click()
    side = tab.locator(".side").nth(table["table_no"] - 1)
    side.locator(".record > div", has_text="Passed").locator(".move").first.click()
    card = table["passed"][0]
    [giver] = [seat for seat, cards in enumerate(table["hands"]) if card in cards]
    assert card in side.evaluate(ON_THE_FELT)["held"][(giver + 2) % 4]


@pytest.mark.long_run
def test_names_and_tracebacks_stay_text(visit):
    source = f"""
        class Bad(BridgeRobot):
            def bid(self, view):
                raise ValueError({HOSTILE[0] + "</pre><img src=x>"!r})
    """
    write_robot("bad.py", source)
    entries = zip(HOSTILE, ["bbs+basic", "basic", "bad.py:Bad"], strict=True)
    results = trickwise.run(
        [f"{name}={robot}" for name, robot in entries],
        **OPTIONS | {"seed": HOSTILE[2]},
        boards=8,
        format="knockout",
    )
    tab = visit(results)
    assert {row[1] for row in rows_of(tab, "#leaderboard")} == set(HOSTILE)
    assert set(HOSTILE[1:]) <= set(chart_texts(tab))
    assert f"ValueError: {HOSTILE[0]}</pre><img src=x>" in tab.inner_text("#faults pre")
    assert HOSTILE[2] in tab.inner_text("#conditions")
    assert set(tab.locator(".tw-player").all_text_contents()) == set(HOSTILE[:2])
    tab.select_option("#pairing", index=2)
    assert f"Fault by {HOSTILE[2]}" in tab.inner_text("#tables")
    assert tab.locator("script").count() == 2
    assert not tab.locator("img[src=x]").count()


@pytest.mark.long_run
def test_a_championship_has_its_bracket_and_claims_no_unsupported_order(visit):
    robots = ["one=bbs+basic", "twin=bbs+basic", "bbs=bbs+passive", "sayc=sayc+passive"]
    results = trickwise.run(robots, boards=40, format="knockout", **OPTIONS)
    tab = visit(results)
    assert tab.inner_text("#headline") == (
        "one wins. The boards do not settle which is the strongest: it could be twin or one."
    )
    assert tab.locator(".winner bdi").all_inner_texts() == ["one", "twin", "one"]
    assert [row[1::2] for row in rows_of(tab, "#standings")][:3] == [
        ["one", "won the final"],
        ["twin", "lost the final"],
        ["sayc", "lost the semifinal"],
    ]
    assert [row[0] for row in rows_of(tab, "#leaderboard")][:2] == ["1\N{EN DASH}2"] * 2
    assert chart_texts(tab).count("1\N{EN DASH}2") == 2
    cells = tab.locator(".grid tr").nth(1).locator("td")
    assert cells.nth(1).get_attribute("class") == "level"
    match = results.match(*(row.robot for row in results.leaderboard()[::3]))
    assert cells.nth(3).inner_text().startswith(f"{match.mean:+.2f}")
    cells.nth(3).click()
    wait_for(lambda: tab.inner_text(".pair:visible .verdict") == match.verdict, 10)
    ending = tab.locator(".pair:visible img").first.get_attribute("alt")
    assert f"ends at {match.mean * match.boards:+,.0f} IMPs" in ending


@pytest.mark.long_run
def test_the_ways_of_reading_large_folders_change_nothing(monkeypatch):
    results = trickwise.run(["bbs", "bbs+basic", "sayc"], boards=20, **OPTIONS)
    at_once = results.report().read_bytes()
    monkeypatch.setattr("trickwise.analysis.matches.causes.WINDOW_ROWS", 42)
    assert results.report().read_bytes() == at_once


@pytest.mark.long_run
def test_a_sequential_test_is_shown(visit):
    results = trickwise.run(["bbs+passive", "bbs+basic"], sprt=(0, 1), boards=2000, **OPTIONS)
    assert "Sequential test: failed" in visit(results).inner_text("#test")


def test_a_bidding_match_has_no_cards_to_step_through(visit):
    rules = {"play": "double_dummy"}
    tab = visit(trickwise.run(["bbs", "passive"], rules=rules, boards=4, **OPTIONS))
    tab.click("#last")
    assert tab.inner_text("#moment").startswith("Move")
    assert {len(cards) for felt in felts(tab) for cards in felt["held"]} == {13}


def test_an_unfinished_folder_says_so_and_names_no_winner(visit):
    folder = trickwise.run(["bbs", "basic", "sayc"], boards=4, format="knockout", **OPTIONS).folder
    for file in shard_files(folder)[::-1]:
        file.unlink()
        tab = visit(trickwise.Results(folder))
        assert "Unfinished" in tab.inner_text(".notice")
        assert "wins" not in tab.inner_text("#headline")
        assert not tab.locator(".winner").count()


@pytest.mark.long_run
def test_imported_play_may_be_partial_or_lack_its_auction(visit):
    tab = visit(imported(room("Open", sections=AUCTION + PLAY) + room("Closed", sections=PLAY)))
    tab.click("#last")
    assert [felt["trick"] for felt in felts(tab)] == [["D3", "DA", "D2", "D5"]] * 2
    assert [side.locator(".calls .move").count() for side in tab.locator(".side").all()] == [7, 0]
    assert not tab.locator("#thinking").count()
    assert "Nobody is rated" in visit(imported(game())).inner_text("#headline")


@pytest.mark.long_run
def test_a_board_that_two_teams_played_twice_shows_every_table(visit):
    again = room("Open", Result=10) + room("Closed", Result=7)
    tab = visit(imported(room("Open") + room("Closed") + again))
    assert tab.locator("#scenes button").all_inner_texts() == ["Tables 1 and 2", "Tables 3 and 4"]


@pytest.mark.long_run
@pytest.mark.parametrize(("matches", "notice"), [(60, "No chain"), (1100, "too many sides")])
def test_many_names_make_a_small_file_that_says_what_it_leaves_out(visit, matches, notice):
    rooms = [room(name, f"h{n}", f"a{n}") for n in range(matches) for name in ("Open", "Closed")]
    results = imported("".join(rooms))
    tab = visit(results)
    assert notice in tab.inner_text(".notice")
    assert f"28 of {matches:,} pairings" in tab.inner_text("#pairs")
    assert (results.folder / "report.html").stat().st_size < 1_000_000


SHAKY = """
    class Shaky(BridgeRobot):
        def bid(self, view):
            if view.hand.hcp == 18:
                raise (KeyError if view.seat in "NS" else ValueError)(f"secret {view.hand}")
            return "Pass"

        def play(self, view):
            assert len(view.played) < 20 or view.rng.random() > 0.004
            return view.legal[0]
"""
CHAMPIONS = ["the_champion_of_2026_a_by_far_the_best", "the_champion_of_2026_b_by_far_the_best"]


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    folder = tmp_path_factory.mktemp("league")
    write_robot(folder / "shaky.py", SHAKY)
    robots = [f"{CHAMPIONS[0]}=sayc+basic", f"{CHAMPIONS[1]}=bbs+basic", "sayc+basic"]
    robots.append(f"shaky={folder}/shaky.py")
    return trickwise.run(robots, boards=150, seed="hidden seed", workers=0, out=folder / "out")


def shown_side(tab):
    pair = tab.locator(".pair:visible")
    return pair.get_attribute("data-robot"), pair.locator("[aria-pressed=true] b").inner_text()


@pytest.mark.processes
def test_either_side_sees_its_own_losses_and_every_view_has_an_address(visit, league):
    def worst(robot, opponent):
        [row] = league.sql(
            """FROM swings WHERE robot = ? AND opponent = ? AND abs(margin) < 24
            ORDER BY margin, board LIMIT 1""",
            [robot, opponent],
        )
        return robot, f"\N{MINUS SIGN}{-row['margin']:g}"

    tab = visit(league)
    first = tab.locator("#pairing option:checked").inner_text()
    tab.select_option("#pairing", label="sayc+basic against shaky")
    assert shown_side(tab) == worst("sayc+basic", "shaky")
    tab.locator(".sides:visible a", has_text="shaky").click()
    tab.wait_for_selector(".pair[data-robot=shaky]:visible")
    assert shown_side(tab) == worst("shaky", "sayc+basic")
    tab.locator(".gains:visible button").nth(1).click()
    place, tables, side = tab.evaluate("location.hash"), felts(tab), shown_side(tab)
    for _ in range(3):
        tab.go_back()
    tab.wait_for_selector(f".pair[data-robot='{first.split()[0]}'][data-group='0']:visible")
    assert tab.locator("#pairing option:checked").inner_text() == first
    assert (felts(visit(league, place)), shown_side(tab)) == (tables, side)
    assert tab.locator("#pairing option:checked").inner_text() == "sayc+basic against shaky"


@pytest.mark.long_run
def test_each_kind_of_fault_is_listed_and_opens_where_it_happened(visit, league):
    tab = visit(league)
    endings = [text.splitlines()[-1] for text in tab.locator("#faults pre").all_text_contents()]
    assert sorted(text.split(":")[0] for text in endings) == [
        "AssertionError",
        "KeyError",
        "ValueError",
    ]
    assert "the robot at fault loses 24 IMPs" in tab.inner_text("#faults")
    entry = tab.locator("#faults details", has_text="AssertionError")
    entry.evaluate("(details) => details.open = true")
    entry.get_by_role("link").click()
    tab.wait_for_selector("#parting:has-text('forfeits the board')")
    [fault] = league.sql("""
        FROM faults JOIN results USING (board, table_no)
        WHERE detail LIKE '%Assertion%' AND faults.opponent IN (north, east)
            AND 'shaky' IN (north, east)
        ORDER BY board, faults.opponent, table_no LIMIT 1
    """)
    held = felts(tab)[fault["table_no"] - 1]["held"]
    assert sum(map(len, held)) == 52 - len(fault["play"]) <= 32


@pytest.mark.long_run
@pytest.mark.parametrize("size", [WIDE, PHONE])
def test_no_name_or_figure_is_cut_without_a_sign(visit, league, size):
    tab = visit(league)
    tab.set_viewport_size(size)
    tab.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert not cut_texts(tab, ".grid th span, .tw-player")
    assert len({text for text in chart_texts(tab) if text.startswith("the_")}) == 2
    tab.wait_for_function("""[...document.querySelectorAll(".scroll")].every((box) =>
        box.scrollWidth > box.clientWidth + 1 !== box.previousElementSibling.hidden)""")
    assert tab.evaluate("document.documentElement.scrollWidth") == size["width"]
    assert size == WIDE or not small_targets(tab)
    assert not re.search(r"\b(by|Dealer) [NESW]\b|\b[1-7][SHDC]X*\b", tab.inner_text("#viewer"))


@pytest.mark.long_run
def test_a_report_for_one_entrant(visit, league):
    tab = visit(league, robot="shaky", redact=True)
    assert tab.inner_text("#headline").startswith("shaky ranks 4 of 4")
    sides = tab.locator(".pair").evaluate_all("(all) => all.map((each) => each.dataset.robot)")
    assert sides == ["shaky"] * 3
    assert ("secret" in tab.content(), "hidden seed" in tab.content()) == (True, False)
    for options in ({"robot": "sayc+basic"}, {}):
        text = league.report(redact=True, **options).read_text()
        assert not any(word in text for word in ("secret", "hidden seed", "KeyError", "shaky.py"))
    assert "Did you mean 'shaky'" in refusal("report", league.folder, "--robot", "shakey")


def test_several_folders_make_one_report():
    for seed in ("first seed", "second seed"):
        trickwise.run(["bbs", "basic"], boards=5, seed=seed, workers=0, out=seed)
    command("report", "first seed", "second seed", "--out=both.html", "--robot=basic", "--redact")
    text = Path("both.html").read_text()
    assert ("10 boards" in text, "basic scores" in text) == (True, True)
    assert "second seed" not in text


@pytest.mark.long_run
def test_an_imported_match_is_told_as_its_file_has_it(visit):
    text = room("Closed", sections=AUCTION + PLAY, Scoring="MP") + room("Open", CarryOver="80 99")
    tab = visit(imported(text), robot="Reds")
    assert tab.inner_text(".total") == "\N{MINUS SIGN}6 IMPs"
    assert tab.locator(".seating").all_inner_texts() == [
        "Blues North-South, Reds East-West",
        "Reds North-South, Blues East-West",
    ]
    assert "Claimed, or not recorded, after 3 tricks" in tab.locator(".outcome").first.inner_text()
    assert "MP" in tab.inner_text("#conditions")
    assert "imps" not in tab.inner_text("#conditions")
    assert "80 99" in tab.inner_text("#conditions")


def test_imported_boards_are_shown_without_a_match(visit):
    tab = visit(
        imported(game(Board=3) + game(AUCTION + PLAY, Board=7, Dealer="N", Vulnerable="All"))
    )
    tab.get_by_role("button", name="Board 7").click()
    tab.click("#last")
    assert [felt["trick"] for felt in felts(tab)] == [["D3", "DA", "D2", "D5"]]


@pytest.mark.long_run
def test_spades_shows_how_a_game_ended(visit):
    results = trickwise.run(["heuristic", "random"], game="spades", boards=1, **OPTIONS)
    tab = visit(results)
    [final] = results.sql("FROM games WHERE table_no = 1")
    tab.get_by_role("button", name=f"Hand {final['hands_played']}", exact=True).click()
    told = f"Final score: N-S {final['ns_score']}, E-W {final['ew_score']}."
    assert told in tab.locator(".outcome").first.inner_text()
