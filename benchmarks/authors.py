"""What an author gains by compiling a robot, or by deciding in batches."""

import shutil
from pathlib import Path
from statistics import median

import trickwise
from benchmarks.measuring import measured, report, started_ray

EXAMPLES = Path(__file__).parents[1] / "examples"
ROUNDS = 3


def _rate(robot: str, boards: int) -> float:
    """Boards a core-second."""
    with measured() as cost:
        result = trickwise.run([robot] * 2, boards=boards, seed="b", progress=False)
    shutil.rmtree(result.folder)
    return boards / cost.cpu


def _compare(what: str, ours: tuple[str, int], peer: tuple[str, int], target: str) -> None:
    _rate(ours[0], 1)  # This compiles it.
    rounds = [(_rate(*ours), _rate(*peer)) for _ in range(ROUNDS)]
    fast, slow = map(median, zip(*rounds, strict=True))
    detail = f"{fast:,.0f} against {slow:,.0f} boards a core-second"
    report(what, [one / other for one, other in rounds], target, detail)


@started_ray(1)
def three_speeds() -> None:
    # Every card of both is played by `basic`'s own source, so only the way of building differs.
    source = Path(trickwise.robots.__file__).parent / "bridge" / "basic.pyx"
    shutil.copy(source, "copied.pyx")
    copied, built_in = ("bbs+copied.pyx", 1_500_000), ("bbs+basic", 1_500_000)
    _compare("A user's Cython robot against the same one built in", copied, built_in, "1x")
    network = (EXAMPLES / "network.py").read_text()
    Path("single.py").write_text(network + "\n    batch_size = 1\n")
    batched, single = (f"bbs+{EXAMPLES}/network.py", 30_000), ("bbs+single.py", 6000)
    _compare("A NumPy network in batches against one position at a time", batched, single, "5x")


NOTING = """
from trickwise.robots import BridgeRobot

class Quickest(BridgeRobot):
    def play(self, view):
        NOTE
        return view.legal[0]

class Simple(BridgeRobot):
    def play(self, view):
        winners = view.legal & view.trick.beaten_by
        NOTE
        return min(winners or view.legal, key=lambda card: card.rank)
"""


def noting() -> None:
    for name, note in ("noting", 'view.note(rule="weak", estimate=8.4)'), ("silent", "pass"):
        Path(f"{name}.py").write_text(NOTING.replace("NOTE", note))

    def seconds(robot: str, boards: int) -> float:
        with measured() as cost:
            trickwise.match(f"bbs+{robot}", "bbs+basic", boards=boards, workers=0, progress=False)
        return cost.cpu

    for robot, boards in ("Simple", 10_000), ("Quickest", 60_000):
        pairs = [
            [seconds(f"{name}.py:{robot}", boards) for name in ("noting", "silent")]
            for _ in range(5)
        ]
        ratios = [one / other for one, other in pairs]
        report(f"{robot}, with a note on every card against none", ratios, "under 1.5x")


AGENT = """
import asyncio
from trickwise.robots import BridgeRobot

class Agent(BridgeRobot):
    concurrency = 100

    async def bid(self, view):
        await asyncio.sleep(0.5)
        return view.legal[min(view.rng.random() < 0.3, len(view.legal) - 1)]
"""


def agents() -> None:
    Path("bidder.py").write_text(AGENT)
    Path("whole.py").write_text(AGENT + "    play = bid\n")
    for robot, boards in ("bidder.py", 1500), ("whole.py", 200):
        with measured() as cost:
            played = trickwise.match(f"me={robot}", "sayc", boards=boards, progress=False)
        own = "robot = 'me'" + " AND phase = 'call'" * (robot == "bidder.py")
        [row] = played.sql(f"SELECT count(*) AS moves FROM moves WHERE {own}")
        rate = row["moves"] / cost.wall
        what = f"{robot}, against the 200 moves a second that its concurrency allows"
        report(what, [rate / 200], "0.75x", f"{rate:.0f} moves a second, for {cost.wall:.0f} s")
