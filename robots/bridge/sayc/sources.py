"""A system's files: their order, the system's name, and the numbers that they name."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from trickwise.core.errors import NotationError, UsageError, brief, unknown
from trickwise.robots.bridge.sayc.notation import UNLIMITED, read_tables

FOLDER = Path(__file__).with_name("tables")
# In order of precedence: agreements about particular auctions come before general judgement.
TOPICS = (
    "openings",
    "slams",
    "notrump",
    "strong",
    "preempts",
    "responses",
    "rebids",
    "two-suiters",
    "defence",
    "judgement",
    "others",
)
RESERVED = ("level", "tables", "python")

_LET = re.compile(r"let\s+([a-z][a-z0-9_]*)\s*=\s*([0-9]{1,2})")
_SUM = re.compile(r"\{([^{}]*)\}")


def built_in_text() -> str:
    return _rows([(FOLDER / f"{topic}.bids").read_text("utf-8") for topic in TOPICS])


def checked_source(
    folder: str, files: Iterable[tuple[str, str]], given: Mapping[str, object]
) -> tuple[str | None, str]:
    """The system's name, and its `when` lines and rows with the named numbers filled in.

    Each of `files` is a name and a text. `given` overrides their numbers.
    """
    ranks = {f"{topic}.bids": at for at, topic in enumerate(TOPICS)}
    lines = {
        str(Path(folder, name)): [line.strip() for line in text.split("\n")]
        for name, text in sorted(files, key=lambda file: ranks.get(file[0], -1))
    }
    system, numbers = _take_declarations(lines)
    for name, value in given.items():
        if name not in numbers:
            raise UsageError(unknown("parameter", name, ["level", "tables", *numbers]))
        if type(value) is not int or not 0 <= value <= UNLIMITED:
            raise UsageError(f"{name} must be a whole number from 0 to 63, not {brief(value)}")
        numbers[name] = value
    texts = {
        file: "\n".join(
            _filled_in(line, numbers, f"{file}, line {at}") for at, line in enumerate(rows, 1)
        )
        for file, rows in lines.items()
    }
    if not any(section.rows for section in read_tables(texts.items())):
        raise NotationError(f"the tables in {folder} have no rows")
    return system, _rows(texts.values())


def _take_declarations(lines: Mapping[str, list[str]]) -> tuple[str | None, dict[str, int]]:
    """The system's name and its numbers. Their lines are left blank."""
    system, numbers = None, dict[str, int]()
    for file, rows in lines.items():
        for at, line in enumerate(rows):
            place = f"{file}, line {at + 1}"
            if line.startswith("system "):
                if system:
                    raise NotationError(f"{place}: the system is already named {system}")
                system, rows[at] = line.removeprefix("system ").strip()[:100], ""
            elif line.startswith("let "):
                if not (found := _LET.fullmatch(line)):
                    raise NotationError(f"{place}: write `let name = 12`, with a number up to 63")
                if found[1] in (*numbers, *RESERVED):
                    raise NotationError(f"{place}: the name {found[1]} is taken")
                numbers[found[1]], rows[at] = int(found[2]), ""
    return system, numbers


def _filled_in(line: str, numbers: Mapping[str, int], place: str) -> str:
    def total(found: re.Match[str]) -> str:
        value = 0
        for sign, term in re.findall(r"([-+]?)([^-+]*)", found[1].replace(" ", ""))[:-1]:
            if term not in numbers and not re.fullmatch("[0-9]{1,2}", term):
                raise NotationError(f"{place}: {unknown('number', term, numbers)}")
            value += (numbers[term] if term in numbers else int(term)) * (-1 if sign == "-" else 1)
        return str(max(value, 0)) if found[1].strip() else found[0]

    return line if line.startswith("#") else _SUM.sub(total, line)


def _rows(texts: Iterable[str]) -> str:
    lines = (line.strip() for text in texts for line in text.split("\n"))
    return "\n".join(line for line in lines if line and not line.startswith("#"))
