"""What the driver sends to a worker, and what comes back."""

from dataclasses import dataclass
from typing import NamedTuple

from trickwise.core.rules import Rules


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


class Played(NamedTuple):
    """A worker's answer. It may stop early, when time or room runs out."""

    shard: Shard
    """The boards that were finished."""
    arrow: bytes
    digest: int
    seconds: float
    log: bytes
