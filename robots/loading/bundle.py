"""A snapshot of a robot's files, to fingerprint it and to send it to other machines."""

import ast
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from hashlib import file_digest, sha256
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from trickwise.core.errors import UsageError

MAX_BYTES = 1 << 30
MAX_FILES = 10_000
CODE_SUFFIXES = (".py", ".pyx", ".pxd")
# Files with these suffixes are a robot's output, so they are left out of its bundle.
OUTPUT_SUFFIXES = (".log", ".pyc", ".tmp", ".lock", ".pid")
# Other installed packages are dependencies, which each machine installs for itself.
INSTALLED = ("site-packages", "dist-packages")
WEIGHTS: tuple[str, ...] = (".bin", ".ckpt", ".gguf", ".h5", ".joblib", ".keras", ".npy", ".npz")
WEIGHTS += (".onnx", ".pkl", ".pt", ".pth", ".safetensors")
MAX_WATCHED = 100
IMPORTERS = {"import_module", "__import__"}
WRITERS = {"write_text", "write_bytes", "touch", "mkdir", "makedirs", "unlink", "FileHandler"}
# Code that imports only these has no way to read a file but `open`.
NO_FILES = {"trickwise", "__future__", "abc", "bisect", "collections", "copy", "cython", "enum"}
NO_FILES |= {"dataclasses", "functools", "heapq", "itertools", "math", "operator", "random", "re"}
NO_FILES |= {"statistics", "time", "typing", "libc.math", "libc.stdint", "libc.string"}
_MAY_READ = re.compile(rb"\b(open|eval|exec|extern|__import__)\b")
_IMPORTED = re.compile(rb"\bfrom +([\w.]+) +c?import\b|\bc?import +([\w., ]+)")


class Change(NamedTuple):
    """A value that differs in the caller's memory from what importing the file gives."""

    pickled: bytes
    digest: str
    is_steady: bool
    """False if no two imports agree on it either, as with a random generator or the time."""


@dataclass(frozen=True)
class Bundle:
    root: str
    """The folder from which the robot's modules are imported."""
    code: Mapping[str, bytes]
    """Source files as they were when the run began, by path within `root`."""
    digests: Mapping[str, str]
    """The digest of every file, code and data, by path within `root`."""
    changes: Mapping[str, Change] = field(default_factory=dict)
    """Values changed in the caller's memory, by `module:name` or `module:Class.name`."""
    entry: str = ""
    """A digest of the text that entered the robot, so that two entries do not share globals."""
    home: str | None = None
    """In a copy, the folder that stands for its author's working folder, relative to `root`."""

    @cached_property
    def working_folder(self) -> str | None:
        """Where it must run so that `open("book.txt")` finds its own copy, if it may read any."""
        if not (self.home and self._may_read_files()):
            return None
        return os.path.normpath(f"{self.root}/{self.home}")

    @property
    def imports(self) -> set[str]:
        """The modules that its import statements name."""
        source = b"\n".join(self.code.values())
        lists = (b"".join(found).decode() for found in _IMPORTED.findall(source))
        return {words.split()[0] for each in lists for words in each.split(",") if words.strip()}

    def _may_read_files(self) -> bool:
        """False only if that is certain, since a wrong guess would read another version's file."""
        source = b"\n".join(self.code.values())
        harmless = NO_FILES | {"", *(module_name(name).partition(".")[0] for name in self.code)}
        return (
            len(self.digests) > len(self.code)
            or bool(_MAY_READ.search(source))
            or not all({module, module.partition(".")[0]} & harmless for module in self.imports)
        )

    def working_in(self, folder: Path) -> "Bundle":
        """This bundle, with the files that its code names from another working folder."""
        empty = replace(self, code={}, digests={}, home=os.path.relpath(folder, self.root))
        return empty.with_files(Path(self.root, name) for name in self.digests)

    @cached_property
    def key(self) -> str:
        changes = [(name, change.digest) for name, change in self.changes.items()]
        return sha256(repr(sorted([*self.digests.items(), *changes])).encode()).hexdigest()[:16]

    @property
    def place(self) -> str:
        """A text that tells this bundle from the same files in another entry or another folder."""
        return f"{self.key}{self.entry} {self.root}"

    @cached_property
    def computes_imports(self) -> bool:
        """Whether the code may import neighbouring modules by names or paths that it works out."""
        words = re.compile(rb"import_module|__import__|sys\.path|addsitedir")
        return any(map(words.search, self.code.values()))

    def likely_weights(self) -> Iterator[Path]:
        """Files that fit a text such as f"{name}.onnx", which a library may read unseen."""
        for name, source in self.code.items():
            for text in re.findall(rb"""\bf["']([\w{}./-]+)["']""", source):
                pattern = re.sub(r"(\{[\w.]*\})+", "*", text.decode()).removeprefix("*/")
                if pattern.endswith(WEIGHTS) and not pattern.startswith("/"):
                    yield from islice(Path(self.root, name).parent.glob(pattern), MAX_WATCHED)

    def with_files(self, paths: Iterable[Path]) -> "Bundle":
        """This bundle, with more files and whatever their code refers to."""
        root, here = Path(self.root), Path(self.root, self.home) if self.home else Path()
        code, digests = dict(self.code), dict(self.digests)
        pending, size = list(paths), 0
        while pending:
            for path in files_under(pending.pop()):
                name = path.relative_to(root).as_posix()
                if name in digests:
                    continue
                size += path.stat().st_size
                check_size(size, len(digests), path)
                if path.suffix in CODE_SUFFIXES:
                    code[name] = path.read_bytes()
                    digests[name] = sha256(code[name]).hexdigest()
                    if path.suffix == ".py":
                        pending += referred_to(code[name], path, root, here)
                    else:
                        pending += _cimported(code[name], path, root)
                else:
                    digests[name] = digest_of(path)
        return replace(self, code=code, digests=digests)


