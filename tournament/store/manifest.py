"""A results folder's record of what was played, by whom and under which conditions."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import force_setattr
from xxhash import xxh3_64_hexdigest

from trickwise.core.errors import TrickwiseError, UsageError, brief
from trickwise.core.game import COMPILED_GAMES, game_named
from trickwise.core.python_games.name import Definition, GameName
from trickwise.core.rules import RuleValue
from trickwise.robots.loading.reference import Parameter
from trickwise.tournament.engine.job import PlaySettings, Shard
from trickwise.tournament.store.arrow import FORMAT_VERSION
from trickwise.tournament.store.migration import upgraded

NAME = "manifest.json"
PASSED, ISOLATED, NOT_NEEDED = "passed", "isolated", "not needed"


class Fingerprint(Struct, frozen=True):
    """One class with its parameters, and the digest of each of its files."""

    class_name: str
    parameters: dict[str, Parameter]
    files: dict[str, str]
    watched: dict[str, str] = {}
    """A stamp or a digest of each path that the robot may read unseen."""
    module: str = ""
    """The class's module. It is empty for a built-in robot, or if it is not known."""
    revision: int = 1
    methods: list[str] = []
    """The game's methods that the class has of its own."""
    changes: dict[str, str] = {}
    """The digest of the class, if it differed in memory from its file."""
    loaded: dict[str, str] = {}
    """The digests of other files that the robot was seen to read."""
    unseen: list[str] = []
    """Why an earlier release did not know all that the robot read."""


class SupplierRecord(Struct, frozen=True):
    robot: str
    revision: int


class RobotRecord(Struct, frozen=True):
    name: str
    reference: str
    folder: str | None
    """What the reference's paths are relative to; None for built-in robots."""
    fingerprints: list[Fingerprint]
    supplied: dict[str, SupplierRecord] = {}
    """By method, the built-in robot that answered for it."""
    commit: str = ""
    """The commit of the git repository that held its files, if one did."""
    is_clean: bool = False
    """Whether that repository's files were all as committed, and included the robot's."""


class Pairing(Struct, frozen=True):
    robot: str
    opponent: str
    first: int
    last: int
    stage: str = "round robin"
    is_apart: bool = False
    """Whether each robot needs a process of its own."""

    @property
    def names(self) -> tuple[str, str]:
        return self.robot, self.opponent

    @property
    def boards(self) -> int:
        return self.last - self.first + 1


class Schedule(Struct, frozen=True):
    """How robots are paired: the spec's `format` with its numbers, which are 0 where unused."""

    name: str = "round_robin"
    rounds: int = 0
    qualifiers: int = 0
    knockout_boards: int = 0

    @property
    def is_staged(self) -> bool:
        return self.name in ("swiss", "knockout")

    @property
    def is_ladder(self) -> bool:
        """Whether pairings play whichever boards they are dealt, none of which can be replayed."""
        return self.name == "ladder"

    @property
    def is_paired(self) -> bool:
        """Whether the first two robots each meet the third."""
        return self.name == "paired"


class Sprt(Struct, frozen=True):
    """A test of a true margin of `high` against one of `low`, with its two error rates."""

    low: float
    high: float
    alpha: float
    beta: float


