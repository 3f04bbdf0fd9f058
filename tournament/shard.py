"""What the driver sends to a worker, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from trickwise.core.rules import Rules
from trickwise.robots.entrant import Entrant

DEFAULT_MOVE_TIME = 10.0
DEFAULT_MEMORY = 2000
"""In megabytes."""


@dataclass(frozen=True)
class Conditions:
    """What all the boards of a tournament share."""

    game: str
    rules: Rules
    seed: str
    move_time: float
    memory: int
    """Bytes by which a playing process may grow."""
    isolate: bool


class Shard(NamedTuple):
    """Consecutive boards of one pairing."""

    pairing: int
    first: int
    last: int

    @property
    def boards(self) -> int:
        return self.last - self.first + 1


class Job(NamedTuple):
    """A shard, with all else that a worker needs to play it."""

    shard: Shard
    entrants: Sequence[Entrant]
    aides: Mapping[str, Entrant]
    given: bytes = b""
    """The shard's deals, unless they come from the seed."""
    seatings: tuple[tuple[int, ...], ...] = ()
    """In place of the game's own."""

    @property
    def batch_size(self) -> int:
        return min((each.batch_size for each in self.entrants if each.batch_size), default=1)


class Played(NamedTuple):
    """A worker's answer. It may stop early, when time or room runs out."""

    shard: Shard
    """The boards that were finished."""
    arrow: Any
    """The file's content, as bytes or an Arrow buffer."""
    digest: int
    seconds: float
    log: bytes
