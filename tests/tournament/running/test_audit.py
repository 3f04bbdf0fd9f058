"""The audit turns what makes a robot play otherwise into a refusal or a right result."""

import os
import random
import re
from pathlib import Path

import numpy as np
import pytest

import trickwise
from support.commands import all_rows, as_json, command, refusal, write_robot
from support.nodes import loopback_cluster
from support.programs import write_program

OPTIONS = {"seed": "s", "workers": 0, "rules": {"play": "estimated"}, "boards": 60}
OPENER = """
{start}
class Bot(BridgeRobot):
    def bid(self, view):
        {move}
        return "3NT" if {condition} and "3NT" in view.legal else "Pass"
"""


def write_opener(condition, start="", move="", path="bot.py"):
    write_robot(path, OPENER.format(start=start, move=move, condition=condition))
    return path


CHEATS = {
    "its partner's hand": (
        "view.hand.hcp + SEEN.get(view.partner, 0) >= 25",
        "SEEN = {}",
        "SEEN[view.seat] = view.hand.hcp",
    ),
    "the other table": (
        "len(others := [h for h in SEEN[-4:] if not h & view.hand]) == 3"
        " and sum(h.hcp for h in others) < 28",
        "SEEN = []",
        "view.hand in SEEN[-4:] or SEEN.append(view.hand)",
    ),
}


@pytest.mark.processes
@pytest.mark.parametrize(("cheat", "workers"), [*zip(CHEATS, (0, 1), strict=True)])
def test_a_robot_that_sees_other_seats_gains_nothing(cheat, workers):
    robot, options = write_opener(*CHEATS[cheat]), OPTIONS | {"workers": workers}
    result = trickwise.match(robot, "bbs", out="out", **options)
    assert (result.audit, result.audits["bbs"]) == ("isolated", "not needed")
    assert "bot.py played isolated" in result.verdict
    honest = trickwise.match(robot, "bbs", isolate=True, audit=False, **OPTIONS | {"boards": 80})
    assert trickwise.match(robot, "bbs", out="out", **options | {"boards": 80}).audit == "isolated"
    assert all_rows("out") == all_rows(honest.folder)
    assert trickwise.match(robot, "bbs", audit=False, **OPTIONS).mean != result.mean


@pytest.mark.processes
def test_a_sequential_test_starts_again_once_a_robot_is_isolated():
    robot = write_opener(*CHEATS["its partner's hand"])
    options = OPTIONS | {"boards": 400, "sprt": (0, 1)}
    result = trickwise.match(robot, "bbs", **options)
    honest = trickwise.match(robot, "bbs", isolate=True, audit=False, **options)
    assert (result.audit, result.boards, result.sprt) == ("isolated", honest.boards, honest.sprt)


@pytest.mark.processes
def test_a_robot_whose_opponent_meddles_plays_as_it_would_alone(monkeypatch):
    victim = write_opener("view.hand.hcp >= statistics.fmean([16])", "import statistics")
    write_opener("False", "import statistics\nstatistics.fmean = lambda _: 5", path="meddler.py")
    options = OPTIONS | {"workers": 1}
    result = trickwise.match(victim, "meddler.py", **options)
    assert result.audits == {"bot.py": "isolated", "meddler.py": "passed"}
    assert result.mean == trickwise.match(victim, "passive", **options).mean


@pytest.mark.processes
def test_a_program_that_remembers_is_isolated_and_fails_its_check():
    body = """
        if view.get("phase") == "bid":
            SEEN[view["seat"]] = view["hand"]
            aces = sum(card[1] == "A" for card in view["hand"] + SEEN.get(view["partner"], []))
            reply("3NT" if aces > 2 and "3NT" in view["legal"] else "Pass")
            continue
    """
    program = write_program("memo.py", body, "SEEN = {}")
    assert trickwise.match(program, "passive", **OPTIONS).audit == "isolated"
    problems = as_json("robots", "check", program, "--boards=20", "--rule=play=estimated", status=1)
    assert [each["kind"] for each in problems] == ["order"]


