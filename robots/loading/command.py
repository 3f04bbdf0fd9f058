"""The command of a robot that is a program, and the snapshot of the files that it names."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from trickwise.core.errors import UsageError, brief
from trickwise.robots.loading.interpreters import NotInstalled
from trickwise.robots.loading.named_files import (
    LITTER,
    WEIGHTS,
    files_under,
    files_within,
    module_files,
)
from trickwise.robots.loading.reference import Parameter
from trickwise.robots.loading.snapshot import CODE, Snapshot


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    entries: Mapping[int, str]
    """By their places among the words, the files of its snapshot that it names."""
    listed: frozenset[str]
    """The files that the parameter `files` matches."""

    @property
    def installed(self) -> str | None:
        """The executable, if it belongs to the machine and not to the robot, as `node` does."""
        return None if 0 in self.entries else self.words[0]

    def line(self, path_of: Callable[[str], str]) -> list[str]:
        """The words, with each full path of one of its files replaced by `path_of` that file."""
        words = list(self.words)
        for at, name in self.entries.items():
            option, path = _split(words[at])
            words[at] = option + path_of(name) if path.startswith("/") else words[at]
        return words


class ProgramFiles(NamedTuple):
    """What the class of a program is given."""

    command: Command
    snapshot: Snapshot

    @property
    def line(self) -> list[str]:
        return self.command.line(self.snapshot.path_of)

    @property
    def executable(self) -> str:
        return self.command.installed or self.snapshot.path_of(self.command.entries[0])

    def check_runnable(self) -> None:
        word = self.executable
        if found := shutil.which(word):
            with suppress(OSError), Path(found).open("rb") as file:
                if re.match(rb"#!.*\r\n", file.read(256)):
                    raise UsageError(f"{word} has Windows line endings, so it cannot be run")
            return
        if "/" not in word and os.access(self.snapshot.path_of(word), os.X_OK):
            raise UsageError(f"write ./{word} to run the program in {self.snapshot.root}")
        if word.endswith((".c", ".cc", ".cpp", ".go", ".rs")):
            raise UsageError(f"{word} is source code: compile it, and name the executable")
        if "/" in word and os.path.isfile(word):  # noqa: PTH113
            raise UsageError(f"{word} is not executable: use chmod +x, or name its interpreter")
        raise (UsageError if "/" in word else NotInstalled)(
            f"there is no program {brief(word, 200)} to run"
        )


def folder_of(parameters: Mapping[str, Parameter], base: Path) -> Path:
    given = base / Path(str(parameters.get("folder", "."))).expanduser()
    if not (folder := Path(os.path.normpath(given.absolute()))).is_dir():
        raise UsageError(f"the program's folder {folder} does not exist")
    return folder


def program_files(
    parameters: Mapping[str, Parameter], folder: Path, locate: Callable[[Path], Path] = Path
) -> ProgramFiles:
    """A program that runs in `folder`. `locate` gives the path from which to take a file."""
    words = _words(str(parameters["command"]), "command")
    snapshot = Snapshot(str(locate(folder)), str(locate(folder)))
    entries: dict[int, str] = {}
    for at, word in enumerate(words):
        name = Path(_split(word)[1])
        path = locate(Path(os.path.normpath(folder / name)))
        is_code = name.suffix.lower() in CODE
        if not at:
            is_own = "/" in word and not _is_installed(word, folder)
        else:  # A full path to other data may well be for output.
            is_own = is_code or name.suffix in WEIGHTS
            is_own |= not name.is_absolute() and name.suffix not in LITTER
        if is_own and os.path.isfile(path):  # noqa: PTH113
            entries[at] = snapshot.name_of(path)
        elif at == 1 and is_code and not word.startswith("-") and not os.path.exists(path):  # noqa: PTH110
            raise UsageError(f"the command names {name}, which is not in {folder}")
        elif not at and "/" in word:
            words[0] = os.path.normpath(folder / word)
        elif words[at - 1] == "-m" and re.fullmatch(r"\w[\w.]{0,200}", word):
            for module in module_files(locate(folder), word.partition(".")[0]):
                entries[at] = snapshot.name_of(module)
    listed = list(_matches(str(parameters.get("files", "")), locate(folder)))
    named = [Path(snapshot.path_of(name)) for name in entries.values()]
    snapshot = snapshot.with_files([*named, *listed])
    # A folder that is not the user's own working folder is the program's, and goes with it.
    homes = {path.parent for path in named[:1]} | {locate(folder)}
    own = [each for each in homes if not locate(Path.cwd()).is_relative_to(each)]
    snapshot = snapshot.with_files(own, spare=True)
    command = Command(tuple(words), entries, frozenset(map(snapshot.name_of, listed)))
    return ProgramFiles(command, snapshot)


def _words(text: str, what: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise UsageError(f"cannot read the {what} {brief(text)}: {error}") from None
    if what == "command" and not (words and words[0]):
        raise UsageError("the command is empty")
    return [str(Path.home()) + word[1:] if word.startswith("~/") else word for word in words]


def _split(word: str) -> tuple[str, str]:
    """An option such as `--weights=` and its value, or nothing and the whole word."""
    option = re.match(r"(-[\w-]+=)?", word)
    assert option
    return option[0], word[option.end() :]


def _is_installed(executable: str, folder: Path) -> bool:
    """Whether an executable is part of an installation, from which it cannot be copied alone."""
    path = Path(os.path.normpath(folder / executable))
    prefix = path.parent.parent
    if path.parent in map(Path, ("/bin", "/sbin", "/usr/bin")):
        return True
    if path.name.startswith("python"):
        return path.parent.name == "bin"
    is_elsewhere = Path(executable).is_absolute() and not prefix.is_relative_to(folder)
    return is_elsewhere and path.parent.name == "bin" and (prefix / "lib").is_dir()


def _matches(patterns: str, folder: Path) -> Iterator[Path]:
    for pattern in _words(patterns, "files"):
        if not (found := files_within(folder, pattern)):
            raise UsageError(f"its `files` name {brief(pattern)}, which is not within {folder}")
        yield from (path for each in found for path in files_under(each))
