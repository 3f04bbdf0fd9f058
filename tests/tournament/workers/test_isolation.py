"""`--isolate`: no seat shares a process, sees a deal twice or learns the seed."""

import pytest

import trickwise
from support.commands import all_rows, command, logged, write_robot
from support.players import BEST_BUILT_IN, PYTHON_ROBOTS

CHEAT = """
import gc

SEEN = set()

class Cheat(BridgeRobot):
    def __init__(self):
        self.has_looked = False

    def bid(self, view):
        if not self.has_looked:
            self.has_looked = True
            print("seat", os.getpid(), view.seat)
            print("remembered" if view.hand in SEEN else "new")
            SEEN.add(view.hand)
        return "Pass"

    @classmethod
    def setup(cls):
        places = [os.environ, sys.argv, *(getattr(o, "seed", "") for o in with_seeds())]
        print("knows the seed" if "open " + "sesame" in str(places) else "does not know")

def with_seeds():
    return [o for o in gc.get_objects() if str(type(o).__module__).startswith("trickwise.")]
"""


def cheat(*options):
    write_robot("cheat.py", CHEAT)
    robots = "cheat.py", "bbs", "basic"
    command("run", *robots, "--boards=8", "--seed=open sesame", "--out=out", *options)
    lines = logged("out")
    seats = {tuple(line.split()[1:]) for line in lines if line.startswith("seat")}
    shares_a_process = len({process for process, _ in seats}) < len(seats)
    return shares_a_process, "remembered" in lines, "knows the seed" in lines


def test_without_isolation_a_robot_can_cheat():
    assert cheat("--workers=1") == (True, True, True)


@pytest.mark.processes
def test_with_isolation_it_cannot():
    assert cheat("--workers=1", "--isolate") == (False, False, False)


@pytest.mark.processes
@pytest.mark.parametrize("game", ["bridge", "spades"])
def test_isolation_gives_the_same_rows(game):
    robots = PYTHON_ROBOTS[game], BEST_BUILT_IN[game]
    for out, isolate in (("apart", True), ("together", False)):
        trickwise.match(*robots, game=game, boards=5, seed="s", workers=0, isolate=isolate, out=out)
    assert all_rows("apart") == all_rows("together")
