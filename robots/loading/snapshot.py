"""A robot's files as they were when it was entered, and the one way in which they are copied."""

import os
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from hashlib import file_digest, sha256
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from trickwise.core.errors import UsageError
from trickwise.core.files import cache_folder
from trickwise.robots.loading.named_files import (
    INSTALLED,
    PYTHON,
    WEIGHTS,
    Text,
    files_under,
    imported_by,
    module_files,
    module_name,
)
from trickwise.robots.runtime.faults import PACKAGE, ChangedFile

MAX_BYTES, MAX_FILES = 1 << 30, 10_000
SPARE_BYTES, SPARE_FILES = 100 << 20, 2000
"""A folder that a robot only mentions is left behind if it is larger than this."""
SEARCHED_CODE, SEARCHED_DATA = 4 << 20, 64 << 10
"""The largest files that are searched for the names of others. Any executable is."""
CODE: tuple[str, ...] = (*PYTHON, ".cjs", ".class", ".dart", ".dll", ".jar", ".java", ".jl", ".js")
CODE += (".lua", ".mjs", ".node", ".php", ".pl", ".r", ".rb", ".sh", ".so", ".ts", ".wasm")
HEADERS, PROSE = (".c", ".h", ".hpp", ".pxi"), (".html", ".md", ".rst")
SYSTEM_FOLDERS: tuple[str, ...] = (
    "/bin",
    "/dev",
    "/etc",
    "/lib",
    "/lib64",
    "/proc",
    "/sys",
    "/System",
)
SYSTEM_FOLDERS += ("/usr/bin", "/usr/include", "/usr/lib", "/usr/local/lib", "/usr/share")


class Origin(NamedTuple):
    """A checkout's folder, and the work tree that it stands for."""

    copy: str
    original: str

    def original_of(self, path: str | Path) -> Path:
        return Path(os.path.normpath(Path(self.original, os.path.relpath(path, self.copy))))


@dataclass(frozen=True)
class Snapshot:
    root: str
    """The folder from which its modules are imported, or in which its program runs."""
    home: str
    """Its working folder."""
    digests: Mapping[str, str] = field(default_factory=dict)
    """The digest of each file, by its path from `root`."""
    spare: frozenset[str] = frozenset()
    """The files that it may not use. They travel, but a change in them is no change in it."""
    executables: frozenset[str] = frozenset()
    code: Mapping[str, bytes] = field(default_factory=dict)
    """Its Python and Cython source, so that an edit does not disturb a run."""
    elsewhere: Mapping[str, str] = field(default_factory=dict)
    """The digests of files that it names by a full path, which no copy can stand in for."""
    libraries: tuple[str, ...] = ()
    """Further folders from which its modules are imported, by their paths from `root`."""
    needs_home: bool = False
    """Whether it names a file from a working folder that is not `root`."""
    origin: Origin | None = None
    entry: str = ""
    """A digest of the text that entered the robot, so that two entries do not share globals."""

    @cached_property
    def used(self) -> dict[str, str]:
        return {name: each for name, each in sorted(self.digests.items()) if name not in self.spare}

    @cached_property
    def key(self) -> str:
        return sha256(repr([self.used, self.elsewhere]).encode()).hexdigest()[:16]

    @cached_property
    def place(self) -> str:
        """A text that tells it from the same files in another entry or another folder."""
        home = sha256(os.fsencode(self.home)).hexdigest()[:8]
        return f"{self.key}{self.entry}{home} {self.root}"

    @property
    def import_folders(self) -> list[str]:
        return [self.root, *map(self.path_of, self.libraries)]

    def path_of(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.root, name))  # noqa: PTH118

    def name_of(self, path: str | Path) -> str:
        return os.path.relpath(path, self.root)

    def module_in(self, name: str) -> str:
        """The module that one of its files holds."""
        path = Path(self.path_of(name))
        folders = [each for each in self.import_folders if path.is_relative_to(each)]
        return module_name(str(path.relative_to(max(folders, key=len)))) if folders else ""

    def with_files(self, paths: Iterable[Path], *, spare: bool = False) -> "Snapshot":
        """This snapshot with more files or folders, and whatever those name."""
        taking = _Taking(self)
        taking.take([(path, not spare) for path in paths])
        return taking.result()

    def without(self, names: Iterable[str]) -> "Snapshot":
        kept = self.digests.keys() - {*names}
        digests = {name: each for name, each in self.digests.items() if name in kept}
        code = {name: each for name, each in self.code.items() if name in kept}
        return replace(self, digests=digests, code=code)

    def outputs(self) -> set[str]:
        """Its data files that have changed since, as one that it writes does."""
        return {name for name in self._changed() if not self._is_fixed(name)}

    def check_unchanged(self, *, kept: Iterable[str] = ()) -> None:
        """Refuse to start another version than the one entered. `kept` is not read from disk."""
        for name in filter(self._is_fixed, self._changed() - {*kept}):
            raise ChangedFile(f"{self.path_of(name)} has changed since the run began")

    def _changed(self) -> set[str]:
        here = {name: each for name, each in self.elsewhere.items() if os.path.lexists(name)}
        known = self.used | here
        return {name for name in known if current_digest(self.path_of(name)) != known[name]}

    def _is_fixed(self, name: str) -> bool:
        return name in self.executables or is_fixed(name)

    def content(self, name: str) -> bytes:
        if name in self.code:
            return self.code[name]
        content = b""
        with suppress(OSError):
            content = Path(self.path_of(name)).read_bytes()
        if name not in self.spare and sha256(content).hexdigest() != self.digests[name]:
            raise ChangedFile(f"{self.path_of(name)} has changed since the run began")
        return content

    def copy(self, base: str, target: Path, fetch: Callable[[str], bytes] | None = None) -> None:
        """Write its files under `target`, as they lie under `base`. `fetch` takes a digest."""
        for name, digest in self.digests.items():
            path = target / os.path.relpath(self.path_of(name), base)
            if not path.exists():
                make_folder(path.parent)
                draft = target / ".draft"
                content = fetch(digest) if fetch and name not in self.code else self.content(name)
                draft.write_bytes(content)
                draft.chmod(0o755 if name in self.executables else 0o644)
                draft.replace(path)
        for folder in (self.root, self.home):
            if Path(folder).is_relative_to(base):
                make_folder(target / os.path.relpath(folder, base))

    def under(self, tree: str) -> "Snapshot":
        """This snapshot as it is in a folder that mirrors the whole file system."""
        root, home = (os.path.normpath(tree + each) for each in (self.root, self.home))
        return replace(self, root=root, home=home)


