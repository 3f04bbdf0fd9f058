"""What an author waits for: a short match, ties, and the usual robots, against earlier releases."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.build import RELEASE, installed
from benchmarks.measuring import ROBOTS, report
from trickwise.tournament.pools.ray.connection import AT_ONCE

EARLIER = "d31c3d6"
"""The commit of release 0.1.0."""


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


class Match(NamedTuple):
    words: str
    variables: Sequence[tuple[str, str]] = ()

    def on(self, revision: str) -> "Match":
        return self._replace(variables=[("PYTHONPATH", str(installed(revision)))])

    def play(self) -> Usage:
        line = [sys.executable, "-P", "-m", "trickwise", "match", *self.words.split()]
        start, quiet = time.perf_counter(), subprocess.DEVNULL
        process = subprocess.Popen(
            [*line, "--seed=bench", "--out=out"],
            env=os.environ | dict(self.variables),
            stdout=quiet,
            stderr=quiet,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, status
        assert not status, line
        shutil.rmtree(Path("out"))
        return Usage(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def _compare(
    what: str, one: Match, other: Match, rounds: int, target: str, by: str = "wall"
) -> None:
    pairs = [(one.play(), other.play()) for _ in range(rounds)]
    middles = [Usage(*map(median, zip(*each, strict=True))) for each in zip(*pairs, strict=True)]
    detail = " against ".join(f"{getattr(e, by):.2f} s in {e.megabytes:.0f} MB" for e in middles)
    report(what, [getattr(a, by) / getattr(b, by) for a, b in pairs], target, detail)


def short_and_long() -> None:
    short = Match(f"{shutil.copy(ROBOTS, 'mine.py')}:Chancer passive")
    here = Match(f"{short.words} --workers=0")
    _compare("A short match by default, against in process", short, here, 9, "at most 1.5x")
    _compare("In process and audited, against 0.3.0", here, here.on(RELEASE), 9, "at most 1x")
    long = Match("sayc+heuristic bbs+heuristic --boards=150000")
    at_once = long._replace(variables=[(AT_ONCE, "1")])
    _compare("A long match, against starting Ray at once", long, at_once, 3, "at most 1x")


def ties() -> None:
    file = shutil.copy(ROBOTS.with_name("bidders.py"), "bidders.py")
    robots = (f"{file}:{name}+pimc,level=1" for name in ("Timid", "Steady"))
    full = Match(f"{' '.join(robots)} --boards=200 --workers=0")
    skipping = Match(f"{full.words} --skip-ties")
    _compare("With pimc playing, a full match against --skip-ties", full, skipping, 1, "8x", "cpu")


def usual_robots() -> None:
    usual = Match("sayc+heuristic bbs+heuristic --boards=20000 --workers=0")
    _compare("The usual robots on 0.3.0, against now", usual.on(RELEASE), usual, 3, "1.5x", "cpu")
    quick = Match("bbs+basic bbs+passive --boards=1500000 --workers=0")
    _compare("The quickest robots, against 0.1.0", quick, quick.on(EARLIER), 3, "1x", "cpu")
