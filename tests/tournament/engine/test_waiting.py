"""Async robots play many tables at once, and get the results of one table at a time."""

import json
import socket
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import trickwise
from support.commands import all_rows, command, refusal, running, shard_files, wait_for, write_robot
from support.games import VARIANTS
from support.outside import CHECKOUT
from trickwise.robots import BridgeRobot

ROBOT = """
import asyncio, random

class Mine({base}):
    concurrency = 7

    def __init__(self):
        self.moves = 0

    {kind}def choose(self, view):
        self.moves += 1
        luck = random.random()
        {wait}
        view.note(moves=self.moves)
        print("thinking")
        {fault}
        draw = int((luck + random.random() + view.rng.random()) * 9)
        return view.legal[draw % min(3, len(view.legal))]

    bid = play = pass_card = declare = choose
"""
WAIT = "await asyncio.sleep(0.0002 * (hash(str(view.hand)) % 4))"
GAMES = {"bridge": ("bridge", {}), "spades": ("spades", {"hand_limit": 2})}
GAMES |= {"schafkopf": ("schafkopf", {}), "euchre": VARIANTS["euchre"]}


def write_twins(game="bridge", fault="pass", slow_fault=None):
    base = "CardRobot" if game == "euchre" else f"{game.title()}Robot"
    for kind, wait, own in ("", "pass", fault), ("async ", WAIT, slow_fault or fault):
        source = ROBOT.format(base=base, kind=kind, wait=wait, fault=own)
        write_robot(f"{kind.strip() or 'plain'}_robot/mine.py", source)


def rows(kind, game="bridge", rules=(), boards=12, **options):
    rival = "bbs" if game == "bridge" else "random"
    options = {"game": game, "rules": dict(rules), "seed": "s", "workers": 0} | options
    played = trickwise.match(f"me={kind}_robot/mine.py", rival, boards=boards, **options)
    assert played.audit == "passed"
    found = all_rows(played.folder) | {"notes": played.sql("FROM notes ORDER BY ALL")}
    for fault in found["faults"]:
        fault["detail"] = fault["kind"] == "timeout" or fault["detail"].splitlines()[-1]
    return found


@pytest.mark.parametrize("name", GAMES)
def test_its_rows_are_its_plain_twins(name):
    write_twins(name)
    assert rows("async", *GAMES[name]) == rows("plain", *GAMES[name])


@pytest.mark.parametrize("options", [{"workers": 2}, {"isolate": True}])
def test_so_they_are_isolated_and_on_ray(options):
    write_twins()
    assert rows("async", **options) == rows("plain")


def test_faults_land_on_the_same_tables():
    faults = """
        if luck < 0.004: raise ValueError("no")
        if luck < 0.008: return "8NT"
        if luck < 0.010: sys.exit(3)
        if luck < 0.012: {}"""
    write_twins(
        "bridge", faults.format("time.sleep(0.5)"), faults.format("await asyncio.sleep(99)")
    )
    found = rows("async", boards=20, move_time=0.4)
    assert {fault["kind"] for fault in found["faults"]} == {"exception", "illegal", "timeout"}
    assert found == rows("plain", boards=20, move_time=0.4)


@pytest.mark.processes
@pytest.mark.parametrize("fault", ["os._exit(9)", "time.sleep(99)"])
def test_a_crash_or_a_hang_is_charged_to_its_own_board(fault):
    write_twins(fault=f"if luck < 0.008: {fault}")
    options = {"workers": 1, "move_time": 1, "audit": False}
    line = "match", "me=async_robot/mine.py", "bbs", "--boards=8", "--seed=s", "--move-time=1"
    command(*line, "--no-audit", "--out=waited")
    plain = trickwise.match("me=plain_robot/mine.py", "bbs", boards=8, seed="s", **options)
    assert plain.faults[0] > 0
    assert all_rows("waited")["results"] == all_rows(plain.folder)["results"]


def test_the_tasks_that_a_move_starts_have_its_clock_and_its_random_numbers():
    think = "def think(self, view): time.sleep(0.02); return random.choice(view.legal[:2])"
    bids = {
        "plain": f"{think}\n def bid(self, view): return self.think(view)",
        "async": f"async {think}\n async def bid(self, view):\n"
        "  return (await asyncio.gather(self.think(view)))[0]",
    }
    found = []
    for kind, methods in bids.items():
        write_robot(
            f"{kind}_bids.py", f"import asyncio, random\nclass Mine(BridgeRobot):\n {methods}"
        )
        robot = f"me={kind}_bids.py" + ",concurrency=16" * (kind == "async")
        played = trickwise.match(robot, "bbs", boards=8, move_time=0.25, workers=0, **ESTIMATED)
        assert played.faults == (0, 0)
        found.append(all_rows(played.folder)["results"])
    assert found[0] == found[1]


def test_a_late_move_is_cancelled_at_any_concurrency():
    write_robot(
        "late.py",
        "import asyncio\nclass Late(BridgeRobot):\n"
        " async def bid(self, view): await asyncio.sleep(999)",
    )
    played = trickwise.match("late.py", "bbs", boards=1, move_time=0.1, workers=0, audit=False)
    assert played.faults == (2, 0)


