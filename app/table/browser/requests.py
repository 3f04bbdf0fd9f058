"""All that a browser may ask for."""

from typing import Annotated

from msgspec import Meta, Struct

from trickwise.core.positions.record import MAX_COMMENT

Word = Annotated[str, Meta(max_length=200)]
Pair = tuple[Word, Word]


class Request(Struct, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    version: Word
    """The version of the state that the page was showing."""


class Step(Request):
    """Let a robot move or, after the hand, let the adviser play it."""


class Act(Request):
    action: Word


class Hint(Request):
    pass


class Undo(Request):
    pass


class Deal(Request):
    pass


class Assign(Request):
    contract: Word
    declarer: Word


class Question(Request):
    move: int
    comment: Annotated[str, Meta(max_length=MAX_COMMENT)] = ""


class Sit(Request):
    game: Word
    seat: Word
    robots: tuple[Pair | None, Pair | None, Pair | None, Pair | None]
    """From North: a bidder and a player by their registered names, or None to keep the robot."""
    rules: dict[Word, Word | bool | int] = {}
    seed: Word = ""
    board: Annotated[int, Meta(ge=1, le=10**9)] = 1


AnyRequest = Step | Act | Hint | Undo | Deal | Assign | Question | Sit
