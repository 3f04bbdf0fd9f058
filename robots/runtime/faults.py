"""The text of a robot's failure, made the same on every machine that could play the board."""

import os
import re
import signal
from collections.abc import Iterable
from pathlib import Path

from trickwise.core.errors import GameError, TrickwiseError
from trickwise.robots.runtime.parent import parent_process

PACKAGE = f"{Path(__file__).parents[2]}{os.sep}"

robot_folders: set[str] = set()
"""Where robots were loaded from. Their files are named relative to it."""


class SeatFault(Exception):
    """A fault of a named kind, from a robot that runs in another process or program."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(detail)
        self.kind, self.detail = self.facts = kind, detail


class ChangedFile(TrickwiseError):
    """A robot's file has changed since it was entered. This stops the run, and is no forfeit."""


def how_it_ended(status: int) -> str:
    if status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"ended with status {status}"


def fault_from(error: BaseException) -> SeatFault:
    """The fault that an error amounts to. A mistake in the game is none, and is raised again."""
    if isinstance(error, GameError):
        raise error
    if isinstance(error, SeatFault):
        return error
    return SeatFault("exception", describe_exception(error))


def illegal_answer(method: str, answer: str, legal: Iterable[str]) -> SeatFault:
    return SeatFault("illegal", f"{method}() returned {answer}; legal: {', '.join(legal)}")


def is_interrupt(error: BaseException | None) -> bool:
    """Whether an error ends the run, as Ctrl-C does. A real Ctrl-C never reaches a child."""
    is_ctrl_c = isinstance(error, KeyboardInterrupt) and not parent_process()
    return is_ctrl_c or isinstance(error, ChangedFile | GameError)


def portable(text: str) -> str:
    """`text` without robots' folders and memory addresses."""
    for folder in sorted(robot_folders, key=len, reverse=True):
        if folder != os.sep:
            text = text.replace(folder.rstrip(os.sep) + os.sep, "")
    return re.sub(r" at 0x[0-9a-f]+", "", text)


def describe_exception(error: BaseException) -> str:
    """The traceback, from the robot's first frame."""
    import traceback  # Only failures need it.

    frames = error.__traceback__
    while frames and _is_ours(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    lines = traceback.format_exception(type(error), error, frames)
    return portable("".join(line for line in lines if "<frozen importlib" not in line).rstrip())


def _is_ours(filename: str) -> bool:
    return filename.startswith((PACKAGE, "<frozen importlib")) or filename.endswith(
        ("python_seat.pyx", f"importlib{os.sep}__init__.py", "contextlib.py")
    )
