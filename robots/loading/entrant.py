"""A robot as entered in a tournament: enough to rebuild it in any process."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from trickwise.core.conventions import ConventionCard
from trickwise.robots.loading.bundle import Bundle
from trickwise.robots.loading.program_files import ProgramFiles
from trickwise.robots.loading.reference import Parameter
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


class InputFile(NamedTuple):
    path: str
    digest: str


@dataclass(frozen=True)
class Part:
    """One class of a robot, with its parameters. A joined robot has two."""

    module: str
    class_name: str
    parameters: Mapping[str, Parameter]
    bundle: Bundle | None
    """The files of a user's robot. A built-in robot has none, and is trusted to keep no state."""
    inputs: Mapping[str, InputFile] = field(default_factory=dict)
    """The files that parameters name, by parameter."""
    watched: Mapping[str, str] = field(default_factory=dict)
    """The size and time of any other path that a parameter names."""
    revision: int = 1
    """The revision of the built-in robot that the class is, or inherits from."""
    live: object = field(default=None, compare=False)
    """The class or function in the caller's memory, until it has been compared with its file."""
    program: ProgramFiles | None = None
    """The command and the files, if the class is a `program`."""
    has_python: bool = False
    """Whether the parameter `python` names an interpreter, and so is not for the class."""
    python: str | None = None
    """That interpreter, if it is not our own."""
    tables: TableFiles | None = None
    """The bidding tables in the folder that the parameter `tables` names."""
    methods: frozenset[str] = frozenset()
    """Which of the game's methods, such as `bid` and `play`, the class has of its own."""

    @property
    def source(self) -> object:
        """Equal for two parts with the same code and parameters, however they were entered."""
        return self.module, self.class_name, self.parameters, self.bundle and self.bundle.key

    @property
    def starts_program(self) -> bool:
        return "command" in self.parameters

    @property
    def arguments(self) -> dict[str, object]:
        """What the class is given: the parameters, with files as they are found here."""
        given: dict[str, object] = {**self.parameters}
        given |= {name: file.path for name, file in self.inputs.items()}
        if self.has_python:
            del given["python"]
        if self.tables:
            given["tables"] = self.tables
        return given | {"files": self.program} if self.program else given

    @cached_property
    def key(self) -> str:
        source = self.bundle and self.bundle.place, self.program, self.python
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
    load_error: str | None = None
    """Why the robot cannot be imported, if it cannot."""
    supplied: Mapping[str, Supplier] = field(default_factory=dict)
    """The methods that its parts lack."""

    def part_for(self, method: str) -> Part:
        if method in self.supplied:
            return self.supplied[method].part
        return self.parts[-1 if method == "play" else 0]

    @property
    def identity(self) -> tuple[str, ...]:
        """Equal for two entrants of one run only if they are the same entry."""
        return self.name, *(part.key for part in self.parts), *self.supplied

    @property
    def bundles(self) -> list[Bundle]:
        """The files of its parts that are a user's. A built-in robot has none."""
        return [part.bundle for part in self.parts if part.bundle]

    @property
    def is_built_in(self) -> bool:
        """Whether only Trickwise's own code plays for it."""
        return not any(part.bundle or part.starts_program for part in self.parts)

    @property
    def has_program(self) -> bool:
        return any(part.program for part in self.parts)

    @property
    def python(self) -> str | None:
        """The interpreter that it needs, if that is not our own."""
        return next((part.python for part in self.parts if part.python), None)

    @property
    def working_folder(self) -> str | None:
        """The folder that it needs to run in, and so in a process of its own, if any."""
        return next(filter(None, (bundle.working_folder for bundle in self.bundles)), None)

    @property
    def data_files(self) -> list[InputFile]:
        """The robot's data files, whose content is not in a bundle's snapshot of the code."""
        files = [file for part in self.parts for file in part.inputs.values()]
        for bundle in self.bundles:
            names = sorted(bundle.digests.keys() - bundle.code.keys())
            files += [InputFile(f"{bundle.root}/{name}", bundle.digests[name]) for name in names]
        for program in filter(None, (part.program for part in self.parts)):
            files += [InputFile(program.path_of(n), each) for n, each in program.digests.items()]
        return files