class _Taking:
    """Adds files to a snapshot, and follows the names in them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._was, self._size, self._needs_home = snapshot, 0, snapshot.needs_home
        self._digests, self._code = dict(snapshot.digests), dict(snapshot.code)
        self._spare, self._executables = set(snapshot.spare), set(snapshot.executables)
        self._elsewhere, self._mentioned = dict(snapshot.elsewhere), set[Path]()

    def take(self, pending: list[tuple[Path, bool]]) -> None:
        """Each path comes with whether the robot surely uses it. Those have the first claim."""
        spare = [path for path, is_used in pending if not is_used]
        used = [path for path, is_used in pending if is_used]
        while used:
            for file in files_under(used.pop()):
                for named, is_sure in self._add(file, is_used=True):
                    (used if is_sure else spare).append(named)
        while spare:
            # Following all the names in whatever is merely mentioned would reach a whole project.
            is_module = (path := spare.pop()).suffix.lower() in CODE
            for file in self._spare_files(path):
                found = self._add(file, is_used=False, is_searched=is_module)
                spare += [each for each, is_sure in found if is_sure]

    def result(self) -> Snapshot:
        return replace(
            self._was,
            digests=self._digests,
            spare=frozenset(self._spare),
            executables=frozenset(self._executables),
            code=self._code,
            elsewhere=self._elsewhere,
            needs_home=self._needs_home,
        )

    def _spare_files(self, path: Path) -> list[Path]:
        """What a path holds, or nothing if there is no room for all of that."""
        if path in self._mentioned:
            return []
        self._mentioned.add(path)
        files = list(islice(files_under(path), SPARE_FILES + 1))
        new = [file for file in files if self._was.name_of(file) not in self._digests]
        size = sum(file.stat().st_size for file in new)
        fits = self._size + size <= MAX_BYTES and len(self._spare) + len(new) <= SPARE_FILES
        is_small = path.is_file() or (size <= SPARE_BYTES and len(files) <= SPARE_FILES)
        return [file for file in new if os.access(file, os.R_OK)] if fits and is_small else []

    def _add(
        self, path: Path, *, is_used: bool, is_searched: bool = True
    ) -> Iterator[tuple[Path, bool]]:
        """Take one file, and yield what it names."""
        name = self._was.name_of(path)
        if name in self._digests and not (is_used and name in self._spare):
            return
        self._size += (size := path.stat().st_size)
        if is_used and (self._size > MAX_BYTES or len(self._digests) >= MAX_FILES):
            raise UsageError(
                f"a robot's files may come to 1 GiB and {MAX_FILES:,} files, "
                f"and {path} goes beyond that"
            )
        (self._spare.discard if is_used else self._spare.add)(name)
        if os.access(path, os.X_OK):
            self._executables.add(name)
        is_wanted = is_searched and path.suffix not in (*WEIGHTS, *PROSE)
        is_code = path.suffix.lower() in (*CODE, *HEADERS) or name in self._executables
        is_small = size <= (SEARCHED_CODE if is_code else SEARCHED_DATA)
        is_small |= is_used and name in self._executables
        if not (is_wanted and is_small) or "node_modules" in path.parts:
            self._digests[name] = digest_of(path)
            return
        content = path.read_bytes()
        self._digests[name] = sha256(content).hexdigest()
        if is_used and path.suffix in PYTHON:
            self._code[name] = content
        named = self.named_in(content, path, is_used and is_code)
        yield from ((each, is_sure and is_code) for each, is_sure in named)

    def named_in(self, content: bytes, path: Path, is_used: bool) -> Iterator[tuple[Path, bool]]:
        was, text = self._was, Text(content, path.suffix)
        if path.suffix in PYTHON:
            folders = {path.parent, *map(Path, was.import_folders)}
            for folder in (each for each in folders if each.name not in INSTALLED):
                for module in imported_by(content):
                    yield from ((file, True) for file in module_files(folder, module))
            yield from ((each, True) for each in [path.with_suffix(".pxd")] if each.is_file())
        beside = {*text.files_near(path.parent)}
        from_home = set() if path.parent == Path(was.home) else {*text.files_near(Path(was.home))}
        self._needs_home |= was.home != was.root and bool(from_home - beside)
        yield from sorted(beside | from_home)
        for file in text.full_paths() if is_used else ():
            with suppress(OSError):
                if not is_installed(str(file), was) and file.stat().st_size <= MAX_BYTES:
                    self._elsewhere[str(file)] = digest_of(file)


def is_fixed(name: str) -> bool:
    """Whether a file is code or weights, which a robot is taken not to write as it plays."""
    return name.lower().endswith(CODE + WEIGHTS)


def make_folder(folder: Path) -> None:
    """Make a folder that a sandbox's user can enter, whatever the umask."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)


