"""`trickwise tune`, on robots whose best parameters are planted."""

import json
import signal
from pathlib import Path

import pytest

import trickwise
from support.commands import as_json, command, refusal, running, wait_for, write_robot
from trickwise.workbench.new import write_tables
from trickwise.workbench.tune.space import read_space

# It forgets to bid the more often, the further its parameters are from 0.7, 6 and "b".
PLANTED = """
class Planted(SAYC):
    def __init__(self, x=0.0, n=1, kind="a", idle=0):
        self.lapses = abs(x - 0.7) + abs(n - 6) / 10 + 0.3 * (kind != "b")

    def bid(self, view):
        return "Pass" if view.rng.random() < self.lapses / 2 else super().bid(view)
"""
QUICK = ["--against=bbs", "--rule=play=estimated", "--seed=tune", "--workers=0"]


@pytest.fixture
def planted():
    write_robot("planted.py", PLANTED)
    return "planted.py"


@pytest.mark.long_run
def test_a_planted_optimum_is_found(planted):
    varied = "--vary=x=0.0:1.0", "--vary=n=1:10", "--vary=kind=a,b,c"
    found = as_json("tune", planted, *varied, "--boards=150", *QUICK)
    best = found["parameters"]
    assert (best["x"], best["n"]) == (pytest.approx(0.7, abs=0.1), pytest.approx(6, abs=1))
    assert best["kind"] == "b"
    assert found["is_gain"] and found["low"] > 1
    assert found["match"]["seed"] == "tune final-15"
    assert Path(found["plot"]).read_text().count('id="axes_') == 4
    assert trickwise.ask(found["robot"], hand="KQ3.AJ3.KQ32.J32") in ("1NT", "Pass")


def test_a_parameter_that_does_nothing_gains_nothing(planted):
    printed = command("tune", planted, "--vary=idle=0:9", "--rounds=3", "--time=1", *QUICK).stdout
    assert "They differed on no board" in printed
    assert "No gain is shown" in printed


@pytest.mark.processes
def test_an_interrupted_tuning_carries_on_as_if_unbroken():
    words = "tune", "heuristic", "--game=spades", "--vary=aggression=-1:1.0", "--boards=300"
    words += "--rounds=8", "--seed=tune"
    with running(*words, "--workers=0") as process:
        wait_for(lambda: any(Path().glob("results/*/round-[3-6]")))
        process.send_signal(signal.SIGINT)
        assert "The same command carries on" in process.communicate()[1]
    resumed = command(*words, "--format=json")
    assert "Carrying on in results/" in resumed.stderr
    whole = as_json(*words, "--workers=0", "--out=whole")
    for key in ("parameters", "gain"):
        assert json.loads(resumed.stdout)[key] == whole[key]
    assert "--rule differs" in refusal(*words, "--rule=target=100", "--out=whole")


@pytest.mark.long_run
def test_a_tables_numbers_are_tuned_and_may_clash():
    path = write_tables("own") / "openings.bids"
    rows = path.read_text().replace("15-17", "{low}-{high}")
    path.write_text("let low = 15\nlet high = 17\n" + rows)
    varied = "--vary=low=12:17", "--vary=high=15:18", "--rounds=3", "--boards=50"
    done = command("tune", "sayc,tables=own+heuristic", *varied, *QUICK)
    assert "Best values: low=" in done.stdout
    assert "sayc,tables=own,low=" in done.stdout


@pytest.mark.parametrize(
    "text", ["x", "x=1", "x=2:1", "x=a:b", "x=1:2:3", "=1:2", "x=0:1e99", "x=a,", "x=a,a"]
)
def test_a_bad_range_is_refused(text):
    with pytest.raises(trickwise.UsageError):
        read_space([text])


def test_what_the_robot_refuses_is_said_before_any_play(planted):
    assert "unknown parameter 'y'" in refusal("tune", planted, "--vary=y=0:1")
    assert "level must be from 0 to 6" in refusal("tune", "sayc+heuristic", "--vary=level=0:9")
    assert not Path("results").exists()


@pytest.mark.processes
def test_an_edit_during_the_tuning_stops_it(planted):
    with running("tune", planted, "--vary=x=0.0:1.0", "--boards=150", "--out=t", *QUICK) as process:
        wait_for(Path("t/round-2").exists)
        write_robot("planted.py", PLANTED.replace("0.7", "0.2"))
        assert process.wait(60)
        assert "changed during the tuning" in process.stderr.read()
