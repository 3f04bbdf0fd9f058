"""All that a browser may ask for."""

from typing import Annotated

from msgspec import Meta, Struct

from trickwise.core.positions.record import MAX_COMMENT

Word = Annotated[str, Meta(max_length=200)]
Pair = tuple[Word, Word]


class Order(Struct, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    version: Word
    """The version of the state that the page was showing."""


class Step(Order):
    """Let a robot move or, after the hand, let the adviser play it."""


class Act(Order):
    action: Word


class Hint(Order):
    pass


class Undo(Order):
    pass


class Deal(Order):
    pass


class Assign(Order):
    contract: Word
    declarer: Word


class Question(Order):
    move: int
    comment: Annotated[str, Meta(max_length=MAX_COMMENT)] = ""


class Sit(Order):
    game: Word
    seat: Word
    robots: tuple[Pair | None, Pair | None, Pair | None, Pair | None]
    """From North: a bidder and a player by their registered names, or None to keep the robot."""
    rules: dict[Word, Word | bool | int] = {}
    seed: Word = ""
    board: Annotated[int, Meta(ge=1, le=10**9)] = 1


AnyOrder = Step | Act | Hint | Undo | Deal | Assign | Question | Sit
