"""What it costs to play as a program, or in a sandbox."""

import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

import trickwise
from benchmarks.measuring import ROBOTS, report
from trickwise.workbench.new import write_program

PROGRAM = "program,command=./start"
SEED = "the benchmark's seed"
ECHO = """
#include <unistd.h>
int main() { char line[4096]; while (read(0, line, 4096) > 0) write(1, line, 20); }
"""


def _moves_a_second(robot: str, boards: int, **options: bool) -> float:
    """By the clock, for a whole match against a built-in robot, with its start-up."""
    start = time.perf_counter()
    result = trickwise.match(
        f"it={robot}", "bbs+basic", boards=boards, seed=SEED, workers=0, progress=False, **options
    )
    seconds = time.perf_counter() - start
    assert result.faults == (0, 0)
    moves = trickwise.Results(result.folder).sql(
        "SELECT sum(moves) AS n FROM thinking WHERE robot = 'it'"
    )
    shutil.rmtree(result.folder)
    return float(moves[0]["n"]) / seconds


def _round_trips_a_second(count: int = 100_000) -> float:
    """A kilobyte to a C program and a short line back: the most that this machine's pipes allow."""
    with subprocess.Popen(
        ["./echo"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as echo:
        assert echo.stdin and echo.stdout
        start, request = time.perf_counter(), bytes(1000)
        for _ in range(count):
            echo.stdin.write(request)
            echo.stdout.read(100)
        return count / (time.perf_counter() - start)


def programs_and_sandboxes() -> None:
    shutil.copy(ROBOTS, "players.py")
    source, _ = write_program("start", "bridge", "c++")
    Path("echo.c").write_text(ECHO)
    subprocess.run(["c++", "-O2", "-o", "start", source], check=True)
    subprocess.run(["cc", "-O2", "-w", "-o", "echo", "echo.c"], check=True)
    rounds = [(_moves_a_second(PROGRAM, 3000), _round_trips_a_second()) for _ in range(5)]
    ours, bare = zip(*rounds, strict=True)
    report(
        "The C++ start's moves against bare round trips through a pipe",
        [one / other for one, other in rounds],
        "20,000 moves a second",
        f"{median(ours):,.0f} ({min(ours):,.0f} to {max(ours):,.0f}) against {median(bare):,.0f}",
    )
    for what, robot in (("A Python robot", "players.py:Chancer"), ("The C++ start", PROGRAM)):
        for boards in (10, 500):
            ratios = [
                _moves_a_second(robot, boards, isolate=True)
                / _moves_a_second(robot, boards, sandbox=True)
                for _ in range(3)
            ]
            report(f"{what}, {boards} boards: time sandboxed against isolated", ratios, "under 2x")
