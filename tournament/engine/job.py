"""What the driver sends to a worker, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from trickwise.core.errors import TrickwiseError
from trickwise.core.rules import Rules
from trickwise.robots.lookup.entrant import Entrant, Needs

DEFAULT_MOVE_TIME = 10.0
DEFAULT_MEMORY = 2000
"""How far a playing process may grow, in megabytes."""
CHANGING = "changing"
"""Stands for the digest of a file that did not stay the same."""


@dataclass(frozen=True)
class PlaySettings:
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

    def __str__(self) -> str:
        return f"boards {self.first} to {self.last}"


class Job(NamedTuple):
    """A shard, with all else that a worker needs to play it."""

    shard: Shard
    entrants: Sequence[Entrant]
    deal_functions: Mapping[str, Entrant]
    given: bytes = b""
    """The shard's deals, unless they come from the seed."""
    seatings: tuple[tuple[int, ...], ...] = ()
    """Who sits where at each table, if that is not as the game has it."""
    is_apart: bool = False
    """Whether the robots are known to need a process each."""

    @property
    def everyone(self) -> list[Entrant]:
        """The robots, then the filter and the assigner."""
        return [*self.entrants, *self.deal_functions.values()]

    @property
    def needs(self) -> Needs:
        return self.entrants[0].needs.beside(self.entrants[1].needs)

    @property
    def batch_size(self) -> int:
        return min((each.batch_size for each in self.entrants if each.batch_size), default=1)


class Reading(NamedTuple):
    """What one part of a robot was seen to read, beyond the files that it was entered with."""

    loaded: dict[str, str]
    """Each file's digest, or CHANGING."""
    unseen: list[str]
    """Ways in which the robot may have read files unseen, such as by starting a program."""


class Played(NamedTuple):
    """A worker's answer. It may stop early, when time or room runs out."""

    shard: Shard
    """The boards that were finished."""
    arrow: Any
    """The file's content, as bytes or an Arrow buffer."""
    digest: int
    seconds: float
    log: bytes
    is_apart: bool = False
    readings: Sequence[Sequence[Reading]] = ()
    """What was read, for each part of each member of the job's `everyone`."""


class LoadFailure(TrickwiseError):
    """A robot could not be set up, even in a process of its own."""

    def __init__(self, robot: str, error: TrickwiseError) -> None:
        super().__init__(robot, error)
        self.robot, self.error = robot, error

    def __str__(self) -> str:
        return str(self.error)
