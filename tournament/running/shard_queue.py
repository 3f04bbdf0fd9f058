"""Cuts the missing boards into shards, and gathers those into tasks of a worthwhile length."""

import heapq
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from trickwise.robots.loading.entrant import Needs
from trickwise.tournament.engine.job import Shard

TASK_SECONDS = 1.0
LONGEST_SECONDS = 30.0
TASKS_A_SECOND = 60
"""On a wide cluster tasks grow longer, so that the driver has no more than this many to store."""
SHORTEST_SECONDS = 0.05
"""The shortest task worth sending: below this, Ray's cost for a task begins to show."""
MOST_A_SECOND = 200
"""The tasks that a wide cluster may send in a second as they shrink towards the end."""
SEATING_SECONDS = 0.0005
BATCH_SECONDS = 30.0
"""A batch robot gains so much from a full batch that its shards may take this long."""
MAX_GROWTH = 32
MAX_BOARDS = 1 << 17


class Terms(NamedTuple):
    """What a pairing's robots ask of a task."""

    batch_size: int
    needs: Needs
    """Only pairings that are alike in this can share a task."""
    waits: bool = False
    """Whether a robot is async. To keep within its concurrency, one such task is out at a time."""


def task_seconds(workers: int) -> float:
    return min(max(TASK_SECONDS, workers / TASKS_A_SECOND), LONGEST_SECONDS)


class ShardQueue:
    def __init__(
        self, missing: Iterable[Shard], terms: Mapping[int, Terms], *, by_pairing: bool = False
    ) -> None:
        """Pairings advance together, so that a run cut short still ranks, unless `by_pairing`."""
        self._terms, self._by_pairing = terms, by_pairing
        self._waiting: list[tuple[int, Shard]] = []
        self._left = 0
        self._latest: dict[int, tuple[int, float]] = {}
        """For each pairing that has been timed, its largest shard, and its seconds a board."""
        self._all_paces = 0.0
        self.is_waiting = False
        """Whether an async robot's task is out. The caller says when it is back."""
        for shard in missing:
            self.put_back(shard)

    def __bool__(self) -> bool:
        return bool(self._waiting)

    @property
    def pace(self) -> float | None:
        """The seconds that a board takes in the average pairing, once any has been timed."""
        return self._all_paces / len(self._latest) if self._latest else None

    def take(self, workers: int) -> list[Shard]:
        """The shards for one task, each of another pairing. There are none if all must wait."""
        held = []
        while self._waiting and self.is_waiting and self._terms[self._waiting[0][1].pairing].waits:
            held.append(heapq.heappop(self._waiting))
        shards = self._take(workers) if self._waiting else []
        for each in held:
            heapq.heappush(self._waiting, each)
        return shards

    def _take(self, workers: int) -> list[Shard]:
        if self._terms[self._waiting[0][1].pairing].waits:
            self.is_waiting = True
            return [self._cut(min(self._waiting[0][1].boards, MAX_BOARDS))]  # It stops in time.
        usual, pace = task_seconds(workers), self.pace
        if pace is None:
            return [self._cut(1)]
        # Towards the end tasks shrink, so that the workers finish together.
        share = (self._left * pace + len(self._waiting) * SEATING_SECONDS) / (2 * workers)
        seconds = spare = min(usual, max(share, SHORTEST_SECONDS, workers / MOST_A_SECOND))
        shards: dict[int, Shard] = {}
        needs = self._terms[self._waiting[0][1].pairing].needs
        while self._waiting:
            gap = self._waiting[0][1]
            size, cost = self._size(gap, pace, seconds)
            terms = self._terms[gap.pairing]
            is_alike = terms.needs == needs and not terms.waits
            if shards and (cost > spare or gap.pairing in shards or not is_alike):
                break
            shards[gap.pairing], spare = self._cut(size), spare - cost
        return sorted(shards.values())

    def put_back(self, shard: Shard) -> None:
        if shard.boards > 0:
            heapq.heappush(self._waiting, (0 if self._by_pairing else shard.first, shard))
            self._left += shard.boards

    def keep_only(self, is_wanted: Callable[[Shard], bool]) -> int:
        """Drop the shards that are not wanted, and return the number of boards in them."""
        self._waiting = sorted(each for each in self._waiting if is_wanted(each[1]))
        before, self._left = self._left, sum(shard.boards for _, shard in self._waiting)
        return before - self._left

    def note_speed(self, shard: Shard, seconds: float) -> None:
        largest, before = self._latest.get(shard.pairing, (0, 0.0))
        pace = max(seconds, 1e-6) / shard.boards
        self._latest[shard.pairing] = max(shard.boards, largest), pace
        self._all_paces += pace - before

    def _cut(self, size: int) -> Shard:
        _, gap = heapq.heappop(self._waiting)
        self._left -= gap.boards
        self.put_back(gap._replace(first=gap.first + size))
        return gap._replace(last=gap.first + size - 1)

    def _size(self, gap: Shard, usual_pace: float, seconds: float) -> tuple[int, float]:
        """The boards to cut from a gap for a task of so many seconds, and the time they take."""
        batch_size = self._terms[gap.pairing].batch_size
        # A worker cannot stop within a batch, so an untimed batch pairing starts with one board.
        untimed = 0 if batch_size > 1 else 1, usual_pace
        largest, pace = self._latest.get(gap.pairing, untimed)
        size = max(min(batch_size, BATCH_SECONDS / pace), min(seconds / pace, MAX_BOARDS))
        size = max(1, int(min(size, largest * MAX_GROWTH, gap.boards)))
        return size, size * pace + SEATING_SECONDS
