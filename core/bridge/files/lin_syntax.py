"""Cuts LIN text, which is pairs of a command and a value between bars, into tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO

from trickwise.core.bridge.files.links import MAY_HOLD_LINK, without_links
from trickwise.core.bridge.files.record import HOLDS_DEAL, MAX_RECORD, Loss, Problem
from trickwise.core.errors import brief

_COMMAND = re.compile(r"(?:^|[\s=])([A-Za-z]{2})\s*$")
_MOVES = ("mb", "an", "pc", "mc", "ub", "up")
_USED = frozenset(("vg", "rs", "qx", "pn", "md", "sv", "ah"))
_BLOCK = 1 << 16


@dataclass
class LinTable:
    line: int = 0
    values: dict[str, str] = field(default_factory=dict)
    """The last value of each command that describes the board."""
    lines: dict[str, int] = field(default_factory=dict)
    moves: list[tuple[str, str]] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    others: dict[str, list[str]] = field(default_factory=dict)
    """The values of the commands that we do not use."""
    problems: list[Problem] = field(default_factory=list)
    size: int = 0

    def ends_before(self, command: str, starts_line: bool) -> bool:
        if "md" not in self.values:
            return command in ("qx", "vg") and "qx" in self.values
        if command == "pn":
            is_next = starts_line and "qx" not in self.values
            return is_next or "pn" in self.values or bool(self.moves)
        if command in ("ah", "sv"):
            return starts_line and command in self.values
        return command in ("qx", "md", "vg")

    def add(self, command: str, value: str) -> None:
        self.size += len(value) + 4
        if self.size > MAX_RECORD:
            self.values.setdefault(command, "")
        elif command in _MOVES:
            self.moves.append((command, value))
        elif command in _USED:
            self.values[command] = value
        elif value and command in ("nt", "at"):
            self.comments.append(value)
        elif value:
            self.others.setdefault(command, []).append(value)


def tables_in(file: TextIO) -> Iterator[LinTable]:
    table, line, command = LinTable(), 1, ""
    for text in _fields(file):
        line += text.count("\n")
        # A line may lack its last bar, and then the next command clings to the value.
        value, newline, tail = text.rpartition("\n") if command else ("", "\n", text)
        if not newline or (command and tail.strip().lower() not in ("qx", "pn", "md", "vg")):
            value, tail = text, ""
        if command:
            table.add(command, value.replace("\n", "").strip().removesuffix("\x1a"))
        tail = tail.replace("\ufeff", " ")
        found = _COMMAND.search(tail[-100:])
        if len(tail) != 2 or not found:
            _note_stray_text(table, tail.rstrip()[:-2] if found else tail, line - tail.count("\n"))
        if command := found[1].lower() if found else "":
            if table.ends_before(command, "\n" in text):
                yield table
                table = LinTable()
            table.lines.setdefault(command, line)
            if command in ("qx", "md") and "qx" not in table.values:
                table.line = line
            table.line = table.line or line
    yield table


def _note_stray_text(table: LinTable, text: str, line: int) -> None:
    if (stray := text.strip(" \t\n\x1a\0")) and len(table.problems) < 10:
        before = text[: text.index(stray)].count("\n")
        loss = Loss.PART if "md" in table.values and not before else Loss.NOTHING
        loss = Loss.RECORD if HOLDS_DEAL(stray) else loss
        cause = f"{brief(stray)} is not LIN, and is skipped"
        table.problems.append(Problem(line + before, cause, loss))


def _fields(file: TextIO) -> Iterator[str]:
    """The text between bars."""
    rest = ""
    while block := file.read(_BLOCK) + file.readline(_BLOCK):
        if MAY_HOLD_LINK(block):
            block = "\n".join(map(without_links, block.split("\n")))
        *whole, rest = (rest + block).split("|")
        yield from whole
        if len(rest) > 2 * MAX_RECORD:  # Too long to use: only its lines still count.
            rest = "\n" * min(rest.count("\n"), MAX_RECORD) + "?" * MAX_RECORD
    yield rest
