"""A robot as entered in a tournament: enough to rebuild it in any process."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from trickwise.core.conventions import ConventionCard
from trickwise.robots.loading.command import Command, ProgramFiles
from trickwise.robots.loading.reference import Parameter
from trickwise.robots.loading.snapshot import Snapshot
from trickwise.robots.loading.table_files import TableFiles


class Needs(NamedTuple):
    cpus: float = 1
    gpus: float = 0
    memory: int = 0

    def beside(self, other: "Needs") -> "Needs":
        """What two robots need at one table. They take turns, so they share processors."""
        return Needs(
            max(self.cpus, other.cpus), max(self.gpus, other.gpus), self.memory + other.memory
        )


class Pickled(NamedTuple):
    """A class or a function as it was in the caller's memory."""

    content: bytes
    digest: str


@dataclass(frozen=True)
class Part:
    """One class of a robot, with its parameters. A joined robot has two."""

    module: str
    class_name: str
    parameters: Mapping[str, Parameter]
    snapshot: Snapshot | None
    """Its files. A built-in robot has none, unless its parameters name some."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """By parameter, the file of the snapshot that it names."""
    watched: Mapping[str, str] = field(default_factory=dict)
    """The size and time of any other path that a parameter names."""
    revision: int = 1
    """The revision of the built-in robot that the class is, or inherits from."""
    live: object = field(default=None, compare=False)
    """The class or function in the caller's memory, until it has been compared with its file."""
    pickled: Pickled | None = None
    """That class or function, if no file gives it as it is."""
    command: Command | None = None
    """What it runs, if the class is a `program`."""
    has_python: bool = False
    """Whether the parameter `python` names an interpreter, and so is not for the class."""
    python: str | None = None
    """That interpreter, if it is not our own."""
    tables: TableFiles | None = None
    """The bidding tables in the folder that the parameter `tables` names."""
    methods: frozenset[str] = frozenset()
    """Which of the game's methods, such as `bid` and `play`, the class has of its own."""

    @property
    def code(self) -> Snapshot | None:
        """Its snapshot, if the class is a user's. A built-in one is trusted to keep no state."""
        return None if self.module.startswith("trickwise.") else self.snapshot

    @property
    def program(self) -> ProgramFiles | None:
        return ProgramFiles(self.command, self.snapshot) if self.command and self.snapshot else None

    @property
    def source(self) -> object:
        """Equal for two parts with the same code and parameters, however they were entered."""
        code = self.code and self.code.key, self.pickled
        return self.module, self.class_name, self.parameters, code

    @property
    def starts_program(self) -> bool:
        return "command" in self.parameters

    @property
    def arguments(self) -> dict[str, object]:
        """What the class is given: the parameters, with files as they are found here."""
        given: dict[str, object] = {**self.parameters}
        if self.snapshot:
            given |= {name: self.snapshot.path_of(file) for name, file in self.inputs.items()}
        if self.has_python:
            del given["python"]
        if self.tables:
            given["tables"] = self.tables
        return given | {"files": self.program} if self.program else given

    @cached_property
    def key(self) -> str:
        source = (
            self.snapshot and self.snapshot.place,
            self.pickled and self.pickled.digest,
            self.python,
        )
        tables = self.tables and self.tables.digests
        parameters = sorted(self.parameters.items()), sorted(self.inputs.items())
        identity = self.module, self.class_name, parameters, source, tables
        return sha256(repr(identity).encode()).hexdigest()[:16]


class Supplier(NamedTuple):
    """A built-in robot that answers for another."""

    name: str
    part: Part


@dataclass(frozen=True)
class Entrant:
    name: str
    reference: str
    """The text that names this robot on a command line."""
    parts: tuple[Part, ...]
    """The bidder, then the player if that is another robot."""
    needs: Needs = field(default_factory=Needs)
    convention_card: ConventionCard | None = None
    batch_size: int | None = None
    """The boards played at once: None without a batch method, and 1 if they must go in turn."""
    concurrency: int | None = None
    """The tables that may wait for it at once, or None if it has no async method."""
    load_error: str | None = None
    """Why the robot cannot be imported, if it cannot."""
    supplied: Mapping[str, Supplier] = field(default_factory=dict)
    """The methods that its parts lack."""
    is_trusted: bool = False
    """Whether it needs no sandbox, even where others have one."""

    def part_for(self, method: str) -> Part:
        if method in self.supplied:
            return self.supplied[method].part
        return self.parts[-1 if method == "play" else 0]

    @property
    def identity(self) -> tuple[str, ...]:
        """Equal for two entrants of one run only if they are the same entry."""
        return self.name, *(part.key for part in self.parts), *self.supplied

    @property
    def code(self) -> list[Snapshot]:
        """The snapshots of its classes that are a user's. A built-in robot has none."""
        return [part.code for part in self.parts if part.code]

    @property
    def snapshots(self) -> list[Snapshot]:
        return [part.snapshot for part in self.parts if part.snapshot]

    @property
    def is_built_in(self) -> bool:
        """Whether only Trickwise's own code plays for it."""
        return not any(part.code or part.starts_program for part in self.parts)

    @property
    def has_program(self) -> bool:
        return any(part.program for part in self.parts)

    @property
    def python(self) -> str | None:
        """The interpreter that it needs, if that is not our own."""
        return next((part.python for part in self.parts if part.python), None)

    def with_snapshots(self, change: Callable[[Snapshot], Snapshot]) -> "Entrant":
        parts = (replace(p, snapshot=change(p.snapshot)) if p.snapshot else p for p in self.parts)
        return replace(self, parts=tuple(parts))
