"""How many cores one driver can feed, by replaying recorded shards, and with real workers."""

import mmap
import operator
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import pyarrow as pa
from xxhash import xxh3_64_intdigest

import trickwise
from benchmarks.measuring import ROBOTS, started_ray
from benchmarks.speed import IN_PYTHON, clocked
from trickwise.core.bridge.game import BridgeRules
from trickwise.tournament.config.spec import Spec
from trickwise.tournament.engine.job import Job, Played, PlaySettings, Section, Shard
from trickwise.tournament.pools.ray import pool
from trickwise.tournament.running import run as driver
from trickwise.tournament.store.arrow import write
from trickwise.tournament.store.sections import content_of
from trickwise.tournament.workers.in_process import InProcess
from trickwise.tournament.workers.inspector import admitted
from trickwise.tournament.workers.process_settings import ProcessSettings

ROUNDS = 3
SLEEPERS = 36
MEMORY = Path("/dev/shm")
LARGEST = 1 << 17


class Recording:
    """Real play, from which a shard of any size is cut. Its rows keep their own board numbers."""

    def __init__(self, robots: Sequence[str], seconds_a_move: float | None) -> None:
        settings = PlaySettings("bridge", BridgeRules(), "bench", 10, 2 * 10**9, isolate=False)
        found = [admitted(each, "bridge", in_process=True) for each in robots]
        entrants = [replace(each, name=name) for each, name in zip(found, "ab", strict=True)]
        job = Job(Shard(0, 1, LARGEST), entrants, {}, seconds=100)
        with closing(InProcess(settings, ProcessSettings())) as worker:
            worker.play(job._replace(shard=Shard(0, 1, 1000)))
            started = time.process_time()
            played = worker.play(job)
            seconds = time.process_time() - started
        [section] = played.sections
        self.table = content_of(bytes(played.arrow), section.shard).table.combine_chunks()
        self.pace = (seconds_a_move * sum(section.moves) if seconds_a_move else seconds) / LARGEST
        self.bytes_a_board = len(played.arrow) / LARGEST
        self.cutting_seconds = 0.0
        self._large = cache(lambda boards: self._file(self._section(Shard(0, 1, boards))))

    def answer(self, shard: Shard) -> Played:
        started = time.perf_counter()
        boards = shard.boards
        if boards < 4096:  # The driver may read it, to merge it.
            arrow, digest = self._file(self._section(shard))
        else:  # A worker may stop short, so a few sizes will do.
            boards -= boards % 1024
            arrow, digest = self._large(boards)
        section = self._section(shard._replace(last=shard.first + boards - 1))
        self.cutting_seconds += time.perf_counter() - started
        return Played([section], arrow, digest, [boards * self.pace])

    def _section(self, shard: Shard) -> Section:
        return Section(shard, ("a", "b"), 2 * shard.boards, 0, (0, 0), (0, 0))

    def _file(self, section: Section) -> tuple[pa.Buffer, int]:
        sink = pa.BufferOutputStream()
        write(self.table.slice(0, section.rows), [section], sink)
        return (arrow := sink.getvalue()), xxh3_64_intdigest(arrow)


def cores_fed(recording: Recording, workers: int, seconds: float, out: Path) -> float:
    """The workers' seconds that the driver handles in one, in a run that would last `seconds`."""

    class Replay(pool.RayPool):
        """Each task goes through Ray and does nothing. Its answer is then made up."""

        @property
        def workers(self) -> int:
            return workers

        @property
        def room(self) -> int:
            return 2 * workers - len(self._running)

        def collect(self) -> Any:
            return [(task, recording.answer(task[0])) for task, _ in super().collect()]

    boards, recording.cutting_seconds = int(workers * seconds / recording.pace), 0.0
    with (
        patch.object(driver, "RayPool", Replay),
        patch.object(pool, "_play", operator.is_),
        clocked(driver, "play_missing") as playing,
    ):
        driver.run_tournament(
            Spec(robots=["a=bbs+passive", "b=passive+basic"], boards=boards, out=out)
        )
    shutil.rmtree(out)
    return workers * seconds / (playing.wall - recording.cutting_seconds)


def disk_speed() -> float:
    """Bytes a second for one plain stream of 2 GiB, past the page cache where that can be had."""
    block = mmap.mmap(-1, 1 << 24)
    block.write(os.urandom(len(block)))
    file = os.open("stream", os.O_WRONLY | os.O_CREAT | getattr(os, "O_DIRECT", 0))
    started = time.perf_counter()
    size = sum(os.write(file, block) for _ in range(128))
    os.fsync(file)
    seconds = time.perf_counter() - started
    os.close(file)
    Path("stream").unlink()
    return size / seconds


def feeding() -> None:
    with started_ray(1):
        for what, robots, seconds_a_move, target, seconds in (
            ("Compiled robots", ("bbs+basic", "bbs"), None, 40, 10),
            ("Python robots choosing at random", IN_PYTHON, None, 300, 20),
            ("Robots that take 1 ms a move", IN_PYTHON, 0.001, 2000, 200),
        ):
            recording = Recording(robots, seconds_a_move)
            feed = partial(cores_fed, recording, target, seconds)
            rounds = [(feed(Path("out")), disk_speed()) for _ in range(ROUNDS)]
            cores, disk = [each[0] for each in rounds], median(each[1] for each in rounds)
            a_core = recording.bytes_a_board / recording.pace
            print(
                f"  {what}: {median(cores):,.0f} cores ({min(cores):,.0f} to {max(cores):,.0f}), "
                f"target {target:,}\n    A core makes {a_core / 1e6:.3g} MB a second, and one "
                f"stream to the disk takes {disk / 1e6:,.0f}, which is {disk / a_core:,.0f} cores",
                flush=True,
            )
            if MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2 * target * seconds * a_core:
                with TemporaryDirectory(dir=MEMORY) as folder:
                    print(f"    To a folder in memory: {feed(Path(folder, 'out')):,.0f} cores")


def sleepers() -> None:
    robots = f"a={ROBOTS}:Sleeper", f"b={ROBOTS}:Sleeper"
    with started_ray(SLEEPERS):
        trickwise.match(*robots, boards=10 * SLEEPERS, progress=False)  # Ray starts its workers.
        with clocked(driver, "play_missing") as playing:
            results = trickwise.run(robots, boards=80 * SLEEPERS, progress=False)
    [row] = results.sql("SELECT sum(seconds) AS seconds FROM thinking")
    print(
        f"  {SLEEPERS} Ray workers whose robots sleep were busy for "
        f"{row['seconds'] / (SLEEPERS * playing.wall):.1%} of {playing.wall:.0f} s, target over 90%"
    )
