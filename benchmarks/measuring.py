"""Clocks, and the lines that the benchmarks print."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

from trickwise.tournament.pools.ray.local_ray import local_ray

ROBOTS = Path(__file__).with_name("players.py")


@dataclass
class Cost:
    wall: float = 0
    cpu: float = 0
    """Of this process and every one below it: Ray's servers, its workers and their children."""
    own_cpu: float = 0


def _all_cpu() -> float:
    total, own = 0.0, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


@contextmanager
def measured() -> Iterator[Cost]:
    cost = Cost()
    cpu, own_cpu, wall = _all_cpu(), time.process_time(), time.perf_counter()
    yield cost
    cost.wall = time.perf_counter() - wall
    cost.own_cpu = time.process_time() - own_cpu
    cost.cpu = _all_cpu() - cpu


@contextmanager
def started_ray(cpus: int) -> Iterator[None]:
    """The Ray that a local run starts, kept for several runs so that start-up is counted apart."""
    with local_ray(cpus, 0):
        yield


def report(what: str, ratios: Sequence[float], target: str, detail: str = "") -> None:
    spread = f" ({min(ratios):.2f} to {max(ratios):.2f})" if len(ratios) > 1 else ""
    print(f"  {what}: {median(ratios):.2f}x{spread}, target {target}", flush=True)
    if detail:
        print(f"    {detail}", flush=True)
