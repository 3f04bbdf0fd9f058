"""A person against the robots, in real Chromium."""

# ruff: noqa: F811 (fixtures are imported, then named as arguments)

import re
from importlib.resources import files
from pathlib import Path

import pytest

import trickwise
from support.browser import PHONE, WIDE, chromium, cut_texts, is_in_view, page, small_targets  # noqa: F401
from support.commands import wait_for, write_robot
from support.web import web_table
from trickwise.core.positions.record import load_record

CORNER = {"x": 8, "y": 14}
"""The part of a card that its neighbour leaves free."""
CODES = re.compile(
    r"\b(by|with|Dealer|Forehand|Sauspiel|Solo) [NESWGH]\b|\b[1-7][SHDC]\b|\bS[BL]\b"
)


def settle(page):
    """Wait until the table needs the person."""
    page.wait_for_selector(
        "body[aria-busy=false] :is([data-action], #comparison:has-text('scored'))"
    )


def sit(page, client):
    page.goto(client.address)
    page.get_by_label("Pace").select_option("Instant")
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_selector("body[aria-busy=false]")


def choose(page, action):
    page.click(f'[data-action="{action}"]', position=CORNER)
    settle(page)


def offered(page):
    return set(page.eval_on_selector_all("[data-action]", "all => all.map(e => e.dataset.action)"))