@pytest.mark.processes
def test_a_crash_asks_for_no_move_more_than_a_few_times():
    table = trickwise.Table(seed="s")
    table.start_board(8)
    fatal = f"if str(view.hand) == '{table.deal['N']}': os._exit(9)"
    log = (
        f"open({str(Path('asked').absolute())!r}, 'a').write(f'{{view.hand}} {{view.auction}}\\n')"
    )
    write_robot(
        "mine.py",
        "import asyncio\nclass Mine(BridgeRobot):\n concurrency = 40\n async def bid(self, view):\n"
        f"  {log}\n  await asyncio.sleep(0.03)\n  {fatal}\n  return 'Pass'",
    )
    line = "match", "mine.py", "bbs", "--boards=20", "--seed=s", "--rule=play=estimated"
    command(*line, "--no-audit", "--out=crashed")
    assert len(all_rows("crashed")["faults"]) == 1
    assert max(Counter(Path("asked").read_text().splitlines()).values()) <= 3


def test_a_slow_rival_takes_nothing_from_its_clock():
    write_twins()
    write_robot(
        "slow.py", "class Slow(BridgeRobot):\n def bid(self, view): time.sleep(0.03); return 'Pass'"
    )
    played = trickwise.match(
        "async_robot/mine.py",
        "slow.py",
        boards=6,
        move_time=0.15,
        workers=0,
        rules={"play": "estimated"},
    )
    assert played.faults == (0, 0)


class Endpoint(ThreadingHTTPServer):
    """A model that is wordy, and that first answers every third hand with a call out of reach."""

    request_queue_size = 200

    def __init__(self, seconds):
        super().__init__(("127.0.0.1", 0), Answering)
        self.seconds, self.lock = seconds, threading.Lock()
        self.calls = self.waiting = self.most_waiting = self.busy_at = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def robot(self, concurrency, model="m"):
        url = f"http://127.0.0.1:{self.server_port}/v1"
        file = CHECKOUT / "examples/language_model.py"
        return f"{file},url={url},model={model},concurrency={concurrency}"

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Answering(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        with server.lock:
            server.calls, server.waiting = server.calls + 1, server.waiting + 1
            server.most_waiting = max(server.most_waiting, server.waiting)
            is_busy = server.calls == server.busy_at
        time.sleep(server.seconds)
        prompt = messages[0]["content"]
        call = "1NT" if "1NT" in prompt.partition("Choose one of")[2] else "pass"
        reply = f"I thought of 2C.\nNot 7NT, so my call is **{call}**."
        if len(prompt) % 3 == 0 and (len(messages) == 1 or len(prompt) % 2):
            reply = "I bid 9 spades!"
        with server.lock:
            server.waiting -= 1
        self.send_response(429 if is_busy else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

    def log_message(self, *_):
        pass


ESTIMATED = {"rules": {"play": "estimated"}, "seed": "s"}


def test_the_example_copes_with_a_model_and_the_audit_asks_little():
    with Endpoint(0.02) as endpoint:
        endpoint.busy_at = 30
        played = trickwise.match(endpoint.robot(10), "bbs", boards=25, **ESTIMATED)
    notes = played.sql("FROM notes")
    assert (played.faults, played.audit, endpoint.most_waiting) == ((0, 0), "passed", 10)
    assert {(row["tries"], row["gave_up"]) for row in notes} == {(1, None), (2, None), (2, True)}
    assert {row["action"] for row in notes} == {"1NT", "Pass"}
    assert 0 < endpoint.calls - 1 - sum(row["tries"] for row in notes) <= 2 * 20


def test_the_concurrency_holds_across_pairings_and_ray_workers():
    with Endpoint(0.02) as endpoint:
        robots = [f"a={endpoint.robot(4)}", f"b={endpoint.robot(4, 'n')}", "bbs", "sayc"]
        results = trickwise.run(robots, boards=3, workers=2, **ESTIMATED)
    assert endpoint.most_waiting == 4
    assert len(results.sql("FROM swings")) == 36


@pytest.mark.processes
def test_a_killed_run_carries_on():
    write_twins()
    line = "match", "me=async_robot/mine.py", "bbs", "--boards=400", "--seed=s", "--out=killed"
    with running(*line):
        wait_for(lambda: shard_files("killed"))
    assert trickwise.Results("killed").match("me", "bbs").boards < 400
    command(*line)
    assert all_rows("killed")["results"] == rows("plain", boards=400)["results"]
    assert "me: thinking" in Path("killed/robots.log").read_text()


def test_a_client_that_cannot_be_sent_is_named():
    class Keeper(BridgeRobot):
        client = socket.socket()

        async def bid(self, view):
            return "Pass"

    with Keeper.client, pytest.raises(trickwise.UsageError, match=r"workers: client.*in `setup`"):
        trickwise.match(Keeper, "bbs", boards=1)


def test_other_commands_wait_for_it():
    write_twins()
    question = {"hand": "AKQ32.K4.J98.762"}
    assert trickwise.ask("async_robot/mine.py", **question) == trickwise.ask(
        "plain_robot/mine.py", **question
    )
    assert trickwise.Table().hint("async_robot/mine.py") in ("Pass", "1C", "1D")
    assert "no problems" in command("robots", "check", "async_robot/mine.py", "--boards=1").stdout
    write_robot(
        "many.py", "class Many(BridgeRobot):\n concurrency = 0\n async def bid(self, view): ..."
    )
    assert "concurrency must be from 1" in refusal("match", "many.py", "bbs")
