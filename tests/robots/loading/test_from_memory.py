"""A class or filter given as an object plays as it is in memory, and is known again."""

import importlib.util
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

import trickwise
from support.commands import other_warnings, write_robot
from support.openers import OPENER, calls_of, names_in

OPTIONS = {"seed": "s", "workers": 0}
TRAINEE = """
from dataclasses import dataclass
from functools import cache
from random import choice

STYLE = {"call": "1C"}
SUITS = {"C", "D", "H", "S"}

@dataclass
class Net:
    call: str

@cache
def usable(call):
    return call[1:] in SUITS | {"NT"} and choice([True])

class Mine(BridgeRobot):
    net = None

    @property
    def call(self):
        return self.net.call if self.net else STYLE["call"]

    def bid(self, view):
        return self.call if usable(self.call) and self.call in view.legal else super().bid(view)

def strong(deal):
    return deal["N"].hcp >= STYLE.get("points", 0)
"""


@pytest.fixture
def trainee(monkeypatch):
    write_robot("trainee.py", TRAINEE)
    spec = importlib.util.spec_from_file_location("trainee", Path("trainee.py").absolute())
    monkeypatch.setitem(sys.modules, "trainee", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    return module


def test_a_class_that_is_as_its_file_has_it_is_that_robot(trainee, caplog):
    trickwise.match(trainee.Mine, "bbs", boards=5, out="out", **OPTIONS)
    assert trickwise.match("trainee.py:Mine", "bbs", boards=9, out="out", **OPTIONS).boards == 9
    assert not other_warnings(caplog.text)


@pytest.mark.long_run
def test_values_changed_in_memory_are_used_and_count_as_a_change(trainee):
    trainee.Mine.net = trainee.Net("1H")
    trickwise.match(trainee.Mine, "plain=trainee.py:Mine", boards=20, out="r1", **OPTIONS)
    assert (calls_of("r1", "Mine"), calls_of("r1", "plain")) == ({"1H"}, {"1C"})
    trickwise.match(trainee.Mine, "plain=trainee.py:Mine", boards=25, out="r1", **OPTIONS)
    trainee.Mine.net = None
    trainee.STYLE["call"] = "1S"
    with pytest.raises(trickwise.UsageError, match="it differs in memory"):
        trickwise.match(trainee.Mine, "plain=trainee.py:Mine", boards=30, out="r1", **OPTIONS)
    trickwise.match(trainee.Mine, "bbs", boards=20, out="r2", **OPTIONS)
    assert calls_of("r2", "Mine") == {"1S"}
    assert names_in("r1", "r2").count("Mine@DATE") == 2


def test_a_filter_is_used_as_it_is_in_memory(trainee):
    trainee.STYLE["points"] = 20
    results = trickwise.run(["bbs", "basic"], filter=trainee.strong, boards=5, **OPTIONS)
    deals = [trickwise.robots.Deal(row["deal"]) for row in results.sql("FROM results")]
    assert min(deal["N"].hcp for deal in deals) >= 20


def test_a_class_plays_as_it_is_in_memory_whatever_its_file_says(trainee, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(trainee.Mine, "bid", lambda self, view: "Pass")
        trickwise.match(trainee.Mine, "bbs", boards=20, out="patched", **OPTIONS)
    Path("trainee.py").write_text(Path("trainee.py").read_text().replace('"1C"', '"2C"'))
    bid = trainee.Mine.bid
    trickwise.match(trainee.Mine, "bbs", boards=20, out="edited", **OPTIONS)
    assert (calls_of("patched", "Mine"), calls_of("edited", "Mine")) == ({"Pass"}, {"1C"})
    assert trainee.Mine.bid is bid


@pytest.mark.processes
def test_a_class_typed_at_a_prompt_plays_and_is_known_again():
    typed = """
        import sys, trickwise
        from trickwise.robots import BridgeRobot
        CALLS = {sys.argv[1], "1S"}
        class Typed(BridgeRobot):
            def bid(self, view):
                return min(CALLS) if min(CALLS) in view.legal else "Pass"
        result = trickwise.match(Typed, "bbs", boards=int(sys.argv[2]), out="out", workers=0)
        print(result.boards, result.audit)
    """

    def run(*words):
        line = [sys.executable, "-", *words]
        return subprocess.run(line, input=dedent(typed), capture_output=True, text=True)

    assert [run("1H", boards).stdout for boards in ("10", "20")] == ["10 passed\n", "20 passed\n"]
    assert calls_of("out", "Typed") == {"1H"}
    assert "it differs in memory" in run("1D", "30").stderr


@pytest.mark.processes
def test_a_script_sends_its_trained_class_to_ray():
    main = """
        if __name__ == "__main__":
            import trickwise
            Mine.net = Net("2D")
            trickwise.match(Mine, "bbs", boards=20, out="out", workers=1)
    """
    write_robot("train.py", TRAINEE + dedent(main))
    subprocess.run([sys.executable, "train.py"], check=True, timeout=300)
    assert calls_of("out", "Mine") == {"2D"}


def run_script(source, **options):
    write_robot("script.py", source)
    line = [sys.executable, "script.py"]
    return subprocess.run(line, capture_output=True, text=True, timeout=300, **options)


@pytest.mark.processes
def test_a_setting_changed_in_a_module_outside_the_robots_folder_is_used():
    write_robot(
        "home/bot.py",
        "import settings\n" + OPENER.format(call="").replace("self.call", "settings.CALL"),
    )
    write_robot("lib/settings.py", "CALL = '1C'")
    script = """
        sys.path += ["home", "lib"]
        import bot, settings, trickwise
        settings.CALL = "2S"
        trickwise.match(bot.Bot, "bbs", boards=20, out="out", workers=0, isolate=True)
    """
    run_script(script, check=True)
    assert calls_of("out", "Bot") == {"2S"}


@pytest.mark.processes
def test_a_value_that_differs_at_each_import_does_not_stop_a_resume():
    script = """
        import random, threading, trickwise
        CHANCE, LOCK = random.Random(), threading.Lock()
        class Bot(BridgeRobot):
            def bid(self, view):
                with LOCK:
                    return CHANCE.choice(["Pass"])
        if __name__ == "__main__":
            trickwise.match(Bot, "bbs", boards=3, out="out", workers=0)
    """
    assert [other_warnings(run_script(script, check=True).stderr) for _ in range(2)] == [[], []]


@pytest.mark.processes
def test_a_value_that_cannot_be_pickled_comes_from_the_file_unless_it_has_changed():
    script = """
        import sqlite3, trickwise
        class Net:
            def __init__(self, call): self.call, self.book = call, sqlite3.connect(":memory:")
        class Bot(BridgeRobot):
            net, level = Net("NT"), 1
            def bid(self, view):
                call = f"{self.level}{self.net.call}"
                return call if call in view.legal else "Pass"
        if __name__ == "__main__":
            Bot.level = 2
            trickwise.match(Bot, "bbs", boards=20, workers=0, out="out")
            Bot.net = Net("S")
            trickwise.match(Bot, "bbs", boards=3, workers=0)
    """
    said = run_script(script).stderr
    assert calls_of("out", "Bot") == {"2NT"}
    assert "Bot.net cannot be sent to workers, so its file's own is used" in said
    assert "Bot.net has been changed in memory" in said


@pytest.mark.processes
def test_a_scripts_variables_are_not_taken_for_its_robots_attributes():
    script = """
        import trickwise
        class Bot(BridgeRobot):
            def bid(self, view):
                self.table = view.hand
                return "Pass"
        if __name__ == "__main__":
            table, hand = trickwise.Table(), time.time()
            trickwise.match(Bot, "bbs", boards=3, out="out", workers=0)
    """
    assert [other_warnings(run_script(script, check=True).stderr) for _ in range(2)] == [[], []]
