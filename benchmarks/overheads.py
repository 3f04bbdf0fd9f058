"""What supervision costs, what a second worker gains, and how memory grows."""

import shutil
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from statistics import median

import psutil

import trickwise
from benchmarks.measuring import ROBOTS, measured, report, started_ray
from trickwise.core.bridge.game import BridgeRules
from trickwise.tournament.engine.job import Job, PlaySettings, Shard
from trickwise.tournament.workers.in_process import InProcess
from trickwise.tournament.workers.inspector import admitted
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.supervisor import Supervisor


def supervision() -> None:
    conditions = PlaySettings("bridge", BridgeRules(), "bench", 10, 2 * 10**9, isolate=False)
    for what, robot, boards in (
        ("Compiled", "bbs+basic", 130_000),
        ("Python", f"{ROBOTS}:Chancer", 20_000),
    ):
        entrants = [replace(admitted(robot, "bridge", in_process=True), name=n) for n in "ab"]
        ratios = []
        with closing(Supervisor(conditions, ProcessSettings())) as supervisor:
            workers = InProcess(conditions, ProcessSettings()), supervisor
            for _ in range(41):
                costs = []
                for worker in workers:
                    with measured() as cost:
                        played = worker.play(Job(Shard(0, 1, boards), entrants, {}))
                    costs.append(cost.cpu / played.boards)
                ratios.append(costs[1] / costs[0])
        # The first round starts the child.
        report(f"{what} robots, CPU supervised against in process", ratios[1:], "under 1.05x")


def _seconds(workers: int, robots: tuple[str, str], boards: int) -> float:
    with started_ray(workers):
        trickwise.match(*robots, boards=50, progress=False)
        with measured() as cost:
            result = trickwise.match(*robots, boards=boards, progress=False)
    shutil.rmtree(result.folder)
    return cost.wall


def _bare_seconds(processes: int) -> float:
    """The same arithmetic, shared among plain processes: the most that this machine allows."""
    line = [sys.executable, "-c", f"for _ in range({12_000 // processes}): sum(range(30_000))"]
    start = time.perf_counter()
    for process in [subprocess.Popen(line) for _ in range(processes)]:
        process.wait()
    return time.perf_counter() - start


def scaling() -> None:
    ratios = [_bare_seconds(1) / _bare_seconds(2) for _ in range(3)]
    report("Two bare Python processes against one", ratios, "none")
    for what, robots, boards, target in (
        ("A slow robot", (f"{ROBOTS}:Ponderer", "bbs+passive"), 600, "1.8x"),
        ("Compiled robots", ("bbs+basic", "bbs+passive"), 4_000_000, "1.7x"),
    ):
        ratios = [_seconds(1, robots, boards) / _seconds(2, robots, boards) for _ in range(3)]
        report(f"{what}, two workers against one", ratios, target)


def _largest_process(boards: int) -> tuple[float, float]:
    """Megabytes and seconds, for a whole command."""
    line = [
        sys.executable,
        "-P",
        "-m",
        "trickwise",
        "match",
        "bbs+basic",
        "bbs+passive",
        "--out=out",
    ]
    peak, start = 0, time.perf_counter()
    with subprocess.Popen(
        [*line, f"--boards={boards}"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as command:
        while command.poll() is None:
            with suppress(psutil.Error):
                head = psutil.Process(command.pid)
                family = head, *head.children(recursive=True)
                peak = max(peak, *(process.memory_info().rss for process in family))
            time.sleep(0.05)
    if command.returncode:
        raise subprocess.CalledProcessError(command.returncode, line)
    shutil.rmtree("out")
    return peak / 1e6, time.perf_counter() - start


def memory() -> None:
    (small, quick), (large, slow) = _largest_process(10**6), _largest_process(10**7)
    report(
        "The largest process, 10 million boards against 1 million",
        [large / small],
        "flat, and under 500 MB",
        f"{large:.0f} MB against {small:.0f} MB",
    )
    report("Their time", [slow / quick], "within 11x", f"{slow:.1f} s against {quick:.1f} s")


def _wall(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-P", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def start_up() -> None:
    for what, arguments, libraries in (
        ("--help", ["--help"], "click"),
        (
            "A match of 100 boards in process",
            ["match", "bbs", "basic", "--boards=100", "--workers=0"],
            "click, duckdb, msgspec, numpy, psutil, pyarrow.dataset, xxhash",
        ),
    ):
        rounds = [
            (_wall("-m", "trickwise", *arguments), _wall("-c", f"import {libraries}"))
            for _ in range(9)
        ]
        ours, bare = map(median, zip(*rounds, strict=True))
        detail = f"{ours:.3f} s against {bare:.3f} s to import {libraries}"
        report(what, [one / other for one, other in rounds], "near 1x", detail)


def audit() -> None:
    for what, boards, workers, rounds in (
        ("A short match in process", 1000, 0, 9),
        ("A short match by default", 1000, 2, 3),
        ("A long match on Ray", 1_000_000, 2, 3),
    ):
        line = "-m", "trickwise", "match", f"{ROBOTS}:Chancer", "bbs+basic", f"--boards={boards}"
        line += (f"--workers={workers}",)
        pairs = [(_wall(*line), _wall(*line, "--no-audit")) for _ in range(rounds)]
        audited, bare = map(median, zip(*pairs, strict=True))
        detail = f"{audited:.2f} s against {bare:.2f} s"
        target = "0.3 s more" if boards == 1000 else "under 1.05x"
        report(f"{what}, audited against not", [a / b for a, b in pairs], target, detail)
