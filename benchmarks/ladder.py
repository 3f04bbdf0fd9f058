"""A large ladder's site while it plays, and what a round costs as a ladder ages."""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from urllib.request import urlopen

from benchmarks.measuring import measured, report
from trickwise.ladder.ladder import Ladder, _record
from trickwise.ladder.runner import Runner, running

COMMAND = [sys.executable, "-P", "-m", "trickwise"]
ENTRANTS, VERSIONS, BOARDS = (
    200,
    ("passive", "bbs+passive", "bbs+basic", "sayc+passive", "sayc+basic"),
    10_000_000,
)
MATCHES, RIVALS, TIMED = 100_000, 32, 30


def _command(*words: object) -> None:
    subprocess.run([*COMMAND, *map(str, words)], check=True, capture_output=True)


def _enter_everybody(ladder: Ladder, robot: str, entrants: int = ENTRANTS) -> None:
    """Checks the robot once, and gives it to every entrant."""
    first, _ = ladder.submit("entrant 0", robot, is_sandboxed=False)
    with ladder.index.transaction() as database:
        for number in range(1, entrants):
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


def ageing() -> None:
    """Rounds of two-board matches, so that their upkeep is all that there is to time."""
    for name in ("young", "old"):
        _command("ladder", "new", name, "--house=passive")
        _enter_everybody(Ladder(Path(name)), "bbs+passive", RIVALS)
    with (
        running(Ladder(Path("young")), 0, None) as young,
        running(Ladder(Path("old")), 0, None) as old,
    ):
        for runner, matches in (young, 100), (old, MATCHES):
            for _ in range(matches // RIVALS):
                runner.run(2 * RIVALS)
        times = [[_round(each) for each in (old, young)] for _ in range(TIMED)]
    what = f"A round's time after {MATCHES:,} matches, against that after 100"
    late, early = (median(each) * 1000 for each in zip(*times, strict=True))
    report(
        what, [old / young for old, young in times], "1x", f"{late:.0f} ms against {early:.0f} ms"
    )


def _round(runner: Runner) -> float:
    with measured() as cost:
        runner.run(2 * RIVALS)
    return cost.wall
