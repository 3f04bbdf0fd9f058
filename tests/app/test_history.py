"""Experiments are remembered, and a change can be judged in CI."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

import trickwise
from support.commands import as_json, command, refusal, write_robot
from support.git import commit, git
from support.outside import CHECKOUT

ROBOT = """
class Mine(SAYC):
    def bid(self, view):
        return "7NT" if view.hand.hcp >= {} and "7NT" in view.legal else super().bid(view)
"""
QUICK = "--workers=0", "--rule=play=estimated", "--boards=200"


def write(points):
    write_robot("mine.py", ROBOT.format(points))


@pytest.fixture
def commits():
    """The robot is sound at the first commit, and rash at the second."""
    git("init")
    found = []
    for points in (38, 15):
        write(points)
        commit()
        found.append(git("rev-parse", "--short=7", "HEAD"))
    return found


def test_history_has_each_run_with_its_label_commit_and_verdict(commits):
    command("match", "mine.py", "bbs", *QUICK, "--label=rash <grands>")
    command("match", "old=mine.py@HEAD~1", "rival=bbs", *QUICK, "--out=results/b/deep")
    write(20)
    command("run", "mine.py", "mine.py@HEAD", "bbs", *QUICK, "--label=less rash", "--out=results/a")
    Path("results/junk").mkdir()
    first, second, third = runs = as_json("history")
    assert [run["label"] for run in runs] == ["rash <grands>", "", "less rash"]
    sound, rash = commits
    assert [run["commits"] for run in runs] == [[rash, ""], [sound, ""], [f"{rash}+", rash, ""]]
    today = first["started"][:10]
    assert first["robots"] == [f"mine.py@{rash}", "bbs"]
    assert second["robots"] == ["old", "bbs"]
    assert third["robots"][1:] == first["robots"]
    assert third["robots"][0].startswith(f"mine.py@{today}")
    assert (first["winner"], second["winner"]) == ("bbs", "old")
    assert first["verdict"] in command("history", "results").stdout

    assert {row["robot"] for row in as_json("leaderboard", "results")} == {"old", *third["robots"]}
    progress = as_json("history", "--against=rival", "--plot=progress.svg")
    assert [row["robot"] for row in progress[:2]] == [f"mine.py@{rash}", "old"]
    assert [row["mean"] for row in progress[:2]] == [first["mean"], second["mean"]]
    assert len(progress) == 4
    assert "rash &lt;grands&gt;" in Path("progress.svg").read_text()
    assert command("history", "--against=bbs").stdout.count("o-") >= 1
    assert "has changed" in refusal("history", "--against=mine.py")


def test_a_folder_of_unrelated_runs_gets_a_leaderboard_for_each_kind():
    for game, robot in ("bridge", "passive"), ("bridge", "bbs"), ("spades", "random"):
        command("match", "heuristic", robot, "--game", game, "--boards=5", "--workers=0")
    assert command("leaderboard", "results").stdout.count("Ratings in") == 2
    assert "name the folders" in refusal("leaderboard", "results", "--format=json")
    assert "does not exist" in refusal("history", "nowhere")
    assert "one line" in refusal("match", "bbs", "sayc", "--label=a\nb")


def test_a_tuning_is_listed_by_its_final_match():
    line = "tune", "sayc", "--vary=level=0:1", "--rounds=1", "--boards=2", "--label=levels"
    command(*line, "--rule=play=estimated", "--workers=0")
    [run] = as_json("history")
    assert (run["label"], run["robots"]) == ("levels", ["tuned", "start"])


def test_a_copy_of_a_file_is_the_same_robot_and_twins_of_one_folder_stay_two():
    write(38)
    Path("copy.py").write_text(Path("mine.py").read_text())
    command("match", "mine.py", "bbs", *QUICK)
    command("match", "twin=copy.py", "mine.py", *QUICK)
    command("match", "copy.py", "sayc", *QUICK)
    robots = [run["robots"] for run in as_json("history")]
    assert robots == [["mine.py", "bbs"], ["twin", "mine.py"], ["mine.py", "sayc"]]


def test_markdown_keeps_names_as_text_and_its_command_repeats_the_verdict(commits):
    name = "<b>a|*b* `c` @d #1 [e](f)"
    line = "match", f"{name}=mine.py", "mine.py@HEAD~1", *QUICK, f"--label=# {name}"
    text = command(*line, "--format=markdown").stdout
    html = MarkdownIt("commonmark").enable("table").render(text).replace("<!-- -->", "")
    assert f"<td>{name.replace('<', '&lt;').replace('>', '&gt;')}</td>" in html
    assert not re.search("<(b|em|a|h1)[ >]", html)
    assert "@d" not in text.partition("To repeat")[0]
    commit("--allow-empty")  # HEAD~1 is now another robot.
    again = command(*shlex.split(text.splitlines()[-2])[1:], "--workers=0", "--format=markdown")
    assert again.stdout.splitlines()[4] == text.splitlines()[6]
    board = command("leaderboard", "results", "--format=markdown").stdout
    assert MarkdownIt("commonmark").enable("table").render(board).count("<table>") == 2


def test_identical_robots_are_said_to_be_so_at_once(commits):
    line = "match", "mine.py", "mine.py@HEAD", "--workers=0", "--gate", "--format=json", "--sprt"
    done = command(*line, "-0.1", "0")
    assert done.stderr.index("are identical") < done.stderr.index("Played")
    result = trickwise.Results(next(Path("results").iterdir())).match("mine.py", "mine.py@HEAD")
    assert (result.identical, result.passed, result.boards) == (True, True, 20)
    assert "asks for a gain" in command(*line, "0", "0.1", status=1).stdout


@pytest.mark.parametrize(
    "path", ["'data/rare.txt'", "os.path.join('DATA'.lower(), 'RARE.TXT'.lower())"]
)
def test_robots_that_differ_in_a_file_that_they_seldom_read_are_not_identical(path):
    git("init")
    rare = f"return open({path}).read() if view.hand.hcp > 30 else 'Pass'"
    write_robot("bots/mine.py", f"class Mine(BridgeRobot):\n    def bid(self, view): {rare}")
    write_robot("data/rare.txt", "7NT")
    commit()
    write_robot("data/rare.txt", "6NT")
    assert not trickwise.match("bots/mine.py", "bots/mine.py@HEAD", boards=30, workers=0).identical


def test_robots_of_two_names_that_may_differ_stay_two():
    write_robot("mine.py", "class Mine(SAYC):\n    def __init__(self, folder): pass")
    for name in ("gen0", "gen1"):
        write_robot(f"nets/{name}", "")
        command("match", f"{name}=mine.py,folder=nets", "bbs", *QUICK)
    assert [run["robots"][0] for run in as_json("history")] == ["gen0", "gen1"]


def test_a_gate_tells_a_broken_run_from_a_robot_that_did_not_pass():
    write(15)
    command("match", "mine.py", "sayc", *QUICK, "--gate", status=1)
    write("1 / 0")
    command("match", "mine.py", "sayc", *QUICK, "--gate", status=3)
    command("match", "mine.py", "sayc", *QUICK, status=1)
    command("match", "missing.py", "sayc", "--gate", status=2)


def shell(script, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path} | variables
    return subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True)


@pytest.mark.processes
@pytest.mark.parametrize(("change", "status"), [(38, 0), (15, 0), (10, 1)])
def test_the_workflow_judges_a_shallow_detached_clone(commits, change, status, monkeypatch):
    base = git("rev-parse", "HEAD")
    write(change)
    Path("README").write_text("The pull request.")
    commit()
    git("clone", "--depth=1", Path.cwd().as_uri(), "runner")
    monkeypatch.chdir("runner")
    git("checkout", "--detach")
    [job] = yaml.safe_load((CHECKOUT / "examples/merge-guard.yml").read_text())["jobs"].values()
    steps = [step["run"] for step in job["steps"] if not step.get("run", "pip").startswith("pip")]
    done = shell("\n".join(steps), BASE=base, GITHUB_STEP_SUMMARY="summary.md")
    assert done.returncode == status, done.stderr
    summary = Path("summary.md").read_text()
    assert ("new fails" if status else "new passes") in summary
    assert ("identical" in summary) == (change == 15)


@pytest.mark.processes
def test_the_manuals_bisection_finds_the_bad_commit_past_a_broken_one():
    git("init")
    for points, message in (38, "v1"), (39, "fine"), ("1 / 0", "broken"), (37, "mended"):
        write(points)
        commit("-m", message)
    git("tag", "v1", "HEAD~3")
    for points, message in (15, "the culprit"), (14, "later"):
        write(points)
        commit("-m", message)
    [script] = re.findall(
        r"```text\n(git bisect.*?)```", (CHECKOUT / "docs/ci.md").read_text(), re.S
    )
    done = shell(script)
    assert re.search("is the first bad commit.*the culprit", done.stdout, re.S), done.stderr
