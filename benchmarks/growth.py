"""Whether cost follows the question: many robots against two, and reading a million boards."""

import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

import trickwise
from benchmarks.measuring import report

ROUNDS = 3
COOKBOOK = Path(__file__).parents[1] / "docs/sql.md"
KINDS = ("bbs+basic", "bbs+passive")
"""The quickest robots that bid, since slower ones would hide what a large field costs."""


class Usage(NamedTuple):
    cpu: float
    megabytes: float


def usage_of(*arguments: object) -> Usage:
    """The CPU time of a command with all that it starts, Ray too, and its own peak of memory."""
    line = [sys.executable, "-P", "-m", "trickwise", *map(str, arguments)]
    seconds: dict[psutil.Process, float] = {}
    peak = 0
    with psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as command:
        while command.status() != psutil.STATUS_ZOMBIE:
            with suppress(psutil.Error):
                peak = max(peak, command.memory_info().rss)
                for child in command.children(recursive=True):
                    seconds[child] = sum(child.cpu_times()[:2])
            time.sleep(0.05)
        own = sum(command.cpu_times()[:2])
    if command.returncode:
        raise subprocess.CalledProcessError(command.returncode, line)
    return Usage(own + sum(seconds.values()), peak / 1e6)


def _commands(robots: int, boards: int) -> dict[str, float]:
    field = [f"r{at}={KINDS[at % 2]}" for at in range(robots)]
    costs = {}
    for name, flags in (("run --workers 0", ["--workers=0"]), ("run", [])):
        shutil.rmtree("out", ignore_errors=True)
        costs[name] = usage_of("run", *field, f"--boards={boards}", "--out=out", *flags).cpu
    for name, arguments in {
        "leaderboard": ["leaderboard", "out"],
        "show, one pair": ["show", "out", "--board=7", "--robot=r0", "--robot=r1"],
        "show, all tables": ["show", "out", "--board=7"],
        "why": ["why", "out", "r0", "r1"],
        "report": ["report", "out"],
    }.items():
        costs[name] = usage_of(*arguments).cpu
    return costs


def large_field() -> None:
    rounds = [(_commands(100, 20), _commands(2, 99_000)) for _ in range(ROUNDS)]
    for name in rounds[0][0]:
        many, two = ([each[side][name] for each in rounds] for side in range(2))
        ratios = [one / other for one, other in zip(many, two, strict=True)]
        detail = f"{median(many):.1f} s against {median(two):.1f} s"
        report(f"{name}, CPU with 100 robots against 2", ratios, "at most 4x", detail)


def reading() -> None:
    robots = "sayc+heuristic", "bbs+heuristic"
    trickwise.run(robots, boards=1_000_000, seed="bench", out="out", progress=False)
    unsolved = COOKBOOK.read_text().partition("### With solved boards")[0]
    queries = re.findall(r"\n\n([^\n]*):\n\n```sql\n(.*?)```", unsolved, re.DOTALL)
    queries += [
        (
            "The biggest swing's tables",
            "FROM biggest_swings JOIN results USING (board) WHERE swing_no = 1",
        ),
        ("Every card", "SELECT robot, card, avg(won::INT) FROM cards GROUP BY ALL"),
        ("Two named boards", "FROM partings WHERE board IN (7, 900000)"),
    ]
    work = {"Parquet export": ["export", "out", "--to=parquet", "--out=out.parquet"]}
    decisions = "--to=decisions", "--robot=bbs+heuristic", "--phase=bid", "--out=calls.parquet"
    trickwise.run(robots, boards=100_000, seed="bench", out="tenth", progress=False)
    work["The calls of 100,000 boards as decisions"] = ["export", "tenth", *decisions]
    work |= {title: ["sql", "out", query, "--format=csv"] for title, query in queries}
    for title, arguments in work.items():
        cpu, megabytes = usage_of(*arguments)
        print(f"  {title}: {megabytes:.0f} MB, target under 600; {cpu:.1f} s of CPU", flush=True)