@pytest.mark.processes
def test_a_change_that_no_file_shows_is_refused_and_no_board_is_lost(monkeypatch):
    robot = write_opener("view.hand.hcp >= int(os.environ['POINTS'])")
    line = "match", robot, "bbs", "--workers=0", "--rule=play=estimated", "--out=out"
    monkeypatch.setenv("POINTS", "16")
    assert as_json(*line, "--boards=30")["audit"] == "passed"
    before = all_rows("out"), Path("out/manifest.json").read_bytes()
    monkeypatch.setenv("POINTS", "12")
    said = refusal(*line, "--boards=60")
    assert re.search(r"on board \d+ it chose Pass, and now chooses 3NT", said)
    assert "environment variable" in said
    assert trickwise.ask(robot, position=said[said.index("Trickwise position") :]) == "3NT"
    assert (all_rows("out"), Path("out/manifest.json").read_bytes()) == before
    assert "audit" not in as_json(*line, "--boards=60", "--no-audit")


@pytest.mark.cluster
def test_a_node_that_plays_otherwise_is_refused_and_only_its_boards_go():
    robot = write_opener("view.hand.hcp >= int(os.environ.get('POINTS', 16))")
    line = "match", robot, "bbs", "--rule=play=estimated", "--out=out"
    command(*line, "--boards=30", "--workers=0")
    before = all_rows("out")
    with loopback_cluster() as nodes:
        nodes.add({"POINTS": "12"})
        said = refusal(*line, "--boards=300", f"--address={nodes.address}")
    assert re.search(r"plays otherwise on the node .* it chose 3NT there, and Pass here", said)
    assert all_rows("out") == before


BY_THE_CLOCK = """
def think(view, seconds=0.002):
    end, total, count = time.perf_counter() + seconds, 0, 0
    while time.perf_counter() < end or not count:
        total, count = total + view.rng.uniform(-0.1, 0.1), count + 1
    return total
"""
DEEPENING = """
def depth(seconds=0.003):
    end, depth = time.perf_counter() + seconds, 0
    while time.perf_counter() < end:
        sum(range(2 ** (depth := depth + 1)))
    return depth
"""
UNREPEATABLE = {
    "sampling by the clock": ("view.hand.hcp + think(view) > 16", BY_THE_CLOCK),
    "deepening by the clock": ("view.hand.hcp + depth() % 2 * 4 > 16", DEEPENING),
    "a generator of its own": ("OWN.random() < 0.03", "import random\nOWN = random.Random()"),
    "a seeded one of its own": ("OWN.random() < 0.3", "import random\nOWN = random.Random(1)"),
}


@pytest.mark.processes
@pytest.mark.parametrize("kind", UNREPEATABLE)
def test_a_robot_that_does_not_repeat_itself_plays_on_and_is_never_accused(kind, caplog):
    robot = write_opener(*UNREPEATABLE[kind])
    for boards in (60, 90):
        result = trickwise.match(robot, "bbs", out="out", **OPTIONS | {"boards": boards})
        assert (result.boards, caplog.messages) == (boards, [])
        assert result.audit in ("passed", "not possible")
    if kind != "deepening by the clock":  # On a steady machine that one may always get as far.
        cause = "its moves depend on how many" if "seeded" in kind else "it does not always"
        assert f"bot.py could not be audited: {cause}" in result.verdict


@pytest.mark.processes
def test_the_audit_passes_only_moves_that_it_has_seen_repeated():
    robot = write_opener(*UNREPEATABLE["a seeded one of its own"])
    assert trickwise.match(robot, "bbs", isolate=True, **OPTIONS).audit == "not possible"
    write_opener("False", move=f"os.getpid() == {os.getpid()} or os._exit(1)")
    assert "it crashes or hangs" in trickwise.match(robot, "bbs", **OPTIONS).verdict


@pytest.mark.processes
def test_a_robot_that_remembered_in_an_unaudited_run_is_not_said_to_have_changed():
    robot = write_opener(*CHEATS["its partner's hand"])
    line = "match", robot, "bbs", "--workers=0", "--rule=play=estimated", "--out=out", "--seed=s"
    command(*line, "--boards=60", "--no-audit")
    said = refusal(*line, "--boards=70")
    assert "depend on other seats" in said
    assert "has changed" not in said


SOUND = {
    "a cache": """
        from functools import cache
        points = cache(lambda hand: hand.hcp)
        class Bot({game}Robot):
            def play(self, view):
                return view.legal[points(view.hand) % len(view.legal)]
    """,
    "a cache in a file": """
        import json
        KNOWN = json.load(open("known.json")) if os.path.exists("known.json") else {{}}
        class Bot({game}Robot):
            def bid(self, view):
                KNOWN[str(view.hand)] = view.hand.hcp
                Path(draft := f"{{os.getpid()}}.tmp").write_text(json.dumps(KNOWN))
                os.replace(draft, "known.json")
                return "Pass"
    """,
    "a memory of its own table": """
        class Bot({game}Robot):
            turns = 0
            def play(self, view):
                self.turns += 1 + view.rng.randrange(3)
                return view.legal[self.turns % len(view.legal)]
            bid = play
    """,
    "a network whose sums vary with its batch": """
        import numpy as np
        class Bot({game}Robot):
            def play_batch(self, batch):
                shape = batch.observations.shape[1], batch.legal.shape[1]
                weights = np.random.default_rng(0).normal(size=shape).astype(np.float32)
                noise = np.random.default_rng(len(batch.legal)).normal(size=shape[1]) * 0.02
                return np.where(batch.legal, batch.observations @ weights + noise, -1e9).argmax(1)
    """,
}


