"""A robot on another interpreter, which has its packages and none of ours."""

import shutil
import sysconfig
import venv
from pathlib import Path

import pytest

import trickwise
from support.commands import all_rows, command, logged, refusal, write_robot

ROBOT = """
import clash, importlib.util

class Picky(BridgeRobot):
    @classmethod
    def setup(cls):
        print(clash.CALL, [n for n in ("ray", "duckdb", "pyarrow") if importlib.util.find_spec(n)])

    def bid(self, view):
        return clash.CALL if clash.CALL in view.legal and view.hand.hcp > 12 else "Pass"

    def explain(self, auction):
        return f"from {clash.CALL}"
"""
TERMS = {"boards": 10, "seed": "s"}


def environment(name, call):
    """A virtual environment with its own version of the package `clash`. Returns where that is."""
    venv.create(name, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": name}))
    (packages / "clash.py").write_text(f"CALL = {call!r}")
    return packages


@pytest.fixture(autouse=True)
def robots(scratch_folder):
    environment("one", "1H")
    environment("two", "2S")
    write_robot("picky.py", ROBOT)


def expected(opponent=None):
    for folder, call in (("h", "1H"), ("s", "2S")):
        write_robot(f"{folder}/picky.py", ROBOT)
        Path(folder, "clash.py").write_text(f"CALL = {call!r}")
    trickwise.match("a=h/picky.py", opponent or "b=s/picky.py", workers=0, out="plain", **TERMS)
    return all_rows("plain")


@pytest.mark.processes
@pytest.mark.parametrize("options", [{"workers": 0}, {"workers": 0, "isolate": True}], ids=str)
def test_two_robots_with_clashing_packages_meet(options, caplog):
    robots = "a=picky.py,python=one", "b=picky.py,python=two/bin/python"
    trickwise.match(*robots, out="out", **TERMS, **options)
    assert set(logged("out")) == {"1H []", "2S []"}
    assert all_rows("out") == expected()
    assert "disturb" not in caplog.text


def test_a_spec_names_the_python_and_ray_uses_it():
    Path("specs").mkdir()
    Path("specs/spec.toml").write_text(
        'robots = [{ name = "a", robot = "../picky.py", python = "../one" }, '
        '"b=../picky.py,python=../two", "bbs"]'
    )
    trickwise.run("specs/spec.toml", workers=1, out="out", **TERMS)
    played = "SELECT board, margin FROM swings WHERE robot = 'a' AND opponent = 'bbs' ORDER BY ALL"
    expected("bbs")
    margins = [trickwise.Results(f).sql(played) for f in ("out", "plain")]
    assert margins[0] == margins[1] != []
    assert set(logged("out")) == {"1H []", "2S []"}


def test_it_is_registered_asked_and_checked_on_its_python():
    packages = environment("three", "3C")
    shutil.move("picky.py", packages / "installed.py")
    assert "no module 'installed'" in refusal("robots", "add", "installed:Picky")
    command("robots", "add", "installed:Picky", "--python", "three")
    assert command("ask", "picky", "--hand", "AKQ32.K4.J98.762").stdout == "3C\nfrom 3C\n"
    assert "no problems" in command("robots", "check", "picky", "--boards=2").stdout
    with pytest.raises(trickwise.UsageError, match=r"runs on .*three/bin/python"):
        trickwise.Table("bridge").seat("N", "picky")


def test_a_robots_own_parameter_of_that_name_stays_its_own():
    source = "class Snake(BridgeRobot):\n def __init__(self, size=(1, 2), python=''): print(python)"
    write_robot("snake.py", source)
    trickwise.match("snake.py,python=one+passive", "bbs", boards=1, workers=0, out="out")
    assert set(logged("out")) == {"one"}


@pytest.mark.parametrize(
    ("robot", "message"),
    [
        ("picky.py", "No module named 'clash'"),
        ("picky.py,python=nowhere", "there is no Python 'nowhere'"),
        ("picky.py,python=/bin/false", "ended with status 1"),
        ("picky.py,python=one+picky.py,python=two", "must run on the same Python"),
    ],
)
def test_a_wrong_python_is_refused(robot, message):
    assert message in refusal("match", robot, "bbs", "--workers=0")


def test_another_version_of_python_is_told_what_it_needs():
    packages = environment("newer", "1H")
    pretence = "import sysconfig; sysconfig.get_config_vars()['EXT_SUFFIX'] = '.other.so'"
    (packages / "pretence.pth").write_text(pretence)
    with pytest.raises(trickwise.UsageError, match=r"another version of Python.*--no-deps"):
        trickwise.match("picky.py,python=newer", "bbs", workers=0)
