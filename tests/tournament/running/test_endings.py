"""However a run ends, it says so plainly and leaves nothing behind."""

import gc
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import trickwise
from support.commands import (
    alive,
    all_rows,
    command,
    family,
    running,
    shard_files,
    wait_for,
    write_robot,
)
from support.nodes import loopback_cluster
from trickwise.core.bridge.game import BridgeRules
from trickwise.tournament.engine.job import PlaySettings
from trickwise.tournament.pools.ray.connection import AT_ONCE
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.supervisor import Supervisor

CARRIES_ON = "Interrupted. The same command carries on.\n"
STUCK = """
import subprocess

class Stuck(BridgeRobot):
    def bid(self, view):
        helper = subprocess.Popen(["sleep", "600"], start_new_session={escapes})
        Path(__file__).with_name("pids").write_text(f"{{os.getpid()}} {{helper.pid}}")
        ctypes.PyDLL(None).pause()
"""


@pytest.mark.processes
@pytest.mark.parametrize(
    ("how", "fewest"),
    [
        ("--workers=2", 6),
        ("--workers=2 --isolate", 6),
        ("--workers=0 --isolate", 6),
        ("--workers=1", 4),
    ],
)
def test_workers_and_robots_end_with_a_killed_run(how, fewest, monkeypatch):
    monkeypatch.setenv(AT_ONCE, "1" * ("=2" in how))
    write_robot("stuck.py", STUCK.format(escapes="=2" in how))
    with running("match", "stuck.py", "bbs", "--move-time=600", *how.split()) as process:
        wait_for(Path("pids").exists)
        started = family(process)
        process.kill()
        assert len(started) >= fewest
        wait_for(lambda: not alive(started), seconds=15)


@pytest.mark.processes
@pytest.mark.parametrize("count", [2, 4, 6])
def test_a_run_killed_while_ray_starts_leaves_nothing(count):
    with running("match", "bbs+passive", "passive+basic", "--boards=100000000") as process:
        started = wait_for(lambda: len(found := family(process)) > count and found)
        process.kill()
        wait_for(lambda: not alive(started), seconds=15)


@pytest.mark.cluster
def test_robots_on_a_cluster_end_with_a_killed_run():
    pids = Path("pids").absolute()
    source = STUCK.format(escapes=False).replace(
        'Path(__file__).with_name("pids")', f"Path('{pids}')"
    )
    write_robot("stuck.py", source)
    with loopback_cluster() as nodes:
        nodes.add()
        line = "match", "stuck.py", "bbs", "--move-time=600", "--address", nodes.address
        with running(*line) as process:
            robots = wait_for(lambda: pids.exists() and pids.read_text().split())
            robots = [psutil.Process(int(pid)) for pid in robots]
            process.kill()
            wait_for(lambda: not alive(robots), seconds=15)


@pytest.mark.processes
@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("moment", ["starting Ray", "playing"])
def test_sigterm_acts_as_ctrl_c(moment, send):
    with running(
        "match", "bbs+passive", "passive+basic", "--boards=100000000", "--out=out"
    ) as process:
        wait_for(lambda: shard_files("out") if moment == "playing" else len(family(process)) > 3)
        started = family(process)
        send(process.pid, signal.SIGTERM)
        _, messages = process.communicate(timeout=60)
    assert process.returncode == 1
    assert [line for line in messages.splitlines(True) if not re.search("token|Ray in", line)][
        2:
    ] == [CARRIES_ON]
    wait_for(lambda: not alive(started), seconds=3)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_the_first_moments_gets_the_usual_line(number):
    for delay in (0, 0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4):
        with running(
            "match", "bbs+passive", "passive+basic", "--boards=100000000", "--workers=0"
        ) as process:
            # Before Python has started our code, nothing can be done.
            wait_for(lambda: "PYTHONHASHSEED" in psutil.Process(process.pid).environ())
            time.sleep(delay)
            process.send_signal(number)
            _, messages = process.communicate(timeout=60)
        assert messages.endswith(CARRIES_ON)
        assert "Traceback" not in messages


SWALLOWER = """
class Finalised:
    def __del__(self):
        signal_and_wait()

def caught():
    try:
        signal_and_wait()
    except:
        pass

def signal_and_wait():
    os.kill(os.getpid(), {number})
    time.sleep(0.1)

class Swallower(BridgeRobot):
    def bid(self, view):
        if Path("signal").exists():
            Path("signal").unlink()
            {swallow}()
            return view.legal[-1]
        return "Pass"
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("swallow", ["Finalised", "caught"])
def test_a_swallowed_signal_still_stops_the_run_and_changes_no_board(number, swallow):
    write_robot("swallower.py", SWALLOWER.format(number=int(number), swallow=swallow))
    match = "match", "swallower.py", "bbs", "--boards=50", "--seed=s", "--workers=0"
    command(*match, "--out=calm")
    Path("signal").touch()
    with running(*match, "--out=out") as process:
        _, messages = process.communicate(timeout=60)
    assert messages.endswith(CARRIES_ON)
    assert "Traceback" not in messages
    command(*match, "--out=out")
    assert all_rows("out") == all_rows("calm")


@pytest.mark.processes
@pytest.mark.parametrize("workers", [0, 1])
def test_matches_in_two_threads_take_turns(workers):
    write_robot(
        "loud.py", "class Loud(BridgeRobot):\n    def bid(self, v): print('hm'); return 'Pass'"
    )
    script = f"""if True:
        from concurrent.futures import ThreadPoolExecutor
        import trickwise

        def play(seed):
            return trickwise.match("loud.py", "bbs", boards=2000, seed=seed, workers={workers})

        print([(each.boards, each.faults) for each in ThreadPoolExecutor(2).map(play, "ab")])
    """
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=300
    )
    assert done.stdout == "[(2000, (0, 0)), (2000, (0, 0))]\n", done.stderr


def held():
    gc.collect()
    return psutil.Process().num_fds(), psutil.Process().num_threads()


def assert_no_more_than(before):
    descriptors, threads = held()
    assert descriptors <= before[0]
    assert threads <= before[1] + 2  # Arrow's own pools grow as they are used.


@pytest.mark.long_run
def test_results_that_are_dropped_or_closed_hold_nothing():
    folder = trickwise.match("bbs+passive", "passive+basic", boards=50, workers=0).folder
    query = "FROM leaderboard, standings, statistics, results LIMIT 1"
    assert trickwise.Results(folder).sql(query)
    before = held()
    for _ in range(5):
        trickwise.Results(folder).sql(query)
    assert_no_more_than(before)
    kept = []
    for _ in range(5):
        with trickwise.Results(folder) as results:
            results.sql(query)
            kept += [results, results.connect()]
    assert_no_more_than(before)
    for use in (lambda: results.sql(query), lambda: results.export("pbn", "out.pbn")):
        with pytest.raises(trickwise.UsageError, match="have been closed"):
            use()


def test_a_connection_outlives_the_results_that_were_dropped():
    connection = trickwise.run(["bbs+passive", "passive+basic"], boards=50, workers=0).connect()
    gc.collect()
    assert len(connection.execute("FROM leaderboard").fetchall()) == 2


def test_a_supervisor_leaves_no_descriptor():
    before = held()[0]
    Supervisor(
        PlaySettings("bridge", BridgeRules(), "s", 1, 10**9, False), ProcessSettings()
    ).close()
    assert held()[0] <= before
