"""A large ladder's site while it plays, and how well a ladder chooses its matches."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from statistics import median
from urllib.request import urlopen

import numpy as np

from benchmarks.measuring import measured, report
from trickwise.analysis.stats.ratings import Pairs, fitted, on_own_deals, pairs_of
from trickwise.ladder.ladder import Ladder, _record
from trickwise.ladder.matchmaking import Match, choose_matches

COMMAND = [sys.executable, "-P", "-m", "trickwise"]
ENTRANTS, VERSIONS, BOARDS = (
    200,
    ("passive", "bbs+passive", "bbs+basic", "sayc+passive", "sayc+basic"),
    10_000_000,
)
FIELD, FIELDS, SPREAD = 30, 40, 0.2
"""Simulated ladders, whose ratings have this deviation. A board's is 1, or about 6 IMPs."""


def _command(*words: object) -> None:
    subprocess.run([*COMMAND, *map(str, words)], check=True, capture_output=True)


def _enter_everybody(ladder: Ladder, robot: str) -> None:
    """Checks the robot once, and gives it to every entrant."""
    first, _ = ladder.submit("entrant 0", robot, is_sandboxed=False)
    with ladder.index.transaction() as database:
        for number in range(1, ENTRANTS):
            _record(database, f"entrant {number}", first.entry, first.state)


def large_ladder() -> None:
    _command("ladder", "new", "club")
    for robot in VERSIONS:
        _enter_everybody(Ladder(Path("club")), robot)
        _command("ladder", "run", "club", "--boards", BOARDS // len(VERSIONS))
    with measured() as cost:
        _command("leaderboard", "club")
    print(f"  The command `leaderboard`: {cost.wall:.2f} s")
    _enter_everybody(Ladder(Path("club")), "bbs+heuristic")  # So that there is play to be done.
    line = [*COMMAND, "ladder", "serve", "club", "--port=0"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            url, times, boards = server.stdout.readline().decode().strip(), [], set()
            for _ in range(60):
                start = time.perf_counter()
                with urlopen(url) as page:
                    page.read()
                times.append(time.perf_counter() - start)
                with urlopen(url + "leaderboard.json") as page:
                    boards.add(json.load(page)["boards"])
                time.sleep(0.5)
        finally:
            server.terminate()
    print(
        f"  Its page on the site: {median(times):.3f} s, at worst {max(times):.2f} s, target 1 s\n"
        f"    meanwhile the boards went from {min(boards):,} to {max(boards):,}, "
        f"in {len(boards) - 1} steps"
    )


def _chosen(pairs: Pairs) -> list[Match]:
    """A round as two cores would play it with robots that take a millisecond a board."""
    count, seconds = FIELD // 2, np.full(FIELD, 1e-3)
    return choose_matches(pairs, list(range(FIELD)), 0, seconds, count, 10 / count, eager=True)


def _round_robin(_: Pairs) -> list[Match]:
    return [Match(one, other, 12) for one, other in combinations(range(FIELD), 2)]


def _misordered(
    choose: Callable[[Pairs], list[Match]], seed: int, marks: np.ndarray
) -> list[float]:
    """The share of pairs in the wrong order, once each number of boards has been played."""
    rng, totals = np.random.default_rng(seed), np.zeros((2, FIELD, FIELD))
    truth, shares = rng.normal(0, SPREAD, FIELD), []
    while len(shares) < len(marks):
        boards, sums = totals
        met = zip(*np.nonzero(boards), strict=True)
        rows = [(*at, boards[at], sums[at] / boards[at], boards[at] - 1, boards[at]) for at in met]
        pairs = pairs_of(FIELD, rows)
        while len(shares) < len(marks) and boards.sum() >= marks[len(shares)]:
            ratings = fitted(pairs, *on_own_deals(pairs)).ratings
            wrong = np.subtract.outer(ratings, ratings) * np.subtract.outer(truth, truth) < 0
            shares.append(wrong.sum() / FIELD / (FIELD - 1))
        for *robots, count in choose(pairs):
            one, other = sorted(robots)
            margin = rng.normal(count * (truth[one] - truth[other]), count**0.5)
            totals[:, one, other] += count, margin
    return shares


def choosing() -> None:
    marks = np.geomspace(1e4, 2e6, 24)
    ours, plain = (
        np.minimum.accumulate(np.mean([_misordered(way, n, marks) for n in range(FIELDS)], axis=0))
        for way in (_chosen, _round_robin)
    )
    for share in (0.02, 0.01):
        own, other = (np.interp(-share, -curve, marks, np.nan, np.nan) for curve in (ours, plain))
        what = f"Boards until {1 - share:.0%} of pairs are in order, against a round robin's"
        report(what, [own / other], "at most 0.5x", f"{own:,.0f} against {other:,.0f}")
