"""No robot is charged for what another did to their process, nor for a pause of the run."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import trickwise
from support.commands import (
    alive,
    all_rows,
    as_json,
    command,
    family,
    running,
    shard_files,
    wait_for,
    write_robot,
)

SOUND = """
import string

class Sound(BridgeRobot):
    def __init__(self, pause=0):
        self.pause = pause

    def bid(self, view):
        print("thinking", os.environ["HOME"])
        time.sleep(self.pause)
        with open("book.txt") as book:
            call = string.capwords(book.read()).upper()
        return call if call in view.legal and view.hand.hcp > 12 else "Pass"
"""
VANDAL = """
import signal, string, threading

def later(seconds, deed):
    threading.Timer(seconds, deed).start()

class Vandal(BridgeRobot):
    @classmethod
    def setup(cls):
        {setup}

    def bid(self, view):
        {move}
        return "Pass"
"""
DEEDS = {
    "closes stdout": ("pass", "sys.stdout.close()"),
    "closes descriptor 1": ("pass", "os.closerange(1, 2)"),
    "changes folder": ("os.chdir('/')", "pass"),
    "moves to another book": ("pass", "os.chdir(Path(__file__).parent / 'elsewhere')"),
    "patches a module": ("string.capwords = None", "pass"),
    "empties the environment": ("os.environ.clear()", "pass"),
}
DEADLY_DEEDS = {
    "leaves a timer": ("pass", "signal.setitimer(signal.ITIMER_REAL, 0.005)"),
    "leaves a thread": ("pass", "later(0.005, lambda: ctypes.string_at(0))"),
}


@pytest.fixture(autouse=True)
def sound_robot(scratch_folder):
    write_robot("sound.py", SOUND)
    Path("book.txt").write_text("1NT")
    Path("elsewhere").mkdir()
    Path("elsewhere/book.txt").write_text("7NT")


def write_vandal(setup, move, path="vandal.py"):
    write_robot(path, VANDAL.format(setup=setup, move=move))


def play(*robots, out="out", **options):
    """The number of each robot's faults. A vandal is never let into the tests' own process."""
    if options.get("workers") != 0:
        return list(trickwise.match(*robots, seed="s", out=str(out), **options).faults)
    flags = [f"--{name}" + f"={value}" * (value is not True) for name, value in options.items()]
    return as_json("match", *robots, *flags, "--seed=s", "--out", out, own_process=True)["faults"]


def is_apart():
    return json.loads(Path("out/manifest.json").read_text())["pairings"][0]["is_apart"]


def culprits(folder):
    return {row["robot"] for row in trickwise.Results(folder).sql("FROM faults")}


@pytest.mark.processes
@pytest.mark.parametrize("workers", [0, 1])
@pytest.mark.parametrize("deed", DEEDS)
def test_what_one_robot_does_to_the_process_changes_no_row(deed, workers):
    write_vandal(*DEEDS[deed])
    play("A=vandal.py", "B=sound.py", boards=30, workers=workers)
    trickwise.match("A=passive+heuristic", "B=sound.py", boards=30, seed="s", workers=0, out="fair")
    assert all_rows("out") == all_rows("fair")
    # A robot keeps the folder that its set-up chose, and can still share the process.
    assert is_apart() or deed == "changes folder" or (deed, workers) == ("closes descriptor 1", 0)


@pytest.mark.processes
@pytest.mark.parametrize("rival", ["sound.py,pause=0.02", "bbs+pimc,level=1"])
@pytest.mark.parametrize("deed", DEADLY_DEEDS)
def test_a_timer_or_a_thread_that_ends_the_process_is_its_owners_fault(deed, rival):
    write_vandal(*DEADLY_DEEDS[deed])
    play("A=vandal.py", f"B={rival}", boards=6, workers=1)
    assert culprits("out") == {"A"}


@pytest.mark.processes
def test_a_robot_that_spoils_anothers_import_or_set_up_blocks_nobody():
    write_robot("vandal.py", "os.chdir('/')\nclass Vandal(BridgeRobot): pass")
    write_robot("reader.py", "open('book.txt').close()\nclass Reader(BridgeRobot): pass")
    for workers in (0, 1):
        assert play("vandal.py", "reader.py", boards=3, workers=workers, out=workers) == [0, 0]


@pytest.mark.processes
def test_a_robots_own_faults_do_not_part_the_pairing():
    write_vandal("pass", "assert view.hand.hcp < 18")
    own, others = play("vandal.py", "sound.py", boards=100)
    assert (own > 3, others, is_apart()) == (True, 0, False)
    play("vandal.py", "sound.py", boards=100, isolate=True, workers=0, out="isolated")
    assert all_rows("out") == all_rows("isolated")


@pytest.mark.processes
def test_a_slow_leak_is_nobodys_fault_with_the_robots_apart():
    write_vandal(
        "cls.kept = []", "os.chdir('/'); self.kept.append(b'x' * 10**6); time.sleep(0.002)"
    )
    assert play("vandal.py", "sound.py", boards=80, memory=100) == [0, 0]


def pause(process, seconds):
    stopped = family(process)
    for number in (signal.SIGSTOP, signal.SIGCONT):
        for each in stopped:
            with suppress(psutil.Error):
                each.send_signal(number)
        time.sleep(seconds * (number == signal.SIGSTOP))


@pytest.mark.processes
@pytest.mark.parametrize("how", ["--workers=2", "--workers=0", "--workers=0 --isolate"])
def test_a_pause_of_the_whole_run_is_no_timeout(how):
    line = "match", "sound.py,pause=0.02", "bbs", "--boards=100", "--move-time=1", "--out=out"
    with running(*line, *how.split()) as process:
        wait_for(lambda: shard_files("out"))
        for _ in range(2):
            time.sleep(0.2)
            pause(process, 2)
        assert process.poll() is None
        assert process.wait(120) == 0
    [thinking] = trickwise.Results("out").sql("FROM thinking WHERE robot <> 'bbs'")
    assert culprits("out") == set()
    assert thinking["moves"] > 1000


@pytest.mark.processes
def test_importing_a_debugger_does_not_stop_the_clock_and_using_one_does():
    source = """
        import doctest
        class Slow(BridgeRobot):
            def bid(self, view):
                if view.seat == "N" and len(view.auction) < 4:
                    {wait}
                return "Pass"
    """
    line = "match", "slow.py", "bbs", "--boards=1", "--workers=0", "--move-time=0.2"
    write_robot("slow.py", source.format(wait="time.sleep(0.4)"))
    assert as_json(*line, own_process=True)["faults"] == [1, 0]
    write_robot("slow.py", source.format(wait="breakpoint()"))
    assert as_json(*line, stdin="time.sleep(0.4)\ncontinue\n", own_process=True)["faults"] == [0, 0]


def test_the_verdict_also_gives_the_margin_on_the_boards_without_a_fault():
    source = """
        class Shaky(SchafkopfRobot):
            def play(self, view):
                assert view.rng.random() > 0.002
                return view.legal[0]
    """
    write_robot("shaky.py", source)
    line = "shaky.py", "heuristic", "--game=schafkopf", "--boards=100", "--seed=s", "--workers=0"
    result = as_json("match", *line, "--out=out")
    [clean] = trickwise.Results("out").sql("""
        SELECT count(*) AS boards, avg(margin) AS mean, stddev(margin) / sqrt(count(*)) AS error
        FROM swings WHERE robot = 'shaky.py' AND board NOT IN (SELECT board FROM faults)
    """)
    assert 80 < result["clean_boards"] == clean["boards"] < 100
    assert result["mean"] < result["clean_mean"] == pytest.approx(clean["mean"])
    reach = result["clean_high"] - result["clean_mean"]
    assert reach == pytest.approx(1.985 * clean["error"], rel=0.002)
    told = (
        f"On the {clean['boards']} boards without a fault, heuristic leads by {-clean['mean']:.2f}"
    )
    assert told in result["verdict"]
    assert f"{clean['mean']:+.2f} ±{reach:.2f}" in command("leaderboard", "out").stdout


def test_a_package_beside_ours_whose_name_begins_the_same_keeps_its_traceback():
    Path("site").mkdir()
    Path("site/trickwise").symlink_to(Path(trickwise.__file__).parent)
    write_robot("site/trickwise_x/__init__.py", "class X(BridgeRobot):\n    def bid(s, v): 1 / 0")
    line = "match", "trickwise_x:X", "bbs", "--boards=1", "--workers=0", "--out=out"
    command(*line, env=os.environ | {"PYTHONPATH": str(Path("site").absolute())})
    assert "trickwise_x/__init__.py" in all_rows("out")["faults"][0]["detail"]


@pytest.mark.processes
def test_vandals_pauses_and_kills_leave_the_rows_of_an_unbroken_run():
    chance = random.Random(14)
    vandals = {
        "closer": DEEDS["closes stdout"],
        "mover": DEEDS["changes folder"],
        "patcher": DEEDS["patches a module"],
        "crasher": ("pass", "view.hand.hcp == 20 and ctypes.string_at(0)"),
        "ringer": ("pass", "view.hand.hcp == 19 and (signal.setitimer(0, 0.01), time.sleep(9))"),
        "broken": ("pass", "return '8NT'"),
    }
    for name, deed in vandals.items():
        write_vandal(*deed, f"{name}.py")
    entered = [
        "sound=sound.py,pause=0.004",
        "bbs+basic",
        *(f"{each}={each}.py" for each in vandals),
    ]
    chance.shuffle(entered)
    line = "run", *entered, "--boards=120", "--seed=s", "--move-time=1.5", "--rule=play=estimated"
    for workers in (2, 1, 2):
        before = shard_files("out")
        with running(*line, "--out=out", "--workers", workers) as process:
            wait_for(lambda before=before: set(shard_files("out")) - set(before))
            time.sleep(chance.random())
            pause(process, 2)
            time.sleep(chance.random())
            started = family(process)
            assert process.poll() is None
            process.kill()
            wait_for(lambda started=started: not alive(started), seconds=15)
    assert "set aside: broken" in command(*line, "--out=out", status=1).stderr
    assert culprits("out") == {"crasher", "ringer"}
    command(*line, "--out=unbroken", status=1)
    assert all_rows("out") == all_rows("unbroken")
    # The sound robot plays as it does against one that only passes.
    options = {"boards": 120, "seed": "s", "workers": 0, "rules": {"play": "estimated"}}
    fair = trickwise.run(["sound=sound.py", "passive"], **options)
    for name in ("closer", "mover", "patcher"):
        assert trickwise.Results("out").match("sound", name).mean == fair.match(*fair.robots).mean


def test_a_callers_default_socket_timeout_does_not_reach_the_robots_processes():
    write_vandal("pass", "pass")
    socket.setdefaulttimeout(5)
    try:
        assert trickwise.match("vandal.py", "bbs", boards=2, workers=0, isolate=True).faults == (
            0,
            0,
        )
    finally:
        socket.setdefaulttimeout(None)


def test_a_robot_of_an_earlier_match_in_this_process_gets_nobody_charged():
    write_robot("both.py", SOUND + VANDAL.format(setup="string.capwords = None", move="pass"))
    script = """if True:
        import trickwise
        for name in ("Vandal", "Sound"):
            print(trickwise.match(f"both.py:{name}", "bbs", boards=5, workers=0).faults)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "(0, 0)\n(0, 0)\n", done.stderr
