"""The `bluechip` robot, which starts an outside program for each seat."""

import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import trickwise
from support import chip_client
from support.commands import COMMAND, alive, all_rows, as_json, command, end, running, wait_for
from support.outside import CHECKOUT
from support.players import BRITTLE, PLAIN
from trickwise.core.errors import TrickwiseError

START = shlex.join([sys.executable, "-S", chip_client.__file__]) + " {port} {seat}"


def entry(habits="", more=""):
    return f'chip=bluechip,command="{START} {habits}"{more}'


def started():
    path = Path("pids")
    return [int(pid) for pid in path.read_text().split()] if path.exists() else []


def survivors():
    found = []
    for pid in started():
        with suppress(psutil.Error):
            found.append(psutil.Process(pid))
    return alive(found)


@pytest.fixture(autouse=True)
def no_program_is_left(tmp_path, monkeypatch):
    monkeypatch.setenv("CHIP_PIDS", str(tmp_path / "pids"))
    yield
    try:
        wait_for(lambda: not survivors(), 5)
    finally:
        end(survivors())


def rows_of(robot, opponent, out, **options):
    trickwise.match(robot, opponent, **{"seed": "chip", "workers": 0, "out": out} | options)
    return all_rows(out)


@pytest.mark.processes
@pytest.mark.parametrize("isolate", [False, True])
def test_a_program_plays_as_a_robot_does_even_when_its_opponent_fails(isolate):
    rows = rows_of(entry(), BRITTLE, "far", boards=15, isolate=isolate)
    assert len(rows["faults"]) > 5
    assert rows == rows_of(f"chip={PLAIN}", BRITTLE, "near", boards=15)
    assert len(started()) == 4


def test_a_program_may_bid_for_another_player():
    rows = rows_of(entry(more="+basic"), "bbs", "far", boards=8)
    assert rows == rows_of(f"chip={PLAIN}+basic", "bbs", "near", boards=8)
    assert len(started()) == 4


@pytest.mark.processes
def test_a_spec_starts_programs_on_ray_where_a_slow_start_is_no_fault_but_silence_is():
    habits = "East:slow-start West:silent@3"
    Path("team").mkdir()
    Path("team/client.py").write_text(Path(chip_client.__file__).read_text())
    Path("team/spec.toml").write_text(f"""
        boards = 3
        seed = "chip"
        move_time = 0.8
        workers = 1
        [[robots]]
        robot = "bluechip"
        name = "chip"
        parameters.command = "{sys.executable} {{file}} {{port}} {{seat}} {habits}"
        parameters.file = "client.py"
        [[robots]]
        robot = "bbs"
    """)
    command("run", "team/spec.toml", "--out", "out", own_process=True)  # Ray must see CHIP_PIDS.
    [fault] = all_rows("out")["faults"]
    assert [fault[key] for key in ("board", "robot", "seat", "kind")] == [3, "chip", "W", "timeout"]


def test_the_manuals_examples_start_programs(monkeypatch):
    page = (CHECKOUT / "docs/bluechip.md").read_text()
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    Path("spec.toml").write_text(re.search("```toml\n(.*?)```", page, re.DOTALL)[1])
    Path("client.py").write_text(
        "import runpy, sys\n"
        "sys.argv[1:] = [sys.argv[sys.argv.index(flag) + 1] for flag in ('--port', '--seat')]\n"
        f"runpy.run_path({chip_client.__file__!r}, run_name='__main__')\n"
    )
    results = trickwise.run("spec.toml", boards=2, workers=0)
    assert (results.robots, results.sql("FROM faults")) == (["mine", "sayc+heuristic"], [])
    Path("client").write_text(f'#!/bin/sh\nexec {START.partition(" {")[0]} "$@"\n')
    Path("client").chmod(0o755)
    words = shlex.split(re.search("^trickwise (match .*)", page, re.MULTILINE)[1])
    assert as_json(*words, "--boards", 2, "--workers", 0)["faults"] == [0, 0]


@pytest.mark.parametrize(
    ("habit", "kind"),
    [("silent@2", "timeout"), ("endless@2", "illegal"), ("drop@2", "crash")],
)
def test_a_program_that_fails_is_blamed_and_replaced(habit, kind):
    faults = rows_of(entry(f"East:{habit}"), "bbs", "out", boards=3, move_time=0.8)["faults"]
    assert [(row["board"], row["seat"], row["kind"]) for row in faults] == [(2, "E", kind)]
    assert len(started()) == 5


def test_a_slow_start_is_off_the_clock_in_process():
    assert not rows_of(entry("North:slow-start"), "bbs", "o", boards=1, move_time=0.8)["faults"]


def test_no_program_survives_a_killed_run_though_a_script_started_it():
    Path("start.sh").write_text(f'{START.partition(" {")[0]} "$@" &\n')
    robot = 'bluechip,command="sh start.sh {port} {seat} silent@2"'
    with running("match", robot, "bbs", "--workers", 0) as run:
        wait_for(lambda: len(survivors()) == 4)
        run.kill()
        run.wait()
        assert wait_for(lambda: not survivors(), 5)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("command=false {port}", "ended with status 1 before taking its seat"),
        ("command=true {port}", "ended with status 0 before taking its seat"),
        ("command=sleep {port},start_time=0.1", "had not taken its seat after 0.1 s"),
        ("command=no-such-program {port}", "there is no program 'no-such-program'"),
        ("command=true", "must hold {port}"),
        ("command=true {prot}", "Did you mean 'port'"),
        ("command=true {file} {port},file=absent.py", "cannot find the file 'absent.py'"),
        ("command=true {file} {port},file=client", "with no ending as ./client"),
        ("command=true {port},profile=wb5", "unknown profile"),
    ],
)
def test_a_program_that_cannot_start_stops_the_run_with_the_cause(parameters, message):
    with pytest.raises(TrickwiseError, match=re.escape(message)):
        trickwise.match(f"bluechip,{parameters}", "bbs", workers=0, out="out")


@pytest.mark.processes
def test_our_own_client_can_be_the_program_on_a_worker():
    client = shlex.join([*COMMAND, "connect", "bbs+basic"]) + " --seat {seat_letter} --port {port}"
    line = "match", f'bluechip,command="{client}"', "bbs+basic", "--boards=2", "--workers=1"
    assert as_json(*line)["faults"] == [0, 0]
