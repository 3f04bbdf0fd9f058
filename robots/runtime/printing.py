"""Tells apart what several robots print to one file.

Output through Python is framed by control bytes, with the robot's name. What goes straight to the
file descriptor, as from C, has no marks.
"""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from trickwise.core.text.words import visible
from trickwise.robots.runtime.python_seat import running_robot, set_running_robot

_MARKED = re.compile(rb"\x1c([^\x1c-\x1e]*)\x1d([^\x1c-\x1e]*)\x1e?|([^\x1c]+)")
_MARKS = bytes(range(0x1C, 0x1F))


@contextmanager
def printing_as(name: str) -> Iterator[None]:
    before = set_running_robot(name)
    try:
        yield
    finally:
        set_running_robot(before)


def marked(name: str | None, text: bytes) -> bytes:
    if name is None:
        return text
    return b"\x1c%s\x1d%s\x1e" % (visible(name).encode(), text.translate(None, _MARKS))


class _MarkingFile(io.FileIO):
    def write(self, text: Any) -> int:
        whole = bytes(text)
        os.write(self.fileno(), marked(running_robot(), whole))
        return len(whole)


def marking_stream(descriptor: int) -> TextIO:
    """An unbuffered stream to use as `sys.stdout` or `sys.stderr`."""
    file = _MarkingFile(descriptor, "w", closefd=False)
    return io.TextIOWrapper(file, "utf-8", "backslashreplace", write_through=True)


def unmarked(output: bytes) -> bytes:
    return b"".join(text or plain for _, text, plain in _MARKED.findall(output))


def named_lines(output: bytes, others: str) -> bytes:
    """Each line prefixed with its robot's name, or with `others` if it has no marks."""
    lines: list[tuple[bytes, bytes]] = []
    unfinished: dict[bytes, bytes] = {}
    for name, text, plain in _MARKED.findall(output):
        name = name or visible(others).encode()
        *whole, unfinished[name] = (unfinished.get(name, b"") + (text or plain)).split(b"\n")
        lines += [(name, line) for line in whole]
    lines += [(name, rest) for name, rest in unfinished.items() if rest]
    return b"".join(b"%s: %s\n" % line for line in lines)
