"""What the browser's card table tells, and what it refuses, over real HTTP."""

import json
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from support.commands import alive, command, family, refusal, write_robot
from support.web import web_table
from trickwise.core.positions.record import load_record

CARD = re.compile(r"\b[SHDCEG][2-9TJQKAOULB]\b")
SEED = "very-secret"
BLIND = ["--game=spades", "--opponents=heuristic", "--rule=blind_nil_gap=0", "--rule=jokers=on"]


def whole_hand(client, choose):
    """Every reply before the hand's end, by the number of moves made, and the table at each."""
    replies, state = {}, client.state
    while state["phase"]:
        if not state["waiting"]:
            if state["tricks"]:
                client.order("act", 400, action=state["tricks"][0]["plays"][0][1])
            hint = client.order("hint")["hint"]
            if len(state["moves"]) > state["assigned"]:
                question = {"do": "question", "move": len(state["moves"])}
                client.request(
                    "/api/table", json.dumps(question | {"version": client.state["version"]})
                )
        client.request("/api/table")
        replies[len(state["moves"])], client.heard = " ".join(client.heard), []
        if state["waiting"]:
            state = client.order("step")
        else:
            state = client.order("act", action=choose(state, hint))
        client.heard = client.heard[-1:]
    last = json.loads(client.request("/api/choices")[1])["moves"][-1]
    position = load_record(Path(client.order("question", move=last)["saved"]))
    tables = [table.copy() for table in position.steps()]
    for move in state["moves"][last - 1 : -1]:  # The last cards are forced, and so in no record.
        tables.append(tables[-1].copy())
        tables[-1].apply(move["action"])
    return [(replies[number], table) for number, table in enumerate(tables) if number in replies]


def by_hint(state, hint):
    return hint


def blindly(state, hint):
    return "Blind Nil" if "Blind Nil" in state["legal"] else hint


@pytest.mark.processes
@pytest.mark.parametrize(
    ("options", "choose", "dummy"),
    [
        (["--contract=3NT S"], by_hint, "N"),
        (["--contract=3NT E"], by_hint, "W"),
        (["--contract=3NT N"], by_hint, "S"),
        (["--game=schafkopf", "--opponents=heuristic"], by_hint, None),
        (BLIND, by_hint, None),
        (BLIND, blindly, None),
    ],
)
def test_replies_hold_every_card_that_the_seat_may_see_and_no_other(options, choose, dummy):
    with web_table(f"--seed={SEED}", *options) as client:
        client.request("/api/menu")
        moments = whole_hand(client, choose)
    known = set()
    for text, table in moments:
        hands, view = dict(zip("NESW", table.hands, strict=True)), table.view("N")
        may_look = options is not BLIND or any(seat == "S" for seat, _, _ in table.moves)
        shown = {*(hands["S"] if may_look else ()), *view.played}
        if dummy and view.played:
            shown |= set(hands[dummy])
        known |= shown
        assert shown <= set(CARD.findall(text)) <= known
        assert SEED not in text
        assert not any(str(hands[seat]) in text for seat in "NEW" if len(hands[seat]) > 2)
    assert len(moments) >= 36


def test_a_bridge_auction_shows_one_hand_and_open_cards_shows_four():
    for options, cards in ([], 13), (["--open-cards"], 52):
        with web_table("--seed=t", *options) as client:
            assert client.until_my_turn()["phase"] == "bid"
            assert len(set(CARD.findall(" ".join(client.heard)))) == cards


def test_an_outbid_suit_stays_secret():
    def outbid(state, hint):
        return "Wenz" if "Wenz" in state["legal"] else hint

    with web_table("--game=schafkopf", "--opponents=heuristic", "--seed=t") as client:
        moments = whole_hand(client, outbid)
    assert any(call.startswith("Sauspiel ") for _, _, call in moments[-1][1].moves)
    assert '"Sauspiel"' in moments[-1][0]
    assert not any(re.search(r"Sauspiel [EGS]", text) for text, _ in moments[2:])


@pytest.mark.parametrize(
    ("body", "failing", "detail"),
    [
        ("raise ValueError(' '.join(view.hand))", "raised an exception", "ValueError"),
        ("return ' '.join(view.hand)", "chose an illegal action", "bid() returned"),
        ("ctypes.string_at(0)", "crashed", "signal 11"),
    ],
)
def test_a_fault_is_named_in_the_page_and_told_in_the_terminal(body, failing, detail):
    write_robot("bad.py", f"class Bad(BridgeRobot):\n    def bid(self, view): {body}")
    with web_table("--seed=t", "--opponents=bad.py:Bad", "--partner=sayc") as client:
        assert [f"Bad (West) {failing}, so a stand-in moved.", 1] in client.until_my_turn()[
            "faults"
        ]
        keeping = [None, None, None, None]
        client.order("sit", game="bridge", seat="W", robots=keeping, seed="t")
        state = client.order("hint")
        assert "hint" not in state
        assert state["faults"] == [[f"Bad (West) {failing}, so there is no hint.", 1]]
        assert len(set(CARD.findall(" ".join(client.heard[:-3])))) == 13
        assert detail not in " ".join(client.heard)
        processes = family(client.process)
        client.process.send_signal(signal.SIGINT)
        assert client.process.wait(30) == 0
        assert detail in client.process.stderr.read()
        assert not alive(processes)


