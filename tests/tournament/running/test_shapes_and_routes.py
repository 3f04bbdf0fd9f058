"""Each shape of robot, by each route, gives the rows of a fresh run at home or a named refusal."""

import shutil
import subprocess
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import pytest

import trickwise
from support.commands import HEADER, command, forgetting_robots
from support.ladders import ladder
from support.nodes import loopback_cluster
from trickwise.workbench.new import write_tables

BOARDS = 10
OPTIONS = "--rule=play=estimated", "--seed=a seed that is long enough"
OPENER = """
class Bot(BridgeRobot):
    def bid(self, view):
        return "3NT" if view.hand.hcp >= {points} and "3NT" in view.legal else "Pass"
"""
LOADER = "import json\n{}\n" + OPENER.format(points="POINTS")
BATCH = """
import numpy as np

class Bot(BridgeRobot):
    @classmethod
    def setup(cls):
        cls.points = np.loadtxt(Path(__file__).with_name("net.dat"))

    def bid_batch(self, batch):
        hands = batch.observations[:, batch.layout["hand"]]
        hcp = hands @ np.tile(np.maximum(np.arange(13) - 8, 0), 4)
        game = list(batch.actions).index("3NT")
        return np.where((hcp >= self.points) & batch.legal[:, game], game, 0)
"""
CYTHON = """
from trickwise.robots import BridgeRobot

cdef extern from "outer.h":
    int POINTS
""" + OPENER.format(points="POINTS")
SCRIPT = """
import json, sys
from rules import POINTS
for line in sys.stdin:
    if "legal" in (view := json.loads(line)):
        hcp = sum("JQKA".find(card[1]) + 1 for card in view["hand"])
        call = "3NT" if hcp >= POINTS and "3NT" in view["legal"] else "Pass"
        print(json.dumps({"action": call}), flush=True)
"""
PROGRAM = r"""
#include <stdio.h>
#include <string.h>
static char line[1 << 16];
int main(void) {
    int points = 40;
    FILE *file = fopen("params.txt", "r");
    if (file && fscanf(file, "%d", &points) != 1) return 1;
    while (fgets(line, sizeof line, stdin)) {
        char *legal = strstr(line, "\"legal\":["), *at = strstr(line, "\"hand\":[");
        int hcp = 0;
        if (!legal) continue;
        for (; *at != ']'; at++)
            hcp += (*at == 'J') + 2 * (*at == 'Q') + 3 * (*at == 'K') + 4 * (*at == 'A');
        *strchr(legal, ']') = 0;
        int bids = hcp >= points && strstr(legal, "3NT");
        printf("{\"action\":\"%s\"}\n", bids ? "3NT" : "Pass");
        fflush(stdout);
    }
}
"""


class Shape(NamedTuple):
    robot: str
    """With {} where a revision goes."""
    files: dict[str, str]
    """The last of them has the robot's number of points, as {}."""
    prepare: Callable[[], object] = lambda: None
    refusals: dict[str, str] = {}  # noqa: RUF012
    """What the refusal must say, for each route that is refused besides a resume."""


def python(source):
    return HEADER + LOADER.format(source)


SHAPES = {
    "loose file": Shape(
        "bot.py{}", {"bot.py": python("from rules import POINTS"), "rules.py": "POINTS = {}"}
    ),
    "package": Shape(
        "pack/bot.py{}",
        {
            "pack/__init__.py": "",
            "pack/bot.py": python("from pack.deep.rules import POINTS"),
            "pack/deep/rules.py": "POINTS = {}",
        },
    ),
    "computed names": Shape(
        "bot.py{}",
        {
            "bot.py": python(
                "file = Path('KOOB'[::-1].lower())\n"
                "POINTS = int(file.read_text()) if file.exists() else 40"
            ),
            "book": "{}",
        },
        refusals={"sandbox": "it looks for book, which its sandbox does not show"},
    ),
    "data with a fallback": Shape(
        "bot.py{}",
        {
            "bot.py": python(
                "file = 'data/weights.json'\n"
                "POINTS = json.load(open(file)) if os.path.exists(file) else 40\n"
                "def save(): json.dump(POINTS, open(file, 'w'))"
            ),
            "data/weights.json": "{}",
        },
    ),
    "full paths": Shape(
        "bots/bot.py{}",
        {"bots/bot.py": python("POINTS = int(open('HERE/far.txt').read())"), "far.txt": "{}"},
        refusals={"sandbox": "far.txt", "revision": "far.txt from the work tree"},
    ),
    "Cython with headers": Shape(
        "bot.pyx{}",
        {"bot.pyx": CYTHON, "outer.h": '#include "in/inner.h"', "in/inner.h": "#define POINTS {}"},
    ),
    "edited tables": Shape(
        "bot.py{}",
        {
            "bot.py": HEADER + "class Bot(SAYC):\n"
            "    def __init__(self): super().__init__(tables='system')",
            "system/mine.bids": "when last bid nothing\n3NT | | hcp {}+ | Hopeful",
        },
        lambda: write_tables("system"),
    ),
    "script": Shape(
        'program{},command="python3 bot/main.py"',
        {"bot/main.py": SCRIPT, "bot/rules.py": "POINTS = {}"},
    ),
    "compiled program": Shape(
        'program{},command="./bot"',
        {"params.txt": "{}"},
        lambda: subprocess.run(["cc", "-xc", "-", "-o", "bot"], input=PROGRAM.encode(), check=True),
    ),
    "batch": Shape("bot.py{}", {"bot.py": HEADER + BATCH, "net.dat": "{}"}),
}


