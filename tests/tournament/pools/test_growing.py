"""A run begins without Ray, and brings it in only for work that is long enough."""

import os
import random
import time

import psutil
import pytest

import trickwise
from support.commands import all_rows, command, end, family, running, write_robot
from trickwise.tournament.pools.ray.connection import AT_ONCE

pytestmark = pytest.mark.processes

SLOW = """
    class Slow(BridgeRobot):
        def bid(self, view):
            if not view.auction:
                time.sleep(float(os.environ.get("PAUSE", 0)))
            return view.legal[view.hand.hcp % 3 % len(view.legal)]
"""
LINE = "match", "slow.py", "bbs", "--seed=s", "--workers=4", "--rule=play=estimated", "--no-audit"


@pytest.fixture(autouse=True)
def lazily(ray_at_once, monkeypatch):
    monkeypatch.delenv(AT_ONCE)
    write_robot("slow.py", SLOW)


def rows_at_home(boards):
    options = {"seed": "s", "rules": {"play": "estimated"}, "workers": 0, "audit": False}
    return all_rows(trickwise.match("slow.py", "bbs", boards=boards, **options).folder)


def heavy_imports_and_output(*line):
    done = command(*line, "--seed=s", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    return imported & {"ray", "duckdb"}, done.stdout


def test_a_short_match_never_imports_ray():
    assert heavy_imports_and_output("match", "slow.py", "bbs", "--boards=6")[0] == {"duckdb"}


def test_a_crash_is_contained_without_ray():
    write_robot("crash.py", SLOW.replace("not view.auction", "view.hand.hcp == 18 and os._exit(1)"))
    # Each crash costs a new process, which a second worker might be worth on a busy machine.
    line = "match", "crash.py", "bbs", "--boards=40", "--workers=1"
    imported, output = heavy_imports_and_output(*line)
    assert imported == {"duckdb"}
    assert "fault" in output


@pytest.mark.parametrize(("boards", "pause"), [(400, 0.02), (16, 1)], ids=["timed", "untimed"])
def test_a_long_one_moves_to_ray_and_gives_the_same_rows(boards, pause):
    line = *LINE, f"--boards={boards}", "--out=out"
    done = command(*line, env=os.environ | {"PAUSE": str(pause)})
    assert "Bringing Ray in, to work on this machine, with 4 CPUs" in done.stderr
    assert all_rows("out") == rows_at_home(boards)


def test_kills_during_the_hand_over_lose_nothing_and_double_nothing():
    line, moments, kept = (*LINE, "--boards=600", "--out=out"), random.Random(1), []
    for longest in (0.1, 2, 5):
        with running(*line, env=os.environ | {"PAUSE": "0.03"}) as process:
            assert any("Bringing Ray in" in text for text in process.stderr)
            time.sleep(moments.uniform(longest / 2, longest))
            everybody = family(process)
            process.kill()
            assert not psutil.wait_procs(everybody, 30)[1]
            end(everybody)
        before, kept = kept, trickwise.Results("out").sql("FROM results ORDER BY ALL")
        assert len(before) < len(kept)
        assert all(row in kept for row in before)
    command(*line, own_process=True)
    assert all_rows("out") == rows_at_home(600)