class Manifest(Struct, frozen=True, kw_only=True):
    format: int = FORMAT_VERSION
    trickwise: str
    game: str
    rules: dict[str, RuleValue]
    seed: str
    boards: int
    move_time: float
    memory: int
    isolate: bool
    sandbox: bool = False
    robots: list[RobotRecord]
    pairings: list[Pairing]
    """The pairings keep their order, since a shard's file name holds its pairing's index."""
    schedule: Schedule = Schedule()
    sprt: Sprt | None = None
    deals: str | None = None
    """The digest of the deals, if they were given."""
    deal_functions: list[RobotRecord] = msgspec.field(name="aides", default_factory=list)
    """The filter and the assigner, if any."""
    imported: list[str] = []
    """The files whose records these are, if they were not played here."""
    has_distinct_deals: bool = False
    """Whether repeats were taken out of given deals. If not, they keep their board numbers."""
    set_aside: dict[str, str] = {}
    """By name, why each broken robot has been taken out of the tournament."""
    dropped: list[str] = []
    """Robots that are no longer entered."""
    audits: dict[str, str] = {}
    """By robot, PASSED, ISOLATED or NOT_NEEDED, or else why it could not be audited."""
    skipping: list[str] = []
    """The robots whose ties may have been left unplayed."""
    label: str = ""
    started: str = ""
    """When the first run began, in ISO 8601."""
    have_same_files: bool = False
    """Whether a match's two robots had all the same files, even those that they may not use."""
    definition: Definition | None = None
    """For a game in Python, all that is needed to read its results without it."""

    def __post_init__(self) -> None:
        if isinstance(self.game, GameName):
            force_setattr(self, "definition", self.definition or self.game.definition(self.rules))
        elif self.definition:
            force_setattr(self, "game", GameName.stored(self.definition, self.rules))
        elif self.game not in COMPILED_GAMES:  # Looking for it could run somebody's code.
            raise ValueError(f"it does not define the game {brief(self.game)}")

    @property
    def absent(self) -> set[str]:
        return {*self.set_aside, *self.dropped}

    def is_on(self, pairing: Pairing) -> bool:
        """Whether both of a pairing's robots are there to play it."""
        return not (self.set_aside or self.dropped) or self.absent.isdisjoint(pairing.names)

    def missing_from(self, present: Iterable[Shard]) -> list[Shard]:
        """The boards that are still to be played, given the shards that are stored."""
        if self.schedule.is_ladder:
            return []
        reached = [pairing.first for pairing in self.pairings]
        gaps = []
        for shard in sorted(present):
            gaps.append(Shard(shard.pairing, reached[shard.pairing], shard.first - 1))
            reached[shard.pairing] = max(reached[shard.pairing], shard.last + 1)
        gaps += [Shard(at, reached[at], pairing.last) for at, pairing in enumerate(self.pairings)]
        return sorted(g for g in gaps if g.boards > 0 and self.is_on(self.pairings[g.pairing]))

    @property
    def may_repeat_deals(self) -> bool:
        return bool(self.deals) and not self.has_distinct_deals

    @property
    def settings(self) -> PlaySettings:
        rules = game_named(self.game).rules.read(self.rules)
        memory = self.memory * 10**6
        return PlaySettings(
            self.game, rules, self.seed, self.move_time, memory, self.isolate, self.sandbox
        )

    @property
    def has_assigner(self) -> bool:
        return any(each.name == "assigner" for each in self.deal_functions)

    def encode(self) -> bytes:
        content = msgspec.to_builtins(self, enc_hook=str)
        return json.dumps(content | {"checksum": _checksum(content)}, indent=1).encode() + b"\n"


def _checksum(content: object) -> str:
    return xxh3_64_hexdigest(json.dumps(content, sort_keys=True).encode())


def is_results_folder(folder: Path) -> bool:
    """Whether Trickwise wrote this folder. A damaged manifest counts if shards are beside it."""
    try:
        with (folder / NAME).open("rb") as file:
            return b'"trickwise":' in file.read(200) or any(folder.glob("shards/*-*-*-*.arrow"))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return False


def _no_results_in(folder: Path) -> str:
    if not folder.exists():
        return f"the results folder {brief(str(folder), 200)} does not exist"
    inside = [path.parent for path in sorted(folder.glob(f"*/{NAME}"))]
    hint = f": choose one inside it, such as {inside[-1]}" if inside else ""
    return f"{folder} is not a Trickwise results folder{hint}"


def read_manifest(folder: Path) -> Manifest:
    path = folder / NAME
    try:
        if not is_results_folder(folder):
            raise UsageError(_no_results_in(folder))
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT_VERSION:
            raise TrickwiseError(
                f"{folder} has format {content['format']}, from a later Trickwise: please upgrade"
            )
        if content.pop("checksum") != _checksum(content):
            raise ValueError("it does not match its checksum")
        return msgspec.convert(upgraded(content), Manifest)
    except UsageError:
        raise
    except OSError as error:
        raise TrickwiseError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise TrickwiseError(f"{path} is damaged ({error}): restore it from a copy") from None
