"""Finds the neighbours of a file whose names occur in its bytes, whatever its language."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

PYTHON = (".py", ".pyx", ".pxd")
WEIGHTS: tuple[str, ...] = (".bin", ".ckpt", ".gguf", ".h5", ".joblib", ".keras", ".npy", ".npz")
WEIGHTS += (".onnx", ".pkl", ".pt", ".pth", ".safetensors")
LITTER = (".log", ".pyc", ".tmp", ".lock", ".pid")
INSTALLED = ("site-packages", "dist-packages")
"""The folders of other packages, which each machine installs for itself."""
# Python code names these to write them as often as to read them, and its reads can be seen.
_TEXTS = (".csv", ".html", ".json", ".jsonl", ".md", ".out", ".pbn", ".png", ".svg", ".txt")
# An executable holds the names of its sources, and does not read them.
_SOURCES = (".c", ".cc", ".cpp", ".go", ".h", ".hpp", ".rs")
MAX_DEPTH = 8
_WORD = re.compile(rb"[\w-]+")
_PATTERN = re.compile(rb"""(?:[*}]|%[sd]|["'`])([\w-]{0,50}\.\w{1,12})["'`]""")
_FULL_PATH = re.compile(rb"""(?<=["'\0 =])~?(?:/[\w.@+-]{1,100}){2,30}""")
_IMPORT = re.compile(
    rb"(?m)(?:^|[;:])[ \t]*(?:from +(\w+)[\w.]* +c?import\b|c?import +([\w., ]+))"
    rb"""|(?:import_module|__import__)\(\s*["'](\w+)"""
)


class Text:
    """A file's bytes, to be searched for names. `suffix` is that of the file."""

    def __init__(self, content: bytes, suffix: str) -> None:
        if suffix in (".cjs", ".js", ".mjs", ".ts"):  # Node.js looks for these by itself.
            content += b' "package.json" "node_modules"'
        self._content, self._suffix = content, suffix
        self._is_binary = b"\0" in content[:8000]
        self._words = set() if self._is_binary else set(_WORD.findall(content))
        endings = () if self._is_binary else _PATTERN.findall(content)
        self._patterns = {f"*{os.fsdecode(each)}" for each in endings if each[:1] in b"._-"}

    def files_near(self, folder: Path) -> Iterator[tuple[Path, bool]]:
        """What it names from a folder, each with whether the robot surely uses that."""
        for steps, start in enumerate((folder, *folder.parents)):
            # The root would lead into the whole machine, whose folders have common words as names.
            if b"../" * steps not in self._content or (steps and start == start.parent):
                return
            found = self._files_in(start, MAX_DEPTH)
            yield from (each for each in found if not folder.is_relative_to(each[0]))

    def _files_in(self, folder: Path, depth: int) -> Iterator[tuple[Path, bool]]:
        for entry in _entries(folder):
            name, path = os.fsencode(entry.name), Path(entry.path)
            if entry.is_dir():
                if depth and self._names_folder(name) and not is_store(path):
                    yield path, False
                    yield from self._files_in(path, depth - 1)
            elif self._has(name, rb"(?![\w-]|\.\w)"):
                yield path, self._is_sure_of(path)
            elif not self._is_binary and self._has(os.fsencode(path.stem), rb"""["'`]"""):
                yield path, path.suffix == self._suffix and self._suffix not in PYTHON
            elif any(fnmatchcase(entry.name, pattern) for pattern in self._patterns):
                yield path, False

    def full_paths(self) -> Iterator[Path]:
        for found in set(_FULL_PATH.findall(self._content)):
            path = Path(os.path.expanduser(os.fsdecode(found)))  # noqa: PTH111
            if os.path.isfile(path) and path.suffix not in LITTER and self._is_sure_of(path):  # noqa: PTH113
                yield path

    def _names_folder(self, name: bytes) -> bool:
        follower = rb"""["'`/\\]"""
        if self._suffix in PYTHON:  # There a path is in a string.
            return self._has(name, follower, rb"""["'/]""")
        return self._has(name, follower)

    def _is_sure_of(self, path: Path) -> bool:
        if self._is_binary:
            return path.suffix not in _SOURCES
        if self._suffix == ".py" and path.suffix in _TEXTS:
            return False
        return self._suffix not in PYTHON or self._has(os.fsencode(path.name), rb"""["']""")

    def _has(self, name: bytes, follower: bytes, leader: bytes = rb"(?<![\w.-])") -> bool:
        if self._is_binary:  # Some compilers run their strings together.
            ends = (b"",) if b"." in name else (b"\0", b"/")
            return any(name + end in self._content for end in ends)
        if not self._words.issuperset(_WORD.findall(name)):  # Far quicker, in a crowded folder.
            return False
        return bool(re.search(leader + re.escape(name) + follower, self._content))


def imported_by(source: bytes) -> set[str]:
    """The top-level modules that Python or Cython source imports."""
    lists = (b"".join(found).decode() for found in _IMPORT.findall(source))
    names = {words.split()[0] for each in lists for words in each.split(",") if words.strip()}
    return {name.partition(".")[0] for name in names} - {"", "trickwise"}


def module_name(file: str) -> str:
    """The module in a file, given the file's path from the folder that it is imported from."""
    return file.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")


def module_files(root: Path, name: str) -> list[Path]:
    """The file or package in `root` that `import name` would find."""
    files = [root / f"{name}{suffix}" for suffix in (*PYTHON, *EXTENSION_SUFFIXES)]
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


def files_under(path: Path, depth: int = 30) -> Iterator[Path]:
    """A file, or a folder's files without hidden ones, litter, environments and results."""
    if os.path.isfile(path):  # noqa: PTH113
        yield path
    elif depth and not is_store(path):
        for entry in _entries(path):
            is_loop = entry.is_symlink() and path.resolve().is_relative_to(Path(entry).resolve())
            yield from () if is_loop else files_under(Path(entry), depth - 1)


def is_store(folder: Path) -> bool:
    """Whether a folder is a virtual environment, a results folder or a ladder."""
    marks = ["pyvenv.cfg"], ["manifest.json", "shards"], ["ladder.sqlite"]
    return any(all(os.path.exists(folder / name) for name in each) for each in marks)  # noqa: PTH110


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError):
        if folder.name not in INSTALLED:
            found = (e for e in os.scandir(folder) if not e.name.startswith((".", "__pycache__")))
            kept = (e for e in found if not e.name.endswith(LITTER) and (e.is_file() or e.is_dir()))
            return sorted(kept, key=lambda entry: entry.name)
    return []
