"""Reports a mistake in a game's rules as the game's, with its place and a deal that shows it."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any

from trickwise.core.errors import GameError, TrickwiseError

if TYPE_CHECKING:
    from trickwise.core.python_games.name import GameName


def describe(name: "GameName", error: BaseException, frame: FrameType | None = None) -> str:
    """`frame` is where the rules stood, in case the error arose outside them."""
    assert name.code
    cause = str(error) if isinstance(error, TrickwiseError) else f"{type(error).__name__}: {error}"
    files = {_file_of(base) for base in name.code.__mro__[:-2]}
    frames = [*traceback.walk_tb(error.__traceback__)]
    frames = [(frame, frame.f_lineno), *frames] if frame else frames
    own = [(each.f_code.co_filename, line) for each, line in frames]
    own = [(file, line) for file, line in own if file in files or _is_beside(file, files)]
    place = f"{Path(own[-1][0]).name}, line {own[-1][1]}" if own else _class_place(name.code)
    return f"the game {name} has a mistake in {place}: {cause}"


def failed_hand(name: "GameName", error: BaseException, frame: Any, **position: Any) -> GameError:
    """The error for a hand, with a record of the deal and the actions that led to it."""
    from trickwise.core.positions.position import Position, Standing  # Only failures need these.
    from trickwise.core.positions.record import write_record

    standing = Standing(position.pop("hand_no"), position.pop("totals"))
    reached = Position(game=name.game, standing=standing, **position)
    advice = "To meet it again, save this record and run: trickwise play --resume FILE"
    mistake = GameError(f"{describe(name, error, frame)}\n{advice}\n\n{write_record(reached)}")
    mistake._reached = reached.rules, standing.hand_no, standing.totals
    return mistake


@contextmanager
def blaming(name: "GameName") -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise GameError(describe(name, error)) from None


def _file_of(kind: type) -> str:
    codes = (each.__code__ for each in vars(kind).values() if hasattr(each, "__code__"))
    in_module = getattr(sys.modules.get(kind.__module__), "__file__", "")
    return next((code.co_filename for code in codes), in_module)


def _is_beside(file: str, files: set[str]) -> bool:
    """Whether a file is in the game's own folder, as a module that it imports would be."""
    return os.path.dirname(file) in {os.path.dirname(each) for each in files} - {""}  # noqa: PTH120


def _class_place(kind: type) -> str:
    return f"{Path(_file_of(kind)).name}, class {kind.__name__}"