def write(shape, points):
    for name, text in shape.files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        is_last = name == list(shape.files)[-1]
        text = text.format(points) if is_last else text.replace("HERE", str(Path.cwd()))
        Path(name).write_text(text)


def match(robot, *more, out="out", status=0):
    words = "match", f"bot={robot}", "passive", *OPTIONS, f"--boards={BOARDS}", f"--out=../{out}"
    return command(*words, *more, status=status)


def rows(folder):
    with trickwise.Results(folder) as results:
        return results.sql(
            "SELECT board, table_no, deal, auction, scores FROM results ORDER BY ALL"
        )


@pytest.fixture(scope="module")
def cluster():
    with loopback_cluster() as nodes:
        nodes.add()
        yield nodes


@pytest.fixture(scope="module", params=SHAPES)
def at_home(request, tmp_path_factory):
    """A shape, its folder and the rows that it gives there."""
    shape, folder = SHAPES[request.param], tmp_path_factory.mktemp("shape") / "project"
    folder.mkdir()
    with chdir(folder), forgetting_robots():
        shape.prepare()
        write(shape, 12)
        assert "Audit passed" in match(shape.robot.format(""), "--workers=0", out="home").stdout
    expected = rows(folder.with_name("home"))
    assert any("3NT" in row["auction"] for row in expected)
    return shape, folder, expected


@pytest.fixture
def project(at_home, monkeypatch):
    shape, folder, _ = at_home
    monkeypatch.chdir(folder)
    yield at_home
    write(shape, 12)
    shutil.rmtree("../out", ignore_errors=True)


def check(project, route, robot, *more):
    shape, _, expected = project
    if route in shape.refusals:
        assert shape.refusals[route] in match(robot, *more, status=2).stderr
    else:
        assert "Audit passed" in match(robot, *more).stdout
        assert rows("../out") == expected


@pytest.mark.compiler
def test_a_resume_after_an_edit_is_refused(project):
    shape, _, expected = project
    shutil.copytree("../home", "../out")
    write(shape, 13)
    said = match(shape.robot.format(""), "--workers=0", "--boards=20", status=2).stderr
    assert f"{list(shape.files)[-1]} differs" in said
    assert rows("../out") == expected


@pytest.mark.compiler
def test_a_revision_plays_as_it_was_committed(project):
    identity = "-c", "user.name=test", "-c", "user.email=test@localhost"
    for words in ("init",), ("add", "-A"), (*identity, "commit", "-m", "A version"):
        subprocess.run(["git", *words], check=True, capture_output=True)
    write(project[0], 5)
    check(project, "revision", project[0].robot.format("@HEAD"), "--workers=0")


@pytest.mark.cluster
def test_a_node_plays_as_at_home(project, cluster):
    check(project, "node", project[0].robot.format(""), f"--address={cluster.address}")


@pytest.mark.sandbox
def test_a_sandbox_plays_as_at_home(project):
    check(project, "sandbox", project[0].robot.format(""), "--workers=0", "--sandbox")


@pytest.mark.compiler
def test_a_ladder_plays_as_at_home_whatever_becomes_of_the_files(project):
    shape, _, expected = project
    ladder("new", "../out", *OPTIONS, "--house=passive")
    ladder("submit", "../out", shape.robot.format(""), "--name=Ann")
    play = "run", "../out", f"--boards={BOARDS}", "--workers=0"
    if "far.txt" in shape.files:
        ladder(*play)
        write(shape, 5)
        assert "far.txt has changed, so Ann@1 goes on as a new version" in ladder(*play).stderr
    else:
        write(shape, 5)
        ladder(*play)
    assert rows("../out")[: len(expected)] == expected
