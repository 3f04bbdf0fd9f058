"""The leaderboard over ten million tables, against the barest query on the same files."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import duckdb
import psutil
import pyarrow.dataset as ds

import trickwise
from benchmarks.measuring import report

ROBOTS = ("sayc+basic", "bbs+basic", "sayc+passive", "bbs+passive", "passive+basic")
BOARDS = 500_000  # In each of ten pairings, at two tables.


def _bare_group_by() -> float:
    start = time.perf_counter()
    connection = duckdb.connect()
    connection.register("tables", ds.dataset(sorted(Path("out").rglob("*.arrow")), format="arrow"))
    connection.execute("SELECT robot, opponent, avg(margin) FROM tables GROUP BY ALL").fetchall()
    return time.perf_counter() - start


def _ours() -> tuple[float, float]:
    """Seconds for the checksums, and for the leaderboard."""
    start = time.perf_counter()
    results = trickwise.Results("out")
    opened = time.perf_counter()
    results.leaderboard()
    return opened - start, time.perf_counter() - opened


def _peak_megabytes() -> float:
    line, peak = [sys.executable, "-P", "-m", "trickwise", "leaderboard", "out"], 0
    with psutil.Popen(line, stdout=subprocess.DEVNULL) as command:
        while command.status() != psutil.STATUS_ZOMBIE:
            peak = max(peak, command.memory_info().rss)
            time.sleep(0.005)
    return peak / 1e6


def leaderboard() -> None:
    trickwise.run(ROBOTS, boards=BOARDS, seed="bench", out="out", progress=False)
    rounds = [(*_ours(), _bare_group_by()) for _ in range(7)]
    checks, ours, bare = map(median, zip(*rounds, strict=True))
    report(
        "The leaderboard's time against a bare group-by's",
        [seconds / peer for _, seconds, peer in rounds],
        "under 3x, in under 2 GB",
        f"{ours:.2f} s against {bare:.2f} s; checksums, counted apart, {checks:.2f} s; "
        f"the whole command peaks at {_peak_megabytes():.0f} MB",
    )
