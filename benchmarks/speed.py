"""Hands a core-second, from the deal through Ray to files on disk."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

import trickwise
from benchmarks import openspiel
from benchmarks.measuring import ROBOTS, Cost, measured, report, started_ray
from trickwise.tournament.running import run as driver

ROUNDS = 5
IN_PYTHON = f"{ROBOTS}:Chancer", f"{ROBOTS}:Gambler"
DICE = str(ROBOTS.with_name("dice.pyx"))


class Run(NamedTuple):
    rate: float
    bytes_a_hand: float
    playing_share: float
    """The driver's CPU against all the others', while shards are out."""
    whole_share: float
    """With checking the robots before, and reading every file back after."""


@contextmanager
def clocked(owner: object, name: str) -> Iterator[Cost]:
    """The time that this process spends in a function."""
    function, cost = getattr(owner, name), Cost()

    def timed(*arguments: Any, **options: Any) -> Any:
        cpu, wall = time.process_time(), time.perf_counter()
        result = function(*arguments, **options)
        cost.own_cpu += time.process_time() - cpu
        cost.wall += time.perf_counter() - wall
        return result

    with patch.object(owner, name, timed):
        yield cost


def play(game: str, robots: tuple[str, str], boards: int) -> Run:
    with (
        clocked(driver, "play_missing") as playing,
        measured() as cost,
    ):
        options = {"game": game, "boards": boards, "seed": "bench", "out": "out"}
        results = trickwise.run(robots, progress=False, **options)
    # A hand that is passed out costs little, so it earns no credit.
    is_played = "true" if game == "hearts" else "play[1] < 64"
    [row] = results.sql(f"SELECT count(*) AS hands FROM stored.rows WHERE {is_played}")
    size = sum(path.stat().st_size for path in results.folder.rglob("*.arrow"))
    shutil.rmtree("out")
    hands, others = row["hands"], cost.cpu - cost.own_cpu
    shares = playing.own_cpu / others, cost.own_cpu / others
    return Run(hands / cost.cpu, size / hands, *shares)


def compare(what: str, ours: Callable[[], Run], peer: Callable[[], float], target: str) -> None:
    rounds = [(ours(), peer()) for _ in range(ROUNDS)]
    run = Run(*map(median, zip(*(run for run, _ in rounds), strict=True)))
    report(
        what,
        [run.rate / rate for run, rate in rounds],
        target,
        f"{run.rate:,.0f} against {median(rate for _, rate in rounds):,.0f} hands a core-second; "
        f"{run.bytes_a_hand:.0f} bytes a hand\n    The driver took {run.playing_share:.1%} of the "
        f"others' CPU in the play and {run.whole_share:.1%} in all",
    )


def against_openspiel() -> None:
    def bridge() -> Run:
        return play("bridge", ("bbs+basic", "bbs+passive"), 2_000_000)

    with measured() as cost, started_ray(1):
        trickwise.match("bbs", "basic", boards=1, workers=1, progress=False)
    print(f"  Start-up and shut-down, counted apart: {cost.wall:.1f} s")
    with started_ray(1):
        play("spades", ("random", DICE), 100)  # This compiles it, and starts Ray's worker.
        compare(
            "Bridge, compiled robots, against OpenSpiel's C++ bots",
            bridge,
            lambda: openspiel.compiled_bots("bridge"),
            "30x",
        )
        compare(
            "Bridge, a Python robot, against OpenSpiel from Python",
            lambda: play("bridge", IN_PYTHON, 150_000),
            lambda: openspiel.python_loop("bridge"),
            "8x",
        )
        compare(
            "Spades, heuristic and random, against OpenSpiel's C++ bots",
            lambda: play("spades", ("heuristic", "random"), 600_000),
            lambda: openspiel.compiled_bots("spades"),
            "20x",
        )
        compare(
            "Spades, random in every seat, against OpenSpiel's C++ bots",
            lambda: play("spades", ("random", DICE), 1_500_000),
            lambda: openspiel.compiled_bots("spades"),
            "20x",
        )
        compare(
            "Schafkopf, heuristic and random, against our bridge",
            lambda: play("schafkopf", ("heuristic", "random"), 500_000),
            lambda: bridge().rate,
            "1x",
        )


def hearts_against_openspiel() -> None:
    """A game in Python. Whole games are played, so one hand in four has no passing, as there."""
    with started_ray(1):
        play("hearts", ("a=random", "b=random"), 10)
        compare(
            "Hearts, random in every seat, against OpenSpiel's C++ bots",
            lambda: play("hearts", ("a=random", "b=random"), 4000),
            lambda: openspiel.compiled_bots("hearts"),
            "1x",
        )
