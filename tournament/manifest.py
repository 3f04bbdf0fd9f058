"""A results folder's record of what was played, by whom and under which conditions."""

import json
from pathlib import Path

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from trickwise.core.errors import TrickwiseError, UsageError, brief
from trickwise.core.game import game_named
from trickwise.core.rules import RuleValue
from trickwise.robots.reference import Parameter
from trickwise.tournament.encoding import FORMAT
from trickwise.tournament.migration import upgraded
from trickwise.tournament.shard import Conditions

NAME = "manifest.json"


class Fingerprint(Struct, frozen=True):
    """One class with its parameters, and the digest of each of its files."""

    class_name: str
    parameters: dict[str, Parameter]
    files: dict[str, str]
    watched: dict[str, str] = {}
    """The size and time of paths that it may read."""
    module: str = ""
    """Empty for a built-in robot, and where the first release left no way to tell."""
    revision: int = 1
    changes: dict[str, str] = {}
    """The digest of each value that had been changed in memory."""
    loaded: dict[str, str] | None = None
    """Other files that it was seen to read. None if nobody was watching."""
    unseen: list[str] = []
    """Ways in which it may have read more."""


class RobotRecord(Struct, frozen=True):
    name: str
    reference: str
    folder: str | None
    """What the reference's paths are relative to; None for built-in robots."""
    fingerprints: list[Fingerprint]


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


class Format(Struct, frozen=True):
    """A number that the format does not use is 0."""

    name: str = "round_robin"
    rounds: int = 0
    qualifiers: int = 0
    knockout_boards: int = 0

    @property
    def is_staged(self) -> bool:
        return self.name in ("swiss", "knockout")


class Sprt(Struct, frozen=True):
    """A test of a true margin of `high` against one of `low`, with its two error rates."""

    low: float
    high: float
    alpha: float
    beta: float


class Manifest(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    trickwise: str
    game: str
    rules: dict[str, RuleValue]
    seed: str
    boards: int
    move_time: float
    memory: int
    isolate: bool
    robots: list[RobotRecord]
    pairings: list[Pairing]
    """Only ever appended to: a shard's file name holds its pairing's position here."""
    schedule: Format = Format()
    sprt: Sprt | None = None
    deals: str | None = None
    """The digest of the deals, if they were given."""
    aides: list[RobotRecord] = []
    """The filter and the assigner, if any."""
    imported: list[str] = []
    """The files whose records these are, if they were not played here."""
    has_distinct_deals: bool = False
    """The first release played a deal as often as it was given."""
    set_aside: dict[str, str] = {}
    """Why each of these robots does not play."""
    dropped: list[str] = []
    """Robots that are no longer entered."""

    @property
    def absent(self) -> set[str]:
        return {*self.set_aside, *self.dropped}

    def is_on(self, pairing: Pairing) -> bool:
        """Whether both its robots are there to play it."""
        return not any(name in self.set_aside or name in self.dropped for name in pairing.names)

    @property
    def may_repeat_deals(self) -> bool:
        return bool(self.deals) and not self.has_distinct_deals

    @property
    def conditions(self) -> Conditions:
        rules = game_named(self.game).rules.read(self.rules)
        memory = self.memory * 10**6
        return Conditions(self.game, rules, self.seed, self.move_time, memory, self.isolate)

    @property
    def has_assigner(self) -> bool:
        return any(aide.name == "assigner" for aide in self.aides)

    def encode(self) -> bytes:
        content = msgspec.to_builtins(self)
        return json.dumps(content | {"checksum": _checksum(content)}, indent=1).encode() + b"\n"


def _checksum(content: object) -> str:
    return xxh3_64_hexdigest(json.dumps(content, sort_keys=True).encode())


def is_results_folder(folder: Path) -> bool:
    """Other programs have manifests too. A damaged one of ours is known by its neighbours."""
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
        if content["format"] > FORMAT:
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
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        RecursionError,
        msgspec.MsgspecError,
    ) as error:
        raise TrickwiseError(f"{path} is damaged ({error}): restore it from a copy") from None
