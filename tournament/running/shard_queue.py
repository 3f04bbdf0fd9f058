"""Cuts the missing boards into shards, sized to the speed of each pairing's robots."""

import heapq
from collections.abc import Callable, Iterable, Sequence

from trickwise.tournament.engine.job import Shard

TARGET_SECONDS = 1.0
LEAST_SECONDS = 0.05
"""The shortest shard worth sending: below this, Ray's cost for a task begins to show."""
BATCH_SECONDS = 30.0
"""A batch robot gains so much from a full batch that its shards may take this long."""
MAX_GROWTH = 32
MAX_BOARDS = 1 << 17


class ShardQueue:
    def __init__(
        self, missing: Iterable[Shard], batch_sizes: Sequence[int], *, by_pairing: bool = False
    ) -> None:
        """Pairings advance together, so that a run cut short still ranks, unless `by_pairing`."""
        self._batch_sizes, self._by_pairing = batch_sizes, by_pairing
        self._waiting: list[tuple[int, Shard]] = []
        self._left = 0
        self._latest: dict[int, tuple[int, float]] = {}
        for shard in missing:
            self.put_back(shard)

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def take(self, workers: int) -> Shard:
        _, gap = heapq.heappop(self._waiting)
        size = min(self._size(gap.pairing, workers), gap.boards)
        self._left -= gap.boards
        self.put_back(gap._replace(first=gap.first + size))
        return gap._replace(last=gap.first + size - 1)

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
        largest = max(shard.boards, self._latest.get(shard.pairing, (0, 0.0))[0])
        self._latest[shard.pairing] = largest, shard.boards / max(seconds, 1e-6)

    def work_left(self, boards: int) -> tuple[int, float | None]:
        """`boards`, and the seconds that one worker would take over them, once that is known."""
        paces = [1 / rate for _, rate in self._latest.values()]
        return boards, boards * sum(paces) / len(paces) if paces else None

    def _size(self, pairing: int, workers: int) -> int:
        if pairing not in self._latest:
            return 1
        largest, rate = self._latest[pairing]
        # Towards the end shards shrink, so that the workers finish together.
        share = max(self._left / (2 * workers), rate * LEAST_SECONDS)
        batch = min(self._batch_sizes[pairing], rate * BATCH_SECONDS)
        size = max(1, batch, min(rate * TARGET_SECONDS, share, MAX_BOARDS))
        return int(min(size, largest * MAX_GROWTH))