def test_only_the_tables_own_page_on_this_machine_is_answered():
    with web_table() as client:
        sockets = psutil.Process(client.process.pid).net_connections()
        assert [each.laddr.ip for each in sockets if each.status == "LISTEN"] == ["127.0.0.1"]
        before = client.state
        deal = json.dumps({"do": "deal", "version": before["version"]})
        for headers in (
            {"Host": f"cards.example:{client.port}"},
            {"Host": "127.0.0.1"},
            {"Origin": "http://cards.example"},
            {"Origin": f"http://127.0.0.1:{client.port + 1}"},
            {"Origin": "null"},
            {"Sec_Fetch_Site": "cross-site"},
        ):
            assert client.request("/api/table", **headers)[0] == 403
            assert client.request("/api/table", deal, **headers)[0] == 403
        assert client.request("/api/table", deal, Content_Type="text/plain")[0] == 415
        for path in ("/__init__.py", "/../server.py", "/%2e%2e%2fserver.py"):
            assert client.request(path)[0] == 404
        assert client.state == before
        assert client.request("/", Host=f"localhost:{client.port}")[0] == 200
        assert "default-src 'none'" in client.headers["Content-Security-Policy"]
        assert "in use" in refusal("play", "--web", "--no-browser", "--port", client.port, status=1)
    assert "go with --web" in refusal("play", "--no-browser")


def test_bad_orders_change_nothing_and_a_repeated_one_acts_once():
    with web_table("--seed=t", "--contract=3NT S") as client:
        before = client.state
        mine = before["seats"]["S"]["hand"][0][0]
        assert "not your turn" in client.order("act", 400, action=mine)["error"]
        for do, more in [
            ("hint", {}),
            ("undo", {}),
            ("shuffle", {}),
            ("act", {"action": 3}),
            ("act", {"action": "\ud800"}),
            ("assign", {"contract": "8S", "declarer": "S"}),
            ("assign", {"contract": "1S", "declarer": "Q"}),
            ("question", {"move": 1}),
            ("question", {"move": 10**30}),
        ]:
            assert client.order(do, 400, **more)["error"]
        for body in (b"", b"[", b"\xff", b'{"x":' * 10_000):
            assert client.request("/api/table", body)[0] == 400
        assert client.request("/api/table", b"", Content_Length="70000")[0] == 413
        assert client.state == before
        state = client.until_my_turn()
        assert "may not choose" in client.order("act", 400, action=mine)["error"]
        assert client.order("step", 400)["error"]
        deal = json.dumps({"do": "deal", "version": state["version"]})
        with ThreadPoolExecutor(4) as pool:
            replies = pool.map(lambda _: client.request("/api/table", deal)[0], range(4))
        assert sorted(replies) == [200, 409, 409, 409]
        assert client.state["board"] == 2


@pytest.mark.processes
def test_only_registered_robots_sit_down_and_only_by_name():
    write_robot("mine.py", "class Mine(BridgeRobot):\n    def bid(self, view): return 'Pass'")
    write_robot("other.py", "Path('imported').touch()\nclass Other(BridgeRobot): pass")
    command("robots", "add", "mine", "mine.py")
    with web_table() as client:
        offered = json.loads(client.request("/api/menu")[1])["bridge"]["robots"]
        assert {"mine", "sayc", "basic"} <= {robot["name"] for robot in offered}
        before = client.state
        for name in ("other.py", "other:Other", "bluechip", "sayc+basic", "a=sayc", "sayc,x=1", ""):
            robots = [["sayc", name]] * 4
            error = client.order("sit", 400, game="bridge", seat="S", robots=robots)["error"]
            assert "unknown registered robot" in error
        choice = {"game": "bridge", "seat": "E", "robots": [["mine", "basic"]] * 4}
        for wrong in ({"game": "spades"}, {"seat": "Q"}, {"rules": {"play": 1}}, {"board": 0}):
            client.order("sit", 400, **choice | wrong)
        assert client.state == before
        assert not Path("imported").exists()
        seats = client.order("sit", **choice)["seats"]
        assert (seats["N"]["name"], seats["E"]["name"]) == ("mine+basic", "you")