def is_too_wide(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.parametrize(
    ("game", "seed", "rules", "size"),
    [
        ("bridge", "a", {}, WIDE),  # South declares.
        ("spades", "t", {"jokers": "on", "blind_nil_gap": 0}, PHONE),
        ("schafkopf", "t", {}, PHONE),
    ],
)
def test_a_whole_hand_by_clicks_ends_as_it_does_for_the_robot(page, game, seed, rules, size):
    twin = trickwise.Table(game, seed=seed, rules=rules)
    robot = "sayc+basic" if game == "bridge" else "heuristic"
    twin.seat("NESW", robot)
    options = [f"--rule={name}={value}" for name, value in rules.items()]
    page.set_viewport_size(size)
    with web_table("--game", game, "--seed", seed, "--opponents", robot, *options) as client:
        sit(page, client)
        clicks = 0
        while twin.to_act:
            is_mine, legal = twin.to_act == "S", set(twin.legal)
            action = twin.step()
            if is_mine:
                assert offered(page) == legal
                if clicks < 4:
                    assert size == WIDE or not small_targets(page)
                    assert not CODES.search(page.inner_text("body"))
                    assert not cut_texts(page, ".tw-player")
                choose(page, action)
                clicks += 1
        assert clicks > 8
        figures = re.compile(r"[-+]?\d+").findall
        assert figures(page.inner_text("#prompt")) == figures(str(twin).splitlines()[-1])
        assert not CODES.search(page.inner_text("body"))
        totals = page.locator("#account .tw-total td + td").all_inner_texts()
        assert {abs(int(text.replace("\N{MINUS SIGN}", "-"))) for text in totals} <= {
            *map(abs, twin.scores)
        }
        assert totals
        score = f"{twin.scores[2]:+}".replace("-", "\N{MINUS SIGN}")
        assert page.inner_text("#comparison").count(f"scored {score}.") == 2
        assert score in page.inner_text("#score")
        for seat, name in zip("NESW", ("North", "East", "South", "West"), strict=True):
            cards = page.get_by_role("group", name=name).locator("[data-card]")
            assert set(cards.evaluate_all("all => all.map(e => e.dataset.card)")) == set(
                twin.deal[seat]
            )
        assert page.locator("#tricks tbody tr").count() == len(twin.deal["S"])
        assert not is_too_wide(page)
        press(page, "Next hand")
        settle(page)
        assert ("Hand 2" if game == "spades" else "board 2") in page.inner_text("header")


def test_a_contract_of_ones_own_keys_undo_reload_and_a_question(page):
    Path("question-1.txt").write_text("mine")
    with web_table("--seed=t") as client:
        sit(page, client)
        page.keyboard.type("7nt\n")
        settle(page)
        assert {"seat": "S", "phase": "bid", "action": "7NT"} in client.state["moves"]
        press(page, "Set contract")
        page.get_by_label("Strain").select_option("Hearts")
        press(page, "Play it")
        settle(page)
        assert page.inner_text("#prompt") == "Your turn to play from dummy"
        assert "3♥ by South" in page.inner_text("#progress")
        start = client.state["moves"]

        page.locator(".tw-barred").first.click(position=CORNER)
        page.keyboard.press("?")
        page.wait_for_selector(".tw-marked:focus")
        state = client.state
        assert state["moves"] == start
        page.keyboard.press("Enter")
        settle(page)
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")
        settle(page)
        later = client.state["moves"]
        assert later[len(start)]["action"] == state["hint"]

        shown = page.inner_html("main")
        page.reload()
        settle(page)
        assert page.inner_html("main").replace(" tw-fresh", "") == shown.replace(" tw-fresh", "")

        press(page, "Question this play")
        page.get_by_label("Comment").fill("<b>Why?</b>")
        press(page, "Save")
        assert "question-2.txt" in page.inner_text("#news")
        position = load_record(Path("question-2.txt"))
        robots = [move["action"] for move in later if move["seat"] in "EW"]
        assert (position.questioned in robots[-4:], position.comment) == (True, "<b>Why?</b>")
        assert len(position.table().legal) > 1
        assert Path("question-1.txt").read_text() == "mine"
        press(page, "Question this play")
        page.locator("[name=move]").select_option(str(len(start)))
        press(page, "Save")
        assert load_record(Path("question-3.txt")).questioned == start[-1]["action"]

        choose(page, min(offered(page)))
        assert "question-3.txt" in page.inner_text("#news")
        page.get_by_role("button", name="Undo").dblclick()
        settle(page)
        assert len(start) < len(client.state["moves"]) < len(later)
        page.keyboard.press("z")
        settle(page)
        assert client.state["moves"] == start


def test_a_stale_tab_catches_up_and_does_not_act(page):
    with web_table("--seed=t") as client:
        page.clock.install(time=0)
        sit(page, client)
        page.clock.pause_at(1000)
        settle(page)
        client.order("act", action="Pass")
        state = client.until_my_turn()
        choose(page, "7NT")
        assert "nothing was done" in page.inner_text("#error")
        assert client.state == state
        assert offered(page) == set(state["legal"])


def test_a_second_window_follows_the_first(page):
    with web_table("--seed=t") as client:
        sit(page, client)
        client.order("act", action="7NT")
        wait_for(lambda: offered(page) == {"Pass", "XX"})  # It has been doubled.


@pytest.mark.parametrize(
    ("game", "typed", "call"),
    [
        ("bridge", "7 nt", "7NT"),
        ("schafkopf", "Solo H", "Solo H"),
        ("schafkopf", "solo herz", "Solo H"),
        ("schafkopf", "Wenz tout", "Wenz Tout"),
    ],
)
def test_typing_only_selects_until_enter(page, game, typed, call):
    robot = "passive" if game == "bridge" else "heuristic"
    with web_table("--game", game, "--seed=t", f"--opponents={robot}") as client:
        sit(page, client)
        before = client.state
        page.keyboard.type(f"{typed} ")
        settle(page)
        assert client.state == before
        assert page.get_attribute(":focus", "data-action") == call


def play_hand(client):
    state = client.until_my_turn()
    while state["phase"]:
        client.order("act", action=client.order("hint")["hint"])
        state = client.until_my_turn()
    return state


def test_spades_shows_this_games_score_its_bags_and_their_penalty(page):
    options = "--opponents=heuristic", "--rule=floor=-5000", "--rule=hand_limit=16"
    with web_table("--game=spades", "--seed=t", "--rule=bag_penalty=77", *options) as client:
        texts = []
        while (state := play_hand(client))["plays_on"]:
            texts += [line[:2] for line in state["account"]]
            client.order("deal")
        assert {points for text, points in texts if text.startswith("Bag penalty")} == {-77}
        sit(page, client)
        ours, theirs = (state["seats"][seat]["score"] for seat in "NE")
        bags = state["carried"]["by_side"]
        assert f"N-S {ours} (bags: {bags[0]}), E-W {theirs} (bags: {bags[1]})" in page.inner_text(
            "header"
        )
        assert "A game ends at 500 or at -5000. Ten bags cost 77." in page.inner_text("#score")
        page.get_by_text("Rules in force").click()
        assert "Hand limit: 16\nThe most hands in a game." in page.inner_text("#rules-in-force")
        press(page, "New game")
        assert page.locator("#score tbody tr").first.inner_text().split() == ["0", "0"]
        assert f"Game 1 ended North-South {ours:+}" in page.inner_text("#score")


def test_the_partner_is_marked_once_the_called_ace_falls():
    with web_table("--game=schafkopf", "--seed=u", "--opponents=heuristic") as client:
        marked = set()
        while (state := client.state)["phase"]:
            has_fallen = any(move["action"] == "GA" for move in state["moves"])
            marked.add((has_fallen, state["seats"]["E"]["role"]))
            if state["waiting"]:
                client.order("step")
            else:
                client.order("act", action=client.order("hint")["hint"])
        assert marked == {(False, None), (True, "partner")}


def test_a_new_contract_keeps_the_score_of_a_finished_hand():
    with web_table("--seed=a") as client:
        score = play_hand(client)["seats"]["S"]["score"]
        assert (
            client.order("assign", contract="1C", declarer="S")["seats"]["S"]["score"] == score != 0
        )


def test_the_new_table_form_shows_a_folded_mistake_and_offers_only_able_robots(page):
    page.set_viewport_size(PHONE)
    with web_table("--seed=t") as client:
        sit(page, client)
        press(page, "New table")
        bidders, players = (
            page.get_by_label(f"North {job}").inner_text().split() for job in ("bids", "plays")
        )
        assert ("basic" in bidders, "sayc" in bidders, "sayc" in players) == (False, True, False)
        page.get_by_text("Rules and deals").click()
        assert not small_targets(page)
        page.get_by_label("First board").fill("0")
        page.get_by_text("Rules and deals").click()
        press(page, "Sit down")
        assert page.get_by_label("First board").is_visible()
        assert page.inner_text("#sit-dialog .trouble").startswith("First board: ")
        order = {"game": "bridge", "seat": "S", "robots": [["basic", "basic"], None, None, None]}
        assert "basic does not bid" in client.order("sit", status=400, **order)["error"]


def test_robots_wait_for_the_person_to_follow(page):
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    with web_table("--seed=t", "--contract=3NT N") as client:  # Dummy has only to watch.
        page.goto(client.address)
        for cards, pause in [(0, 700), (1, 700), (2, 700), (3, 700), (4, 1700), (1, 700)]:
            page.wait_for_selector("body[aria-busy=false] .tw-felt")
            page.clock.run_for(pause - 50)
            assert page.get_attribute("body", "aria-busy") == "false"
            assert page.locator(".tw-centre .tw-card").count() == cards
            assert page.locator(".tw-won").count() == (cards == 4)
            page.clock.run_for(50)


def test_a_new_table_from_the_page_after_a_robots_fault(page):
    write_robot("bad.py", "class Bad(BridgeRobot):\n    def bid(self, view): 1 / 0")
    with web_table("--seed=t", "--opponents=<i>x</i>=bad.py") as client:
        sit(page, client)
        assert "<i>x</i> (West) raised an exception" in page.inner_text("#faults")
        press(page, "New table")
        assert "bluechip" not in page.inner_text("#robots")
        page.get_by_label("Game").select_option("Spades")
        page.get_by_label("Your seat").select_option("East")
        page.get_by_label("North bids").select_option("heuristic")
        page.get_by_label("North plays").select_option("random")
        page.get_by_text("Rules and deals").click()
        page.get_by_label("Blind nil gap").fill("0")
        press(page, "Sit down")
        settle(page)
        assert not page.inner_text("#faults")
        assert "heuristic+random" in page.get_by_role("group", name="North").inner_text()
        assert page.locator(".tw-bottom .tw-back").count() == 13
        press(page, "Look")
        assert page.locator(".tw-bottom[aria-label=East] [data-card]").count() == 13
        press(page, "Skip deal")
        press(page, "Skip")
        assert page.inner_text("h1") == "Spades, board 2"


def test_the_card_drawing_works_inline_and_draws_each_card_differently(page):
    script, style = (
        files("trickwise.analysis.static").joinpath(f"cards.{kind}").read_text("utf-8")
        for kind in ("js", "css")
    )
    page.set_content(f"<style>{style}</style><script>{script}</script>")
    french = [suit + rank for suit in "SHDC" for rank in "23456789TJQKA"] + ["SB", "SL"]
    german = [suit + rank for suit in "EGHS" for rank in "789TUOKA"]
    for pack, cards, name in ("french", french, "10 of spades"), ("german", german, "Schellen 10"):
        page.evaluate(
            """([pack, cards]) => document.body.replaceChildren(
                Cards.table({pack, seats: {S: {hand: [cards]}, W: {hand: 3}}}))""",
            [pack, cards],
        )
        drawings = page.eval_on_selector_all("[data-card]", "all => all.map(e => e.innerHTML)")
        assert len(set(drawings)) == len(cards)
        assert not any("undefined" in drawing for drawing in drawings)
        assert page.get_by_role("img", name=name).get_attribute("data-card") == "ST"
    for given, shown in (("SHD", "HSD"), ("SHCD", "SHCD"), ("HSCD", "HSDC"), ("SCD", "SDC")):
        page.evaluate(
            """(suits) => document.body.replaceChildren(Cards.table(
                {pack: "french", seats: {S: {hand: [...suits].map((suit) => [`${suit}A`])}}}))""",
            given,
        )
        suits = page.eval_on_selector_all("[data-card]", "all => all.map(e => e.dataset.card[0])")
        assert "".join(suits) == shown


def test_a_question_outlasts_a_move_in_another_tab_and_is_never_about_a_forced_card(page):
    with web_table("--seed=t", "--contract=3NT S") as client:
        state = play_hand(client)
        sit(page, client)
        press(page, "Question this play")
        offered = page.locator("[name=move] option").evaluate_all("all => all.map(e => e.value)")
        assert max(map(int, offered)) <= len(state["moves"]) - 4
        client.order("deal")
        press(page, "Save")
        position = load_record(Path("question-1.txt"))
        assert (position.board, len(position.table().legal) > 1) == (1, True)


def test_enter_deals_after_a_reload_and_a_lost_connection_is_forgotten(page):
    with web_table("--seed=t", "--rule=play=estimated") as client:
        score = play_hand(client)["seats"]["S"]["score"]
        sit(page, client)
        page.reload()
        settle(page)
        assert "The tricks are estimated" in page.inner_text("#account")
        assert page.locator("#account .tw-total").inner_text().split()[-1].lstrip(
            "+\N{MINUS SIGN}"
        ) == str(abs(score))
        page.route("**/api/**", lambda route: route.abort())
        press(page, "New table")
        assert "does not answer" in page.inner_text("#error")
        page.unroute("**/api/**")
        page.wait_for_selector("#error:empty", state="attached")
        page.evaluate("document.activeElement.blur()")
        page.keyboard.press("Enter")
        page.get_by_role("heading", name="board 2").wait_for()


def test_on_a_phone_the_cards_come_into_view_after_the_bidding(page):
    page.set_viewport_size({"width": 390, "height": 600})
    with web_table("--seed=t", "--opponents=passive", "--partner=passive") as client:
        sit(page, client)
        choose(page, "7NT")
        assert client.state["wants_card"]
        assert is_in_view(page, ".tw-card[data-action]")


def test_spades_says_how_many_cards_to_pass_and_what_a_nil_has_won(page):
    with web_table("--game=spades", "--seed=u", "--rule=blind_nil_gap=0") as client:
        sit(page, client)
        choose(page, "Blind Nil")
        assert "2 cards to go" in page.inner_text("#prompt")
        while not client.state["tricks"]:
            choose(page, min(offered(page)))
        assert re.search(r"Blind Nil, \d won", page.inner_text("main"))