def stamp_of(path: str | Path) -> str | None:
    """A file's size and time, or None if there is no such file."""
    with suppress(OSError, ValueError):
        if os.path.isfile(path):  # noqa: PTH113
            facts = os.stat(path)  # noqa: PTH116
            return f"{facts.st_size} {facts.st_mtime_ns}"
    return None


def digest_of(path: str | Path) -> str:
    facts = os.stat(path)  # noqa: PTH116
    # A small file can be rewritten within one tick of the clock, and is quick to read again.
    read = _digest_of if facts.st_size > 1 << 16 else _digest_of.__wrapped__
    return read(str(path), facts.st_ino, facts.st_size, facts.st_ctime_ns)


@lru_cache(MAX_FILES)
def _digest_of(path: str, *_version: int) -> str:
    with open(path, "rb") as file:  # noqa: PTH123
        return file_digest(file, "sha256").hexdigest()


def current_digest(path: str | Path) -> str | None:
    with suppress(OSError, ValueError):
        return digest_of(path) if stamp_of(path) else None
    return None


def is_installed(path: str, snapshot: Snapshot) -> bool:
    """Whether a file belongs to the machine, to Python or to a library, and not to the robot."""
    folders = tuple(each for each in library_folders() if not snapshot.root.startswith(each))
    return path.startswith(folders) or any(f"/{name}/" in path for name in INSTALLED)


@cache
def library_folders() -> tuple[str, ...]:
    folders = *SYSTEM_FOLDERS, sysconfig.get_path("stdlib"), cache_folder(), PACKAGE
    return tuple(f"{str(folder).rstrip('/')}/" for folder in folders)


def named_by(content: bytes, snapshot: Snapshot) -> Snapshot:
    """The snapshot with what some bytes name, as if they were a file in its root."""
    taking = _Taking(snapshot)
    named = taking.named_in(b"\0" + content, Path(snapshot.root, "robot"), True)
    taking.take([(path, False) for path, _ in named])
    return taking.result()
