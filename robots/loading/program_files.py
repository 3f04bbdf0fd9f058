"""The files of a robot that is a program: those that its command names, and what they name."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from trickwise.core.errors import UsageError, brief
from trickwise.robots.loading.bundle import (
    OUTPUT_SUFFIXES,
    WEIGHTS,
    Bundle,
    check_size,
    digest_of,
    files_under,
    files_within,
    module_files,
)
from trickwise.robots.loading.reference import Parameter
from trickwise.robots.runtime.faults import ChangedFile

SCRIPTS = (".cjs", ".dart", ".jl", ".js", ".lua", ".mjs", ".php", ".pl", ".r", ".rb", ".sh", ".ts")
CODE = (*SCRIPTS, ".py", ".class", ".dll", ".jar", ".java", ".node", ".so", ".wasm")
MAX_SCRIPT = 1 << 22
"""The bytes of a script that are searched for the names of other files."""
_QUOTED = re.compile(r"""["'`]([\w.][\w./-]{0,200})["'`]""")
_SHELL_WORD = re.compile(r"[\w.][\w./-]{0,200}")
_WRITTEN = re.compile(
    rf"(?i)(?:write|append)\w{{0,20}}\( *{_QUOTED.pattern}|{_QUOTED.pattern}, *[\"'][wa]b?[\"']"
)
_SHELL_WRITTEN = re.compile(rf"(>|\btee |\btouch ) *[\"']?({_SHELL_WORD.pattern})")


@dataclass(frozen=True)
class ProgramFiles:
    words: tuple[str, ...]
    folder: str
    """Where the program runs."""
    digests: Mapping[str, str]
    """Each file's digest, by a path that is absolute or is relative to `folder`."""
    entries: tuple[str, ...]
    """The files that the command itself names."""
    listed: tuple[str, ...]
    """Those that the parameter `files` matches."""
    entry: str
    """A digest of the text that entered the robot, so that two entries do not share a process."""
    copy: str = ""
    """The folder under which the whole tree has been copied, as on a cluster's node."""

    def path_of(self, name: str) -> str:
        return self.copy + os.path.normpath(Path(self.folder, name))

    @property
    def working_folder(self) -> str:
        return self.path_of(".")

    @property
    def command(self) -> list[str]:
        """The words, with those that are absolute paths of its files leading to the copies."""

        def moved(word: str) -> str:
            option, name = _split(word)
            is_moved = name.startswith("/") and os.path.normpath(name) in self.digests
            return option + self.path_of(name) if is_moved else word

        return [moved(word) for word in self.words]

    @property
    def installed(self) -> str | None:
        """The executable, if it belongs to the machine and not to the robot, as `node` does."""
        is_own = "/" in self.words[0] and os.path.normpath(self.words[0]) in self.digests
        return None if is_own else self.words[0]

    def check_runnable(self) -> None:
        word = self.installed or self.path_of(self.words[0])
        if found := shutil.which(word):
            with suppress(OSError), Path(found).open("rb") as file:
                if re.match(rb"#!.*\r\n", file.read(256)):
                    raise UsageError(f"{word} has Windows line endings, so it cannot be run")
            return
        if "/" not in word and os.access(self.path_of(word), os.X_OK):
            raise UsageError(f"write ./{word} to run the program in {self.working_folder}")
        if word.endswith((".c", ".cc", ".cpp", ".go", ".rs")):
            raise UsageError(f"{word} is source code: compile it, and name the executable")
        if "/" in word and os.path.isfile(word):  # noqa: PTH113
            raise UsageError(f"{word} is not executable: use chmod +x, or name its interpreter")
        raise UsageError(f"there is no program {brief(word, 200)} to run")

    def check_unchanged(self) -> None:
        """Refuse to start another version than the one entered. Its data may be its own output."""
        for name, digest in self.digests.items():
            path = Path(self.path_of(name))
            is_fixed = _is_code_or_weights(path) or name == os.path.normpath(self.words[0])
            if is_fixed and not (path.is_file() and digest_of(path) == digest):
                raise ChangedFile(f"{path} has changed since the run began")


def program_files(parameters: Mapping[str, Parameter], base: Path, entry: str) -> ProgramFiles:
    """Find a program's files from its parameters, whose paths are relative to `base`."""
    given = base / Path(str(parameters.get("folder", "."))).expanduser()
    if not (folder := Path(os.path.normpath(given.absolute()))).is_dir():
        raise UsageError(f"the program's folder {folder} does not exist")
    first, *rest = _words(str(parameters["command"]), "command")
    if rest and not rest[0].startswith("-"):
        script = Path(rest[0])
        if script.suffix.lower() in CODE and not os.path.exists(folder / script):  # noqa: PTH110
            raise UsageError(f"the command names {script}, which is not in {folder}")
    named = [*_arguments(rest, folder)]
    if "/" in first and os.path.isfile(folder / first) and not _is_installed(first, folder):  # noqa: PTH113
        named.insert(0, Path(first))
    elif "/" in first:
        first = os.path.normpath(folder / first)
    entries = tuple(map(os.path.normpath, named))
    listed = tuple(map(str, _matches(str(parameters.get("files", "")), folder)))
    named += map(Path, listed)
    digests: dict[str, str] = {}
    size = 0
    while named:
        if (name := os.path.normpath(named.pop())) not in digests:
            path = folder / name
            size += path.stat().st_size
            check_size(size, len(digests), path)
            digests[name] = digest_of(path)
            named += [Path(name).parent / other for other in _named_in(path, folder)]
    digests = dict(sorted(digests.items()))
    files = ProgramFiles((first, *rest), str(folder), digests, entries, listed, entry)
    files.check_runnable()
    return files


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


def _is_code_or_weights(path: Path) -> bool:
    return path.suffix.lower() in CODE + WEIGHTS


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


def _arguments(words: list[str], folder: Path) -> Iterator[Path]:
    """The files among a command's arguments. An absolute path to data may well be for output."""
    for before, word in zip(["", *words], words, strict=False):
        name = Path(_split(word)[1])
        may_be_output = name.is_absolute() or name.suffix in OUTPUT_SUFFIXES
        if before == "-m" and re.fullmatch(r"\w[\w.]{0,200}", word):
            for module in module_files(folder, word.partition(".")[0]):
                yield from (path.relative_to(folder) for path in files_under(module))
        elif (_is_code_or_weights(name) or not may_be_output) and os.path.isfile(folder / name):  # noqa: PTH113
            yield name


def _matches(patterns: str, folder: Path) -> Iterator[Path]:
    for pattern in _words(patterns, "files"):
        if not (found := files_within(folder, pattern)):
            raise UsageError(f"its `files` name {brief(pattern)}, which is not within {folder}")
        yield from (path.relative_to(folder) for each in found for path in files_under(each))


def _named_in(script: Path, folder: Path) -> Iterator[str]:
    """The neighbours that a script imports or names, relative to the script's own folder."""
    if "node_modules" in script.parts:  # Those come whole, by way of `files`.
        return
    if script.suffix == ".py":
        yield from Bundle(str(script.parent), {}, {}).with_files([script]).digests
        return
    with script.open("rb") as file:
        is_shell = script.suffix == ".sh" or bool(re.match(rb"#!.*sh\b", file.read(100)))
    if not (is_shell or script.suffix.lower() in SCRIPTS):
        return
    with script.open(errors="replace") as source:
        code = source.read(MAX_SCRIPT)
    texts = {*(_SHELL_WORD if is_shell else _QUOTED).findall(code)}
    written = {*chain.from_iterable((_SHELL_WRITTEN if is_shell else _WRITTEN).findall(code))}
    if script.suffix in (".js", ".ts"):
        texts.add("package.json")
    for text in sorted(texts):
        names = text, text + script.suffix, f"{text}/index{script.suffix}"
        for path in (*(script.parent / name for name in names), folder / text):
            is_data = text not in written and path.suffix not in ("", *OUTPUT_SUFFIXES)
            is_wanted = is_data or _is_code_or_weights(path) or path.suffix == ".json"
            if (is_wanted or (is_shell and shutil.which(path))) and path.is_file():
                yield os.path.relpath(path, script.parent)