def check_size(size: int, files_before: int, path: Path) -> None:
    if size > MAX_BYTES or files_before >= MAX_FILES:
        raise UsageError(
            f"a robot's files may come to 1 GiB and {MAX_FILES:,} files, "
            f"and {path} goes beyond that"
        )


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def installed_here(module: str) -> str:
    """The file or folder from which this Python would import a top-level module, if any."""
    with suppress(ImportError, ValueError):
        if spec := PathFinder.find_spec(module) or find_spec(module):
            return next(iter(spec.submodule_search_locations or []), spec.origin or "")
    return ""


def module_name(file: str) -> str:
    """The module in a file, given the file's path within a bundle."""
    return file.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")


def member(owner: Any, dotted_name: str) -> Any:
    """The attribute of a module or class that a name such as `Outer.Inner` leads to, or None."""
    return reduce(lambda at, word: getattr(at, word, None), dotted_name.split("."), owner)


def module_files(root: Path, name: str) -> list[Path]:
    """The file or package in `root` that `import name` would find."""
    files = [root / f"{name}{suffix}" for suffix in (".py", *EXTENSION_SUFFIXES, ".pyx", ".pxd")]
    found = [path for path in files if path.is_file()]
    folder = root / name
    if (folder / "__init__.py").is_file() or (not found and any(folder.glob("*.py"))):
        return [folder]
    return found


def files_within(folder: Path, pattern: str) -> list[Path]:
    """What a pattern of `files` matches, which is nothing if it leads out of the folder."""
    words = Path(pattern).parts
    if not pattern or Path(pattern).is_absolute() or ".." in words:
        return []
    with suppress(ValueError, OSError):
        return sorted(folder.glob(pattern)) if words else [folder]
    return []


def files_under(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, folders, files in os.walk(path):
        if "pyvenv.cfg" in files or ("manifest.json" in files and "shards" in folders):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__pycache__")))
        for name in sorted(files):
            file = Path(folder, name)
            if not name.startswith(".") and file.suffix not in OUTPUT_SUFFIXES and file.is_file():
                yield file


def _cimported(source: bytes, file: Path, root: Path) -> Iterator[Path]:
    """As `referred_to`, for Cython, which `ast` cannot read."""
    text = source.decode(errors="replace")
    if (declarations := file.with_suffix(".pxd")).is_file():
        yield declarations
    for module in re.findall(r"^\s*(?:from|c?import) +(\w+)", text, re.MULTILINE):
        if root.name not in INSTALLED:
            yield from _neighbour(root, module)
    for name in re.findall(r"""["']([\w-][\w./-]{0,200}\.\w+)["']""", text):
        path = Path(os.path.normpath(file.parent / name))
        if path.is_relative_to(root) and path.suffix not in OUTPUT_SUFFIXES and path.is_file():
            yield path


def referred_to(source: bytes, file: Path, root: Path, here: Path) -> Iterator[Path]:
    """Neighbours that the code imports, and files that it names from its folder or `here`."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return  # Importing it will report that.
    has_neighbours = root.name not in INSTALLED
    written = _written_names(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import) and has_neighbours:
            for alias in node.names:
                yield from _neighbour(root, alias.name)
        elif isinstance(node, ast.ImportFrom) and has_neighbours and not node.level:
            yield from _neighbour(root, node.module or "")
        elif isinstance(node, ast.Call) and has_neighbours and _name_called(node) in IMPORTERS:
            for module in filter(str.isidentifier, map(_path_text, node.args[:1])):
                yield from _neighbour(root, module)
        elif isinstance(node, ast.Constant | ast.BinOp) and (name := _path_text(node)):
            is_output = Path(name).name in written or Path(name).suffix in OUTPUT_SUFFIXES
            if is_output or Path(name).is_absolute():
                continue
            for folder in (file.parent, here):
                with suppress(OSError, ValueError):
                    path = Path(os.path.normpath(folder.absolute() / name))
                    if path.is_relative_to(root) and path.is_file():
                        yield path


def _neighbour(root: Path, module: str) -> list[Path]:
    top = module.partition(".")[0]
    return [] if top in ("", "trickwise") else module_files(root, top)


def _path_text(node: ast.expr) -> str:
    """The strings at the end of `HERE / "data" / "weights.npy"`, joined."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        left, right = _path_text(node.left), _path_text(node.right)
        return f"{left}/{right}" if left and right else right
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) < 256:
        return node.value
    return ""


def _written_names(tree: ast.AST) -> set[str]:
    """File names that appear in a call that writes, directly or by way of a variable."""
    assigned = {
        target.id: node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    names: set[str] = set()
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and _writes(call):
            parts = [part for place in (call.func, *call.args[:1]) for part in ast.walk(place)]
            values = [assigned.get(part.id) for part in parts if isinstance(part, ast.Name)]
            parts += [part for value in values if value for part in ast.walk(value)]
            names |= {Path(_path_text(p)).name for p in parts if isinstance(p, ast.Constant)}
    return names


def _name_called(call: ast.Call) -> str | None:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", None)


def _writes(call: ast.Call) -> bool:
    name = _name_called(call)
    modes = [_path_text(value) for value in (*call.args, *(word.value for word in call.keywords))]
    return name in WRITERS or (
        name == "open" and any(mode.strip("bt+") in ("w", "a", "x") for mode in modes)
    )