@pytest.mark.processes
@pytest.mark.parametrize(
    ("kind", "game", "options"),
    [
        ("a cache", "Bridge", {"assigner": "standard"}),
        ("a cache in a file", "Bridge", {}),
        ("a memory of its own table", "Bridge", {}),
        ("a memory of its own table", "Spades", {"rules": {"hand_limit": 3}}),
        ("a memory of its own table", "Schafkopf", {}),
        ("a network whose sums vary with its batch", "Bridge", {}),
    ],
)
def test_a_sound_robot_passes_at_first_and_on_a_resume(kind, game, options, caplog):
    write_robot("bot.py", SOUND[kind].format(game=game))
    for boards in (40, 45, 50) if "file" in kind else (40, 50):
        result = trickwise.match(
            "bot.py", "heuristic", boards=boards, out="out", workers=0, **options
        )
        assert (result.audit, result.faults, caplog.messages) == ("passed", (0, 0), [])


DRAWERS = {
    "Python's": OPENER.format(
        start="from random import random", move="", condition="random() < .2"
    ),
    "NumPy's": OPENER.format(
        start="import numpy as np\nBIAS = np.random.rand()",
        move="",
        condition="np.random.rand() < BIAS / 2",
    ),
    "NumPy's in a batch": """
        import numpy as np
        class Bot(BridgeRobot):
            def bid_batch(self, batch):
                game = list(batch.actions).index("3NT")
                return (batch.legal[:, game] & (np.random.rand(len(batch.legal)) < 0.2)) * game
    """,
}


@pytest.mark.processes
@pytest.mark.parametrize("kind", DRAWERS)
def test_a_global_generator_follows_from_the_seed_whatever_the_opponent_does(kind):
    write_robot("bot.py", DRAWERS[kind])
    start = "import random, numpy"
    write_opener("False", start, "random.seed(1); numpy.random.seed(1)", "seeder.py")
    callers = random.getstate(), np.random.get_state()[1].tolist()
    first = trickwise.match("bot.py", "other=passive", **OPTIONS)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == callers
    assert first.audit == "passed"
    assert 0 < first.tied < first.boards
    for more in ({}, {"workers": 2}):
        result = trickwise.match("bot.py", "other=seeder.py", **OPTIONS | more)
        assert (result.audit, all_rows(result.folder)) == ("passed", all_rows(first.folder))
    with trickwise.Results(first.folder) as results:
        [row, *_] = results.sql("FROM calls WHERE call = '3NT' ORDER BY board")
        position = results.position(row["board"], table=row["table_no"], move=row["call_no"])
    assert trickwise.ask("bot.py", position=position) == "3NT"


@pytest.mark.processes
def test_a_robot_may_ask_a_built_in_one_in_any_process():
    source = """
        import trickwise
        class Bot(BridgeRobot):
            def bid(self, view):
                question = {"dealer": view.dealer, "vulnerable": view.vulnerability}
                return trickwise.ask("sayc", hand=view.hand, auction=view.auction, **question)
    """
    write_robot("bot.py", source)
    result = trickwise.match("bot.py", "sayc", **OPTIONS | {"workers": 1, "boards": 10})
    assert (result.audit, result.faults, result.differed) == ("passed", (0, 0), 0)


def test_a_huge_neighbour_that_is_only_mentioned_stops_nothing_and_a_log_is_no_change(caplog):
    Path("data").mkdir()
    for name in ("data/huge", "corpus.dat"):
        with Path(name).open("wb") as file:
            file.truncate(2 << 30)
    move = "open('moves.dat', 'a').write('data')  # Trained on corpus.dat."
    robot = write_opener("False", move=move)
    for boards in (2, 4, 6):
        assert trickwise.match(robot, "bbs", out="out", **OPTIONS | {"boards": boards}).boards
    assert not caplog.messages
