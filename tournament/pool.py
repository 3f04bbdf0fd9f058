"""Where shards are played. This one plays them here; ray_pool.py has the other."""

from collections.abc import Sequence
from typing import Protocol

from trickwise.robots.entrant import Entrant
from trickwise.tournament.isolation import Isolator
from trickwise.tournament.shard import Conditions, Played, Shard
from trickwise.tournament.worker import Worker


class Pool(Protocol):
    @property
    def workers(self) -> int: ...

    @property
    def has_room(self) -> bool: ...

    @property
    def is_busy(self) -> bool: ...

    def submit(self, shard: Shard, entrants: Sequence[Entrant]) -> None: ...

    def collect(self) -> tuple[Shard, Played | None] | None:
        """A shard with its result, or with None if it was lost. Waits a second at most."""

    def close(self) -> None: ...


class OwnProcess:
    workers = 1

    def __init__(self, conditions: Conditions) -> None:
        self._worker = (Isolator if conditions.isolate else Worker)(conditions)
        self._waiting: list[tuple[Shard, Sequence[Entrant]]] = []

    @property
    def has_room(self) -> bool:
        return not self._waiting

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    def submit(self, shard: Shard, entrants: Sequence[Entrant]) -> None:
        self._waiting.append((shard, entrants))

    def collect(self) -> tuple[Shard, Played]:
        shard, entrants = self._waiting.pop()
        return shard, self._worker.play(shard, entrants)

    def close(self) -> None:
        self._worker.close()
