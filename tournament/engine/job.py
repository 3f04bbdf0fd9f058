"""What the driver sends to a worker, and what comes back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from trickwise.core.errors import TrickwiseError
from trickwise.core.game import Solved, game_named
from trickwise.core.rules import Rules
from trickwise.robots.loading.entrant import Entrant, Needs

DEFAULT_MOVE_TIME = 10.0
DEFAULT_MEMORY = 2000
"""How far a playing process may grow, in megabytes."""
CHANGING = "changing"
"""Takes the place of a digest when a file changed during the run."""
WRITTEN = "written"
"""Takes the place of a digest when the robot itself writes the file, as it does a cache."""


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
    sandbox: bool = False

    @property
    def seatings(self) -> tuple[tuple[int, ...], ...]:
        return game_named(self.game).seatings(self.rules)


class Shard(NamedTuple):
    """Consecutive boards of one pairing."""

    pairing: int
    first: int
    last: int

    @property
    def boards(self) -> int:
        return self.last - self.first + 1

    def holds(self, other: "Shard") -> bool:
        return (
            self.pairing == other.pairing and self.first <= other.first <= other.last <= self.last
        )

    def without(self, others: Iterable["Shard"]) -> list["Shard"]:
        """The runs of its boards that are in none of some shards."""
        shared = sorted(self.shared_with(others))
        firsts = [self.first, *(each.last + 1 for each in shared)]
        lasts = [*(each.first - 1 for each in shared), self.last]
        gaps = (Shard(self.pairing, *ends) for ends in zip(firsts, lasts, strict=True))
        return [each for each in gaps if each.boards > 0]

    def shared_with(self, others: Iterable["Shard"]) -> list["Shard"]:
        """The runs of boards that it has in common with each of some shards."""
        shared = (
            Shard(self.pairing, max(self.first, each.first), min(self.last, each.last))
            for each in others
            if each.pairing == self.pairing
        )
        return [each for each in shared if each.boards > 0]


class Task(tuple[Shard, ...]):
    """The shards that a worker is given at once."""

    def __str__(self) -> str:
        more = f" and {len(self) - 1} more shards" if len(self) > 1 else ""
        return f"boards {self[0].first} to {self[0].last}{more}"


class Section(NamedTuple):
    """The rows of one shard within an Arrow file, which may hold several."""

    shard: Shard
    names: tuple[str, str]
    rows: int
    faults: int
    moves: tuple[int, int]
    seconds: tuple[float, float]
    """The time that each of the two robots took over its moves."""
    differed: int | None = None
    """The boards on which any move differs from the mirror table's, if they were counted."""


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
    seconds: float = 2.0
    """After this long the worker finishes its board and returns, so that a kill loses little."""
    solved: Solved = {}  # noqa: RUF012
    """Double-dummy tables that came with the shard's deals."""
    is_isolated: bool = False
    """Whether each seat needs a process of its own, even if the tournament's others do not."""
    skips_from: int = 0
    """From this board on, tables that are bid alike are certain to be played alike. 0 for never."""

    @property
    def everyone(self) -> list[Entrant]:
        """The robots, then the filter and the assigner."""
        return [*self.entrants, *self.deal_functions.values()]

    @property
    def python(self) -> str | None:
        """An interpreter other than our own that one of the robots needs, if any does."""
        return self.entrants[0].python or self.entrants[1].python

    @property
    def needs(self) -> Needs:
        return self.entrants[0].needs.beside(self.entrants[1].needs)

    @property
    def batch_size(self) -> int:
        return min((each.batch_size for each in self.entrants if each.batch_size), default=1)

    @property
    def concurrency(self) -> int | None:
        return min((each.concurrency for each in self.entrants if each.concurrency), default=None)


Reading = dict[str, str]
"""The digest, CHANGING or WRITTEN, of each file that one part of a robot was seen to read."""


def joined(earlier: str | None, digest: str) -> str:
    """What two sightings of a file come to."""
    if WRITTEN in (earlier, digest):
        return WRITTEN
    return digest if earlier in (None, digest) else CHANGING


Readings = Mapping[str, Sequence[Reading]]


class Played(NamedTuple):
    """A worker's answer to some jobs. It may stop early, when time or room runs out."""

    sections: Sequence[Section]
    """The boards that were finished, for the first so many jobs."""
    arrow: Any
    """The file's content, as bytes or an Arrow buffer."""
    digest: int
    seconds: Sequence[float] = ()
    """The time that each section took to play."""
    log: bytes = b""
    apart: Sequence[int] = ()
    """The pairings whose robots needed a process each."""
    readings: Readings = {}  # noqa: RUF012
    """What each part of each robot read, by the robot's name."""
    function_readings: Readings = {}  # noqa: RUF012
    """The same for the filter and the assigner."""
    node: str = ""
    """The node of a cluster, if the boards were played by its copies of the robots."""

    @property
    def boards(self) -> int:
        return sum(section.shard.boards for section in self.sections)


class LoadFailure(TrickwiseError):
    """A robot could not be set up, even in a process of its own."""

    def __init__(self, robot: str, error: TrickwiseError) -> None:
        super().__init__(robot, error)
        self.robot, self.error = robot, error

    def __str__(self) -> str:
        return str(self.error)
