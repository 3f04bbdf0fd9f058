"""Writing, registering, checking and asking a robot."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import trickwise
from support.commands import as_json, command, refusal, write_robot
from trickwise.core.game import COMPILED_GAMES, game_named
from trickwise.core.positions.from_auction import read_calls

HAND = "AKQ32.K4.J98.762"


def listed(*arguments, **options):
    return {row["name"]: row for row in as_json("robots", "list", *arguments, **options)}


@pytest.mark.compiler
@pytest.mark.parametrize("game", COMPILED_GAMES)
@pytest.mark.parametrize("flags", [(), ("--cython",)])
def test_a_new_robot_passes_its_own_test(game, flags):
    command("robots", "new", "my-bot", "--game", game, *flags)
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], capture_output=True, text=True)
    assert "2 passed" in done.stdout, done.stdout


@pytest.mark.processes
def test_a_new_robot_is_registered_checked_and_meets_its_twin():
    command("robots", "new", "bots/mine", "--game=spades")
    assert "exists already" in refusal("robots", "new", "bots/mine")
    command("robots", "add", "bots/mine.py")
    command("robots", "add", "bold", "mine.py:Mine,extra=2", cwd="bots")
    assert "no problems" in command("robots", "check", "bold", "--boards=3").stdout
    robots = listed("--game=spades")
    assert robots["bold"]["parameters"] == "extra=2"
    assert robots["mine"]["origin"] == "bots/mine.py"
    assert robots["mine"]["description"].startswith("Bids its high cards")
    assert robots["heuristic"]["parameters"] == "aggression=0.0, nil_keenness=0.0"
    options = {"game": "spades", "boards": 30, "workers": 0}
    assert trickwise.match("bold", "mine,extra=2", **options).tied == 30
    assert trickwise.match("bold", "mine", **options).tied < 30
    assert "plays spades, not bridge" in refusal("match", "mine", "bbs")
    assert "add --replace" in refusal("robots", "add", "bold", "mine")
    command("robots", "remove", "bold")
    assert "bold" not in listed()
    Path("bots/mine.py").write_text("import torhc")
    assert "torhc" in listed()["mine"]["description"]


def test_packages_and_joins_are_registered():
    write_robot("pack/__init__.py", "class Packed(BridgeRobot): pass")
    command("robots", "add", "pack")
    command("robots", "add", "both=bbs+packed")
    assert trickwise.match("both+basic", "bbs+basic", boards=20, workers=0).tied == 20
    assert "built-in" in refusal("robots", "add", "bbs", "pack")
    Path("trickwise-robots.toml").write_text("[bridge]\nloop = 'loop+basic'\nbad = 3")
    assert "bad must be text" in refusal("match", "loop", "bbs")
    Path("trickwise-robots.toml").write_text("[bridge]\nloop = 'loop+basic'")
    assert "registered as itself" in refusal("match", "loop", "bbs")


def test_an_installed_package_registers_through_an_entry_point():
    write_robot("site/shark.py", "class Shark(BridgeRobot):\n    'Bites.'")
    info = Path("site/shark-1.dist-info")
    info.mkdir()
    (info / "METADATA").write_text("Name: shark-bot\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[trickwise.robots]\nshark = shark:Shark\n")
    path = os.pathsep.join([str(Path("site").absolute()), os.environ.get("PYTHONPATH", "")])
    environment = os.environ | {"PYTHONPATH": path.rstrip(os.pathsep)}
    assert list(listed(env=environment)["shark"].values()) == [
        "shark",
        "bridge",
        "",
        "package shark-bot",
        "Bites.",
    ]
    assert as_json("match", "shark", "bbs", "--workers=0", env=environment)["boards"] == 1000


def test_a_cython_error_names_its_line():
    Path("bad.pyx").write_text("cdef int f():\n    return nothing\n")
    assert "bad.pyx:2:" in refusal("robots", "add", "bad.pyx")


@pytest.mark.processes
@pytest.mark.parametrize(
    ("body", "kind", "again"),
    [
        ("if not view.hand.clubs: 1 / 0", "exception", "ZeroDivisionError"),
        ("if view.auction[-1:] == ('XX',): return '1C'", "illegal", "returned '1C'"),
        ("if max(view.hand.shape) == 13: time.sleep(0.15)", "slow", None),
        ("if max(view.hand.shape) == 13: os._exit(1)", "crash", None),
        ("return view.legal[os.urandom(1)[0] % len(view.legal[:3])]", "unrepeatable", None),
        ("CALLS.append(1); return view.legal[len(CALLS) % len(view.legal[:3])]", "order", None),
    ],
)
def test_check_finds_each_kind_of_problem_with_a_position(body, kind, again):
    source = f"""
        CALLS = []
        class Bad(BridgeRobot):
            def bid(self, view):
                {body}
                return "Pass"
    """
    write_robot("bad.py", source)
    boards = 40 if kind == "illegal" else 4
    problems = as_json("robots", "check", "bad.py", "--boards", boards, "--move-time=1", status=1)
    [record] = [problem["position"] for problem in problems if problem["kind"] == kind][:1]
    view = trickwise.Table.from_position(record).view()
    if "13" in body:
        assert max(view.hand.shape) == 13
    if again:
        assert again in command("ask", "bad.py", "--position=-", stdin=record, status=1).stderr


@pytest.mark.parametrize(
    "hand",
    [HAND, "akqxx kx jxx xxx", "SAKQ32 HK4 DJ98 C762", "♠AKQ32 ♥K4 ♦J98 ♣762", "AKQ32,K4,J98,762"],
)
def test_ask_takes_a_hand_as_people_type_it(hand):
    assert command("ask", "sayc", "--hand", hand).stdout.splitlines()[0] == "1S"


def test_ask_gives_the_hand_to_a_seat_that_has_looked():
    write_robot("spades.py", "class S(SpadesRobot):\n  def bid(self, view): return view.hand.hcp")
    line = "ask", "spades.py", "--rule=blind_nil_gap=0", "--auction=Look", "--hand", HAND
    assert as_json(*line) == {"action": "13", "meaning": None, "seat": "E"}


def test_ask_follows_the_auction_and_explains():
    answer = as_json("ask", "sayc", "--hand", HAND, "--auction", "1 NT - (p)")
    assert answer == {"action": "2H", "meaning": "Transfer: 5+ spades", "seat": "S"}
    line = "ask", "heuristic", "--game=schafkopf", "--hand=EO GO HO SO EU HA HT H9"
    assert command(*line, "--auction=Sauspiel G, Pass").stdout.startswith("Solo H")


@pytest.mark.parametrize(
    ("game", "text", "calls"),
    [
        ("bridge", "1h X X 2 d, no bid", ["1H", "X", "X", "2D", "Pass"]),
        ("spades", "1 2 blind nil nil", ["1", "2", "Blind Nil", "Nil"]),
        ("schafkopf", "pass Solo H Tout Wenz", ["Pass", "Solo H Tout", "Wenz"]),
    ],
)
def test_an_auction_is_split_into_its_calls(game, text, calls):
    assert read_calls(game_named(game).call, text) == calls


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--hand=AKQ.K4.J98.762"], "11 cards, not 13"),
        (["--hand", HAND, "--auction=1H 1C"], "action 2"),
        (["--hand", HAND, "--auction=1H P P P"], "auction is over"),
        ([], "--hand"),
    ],
)
def test_ask_refuses_what_makes_no_position(options, message):
    assert message in refusal("ask", "sayc", *options)


def test_a_misspelt_method_is_pointed_out():
    write_robot("typo.py", "class Typo(BridgeRobot):\n  def play_card(self, view): pass")
    assert "has play_card() but no play()" in command("robots", "add", "typo.py").stderr


def test_a_join_the_wrong_way_round_is_pointed_out(caplog):
    trickwise.match("sayc+basic", "basic", boards=1, workers=0)
    assert "join" not in caplog.text
    trickwise.match("basic+sayc", "bbs", boards=1, workers=0)
    assert "Basic does not bid" in caplog.text
    assert "SAYC does not play" in caplog.text


def test_the_registry_keeps_its_comments():
    text = '# Our club\n[bridge]\n# The old one\nold = "bbs+basic"  # Do not remove\n'
    Path("trickwise-robots.toml").write_text(text)
    command("robots", "add", "new", "sayc+basic")
    assert Path("trickwise-robots.toml").read_text() == f'{text}new = "sayc+basic"\n'
    command("robots", "remove", "new")
    assert Path("trickwise-robots.toml").read_text() == text
