"""One table as a file records it. Seats, calls, cards and contracts are the core's codes."""

import re
from enum import Enum
from typing import NamedTuple

from msgspec import Struct

from trickwise.core.bridge.files.codes import hand_of
from trickwise.core.deal import Deal
from trickwise.core.hand import Hand
from trickwise.core.seats import SEATS

ALERT = "Alert."
"""How the note on an alerted call begins."""
MAX_RECORD = 1_000_000
"""The most characters in one record."""
TOO_LONG = f"more than {MAX_RECORD:,} characters"
UNKNOWN = frozenset(("", "?", "-"))
_JOINER = "\N{WORD JOINER}"
"""An invisible character, which tells a player who is really called `?` from an unknown one."""
HOLDS_DEAL = re.compile(r'(?i)\[Deal\s*"[NESW]:|\bmd(?:\||%7c)[1-4]').search
"""Whether text that is being skipped holds a deal in the other format."""
is_judgement = re.compile(r"(?:(?:[!?]{1,2}|\$\d{1,3})(?: |$))+").fullmatch
"""Whether a note is only marks such as `!` for a good move, which explain and alert nothing."""


class Record(Struct, array_like=True, gc=False):
    """One table of a bridge file. What is not known is None."""

    hands: tuple[int, ...]
    """Each seat's cards, as a bit mask."""
    dealer: int
    vulnerable: int | None = None
    names: tuple[str | None, ...] = (None,) * 4
    auction: bytes = b""
    play: bytes = b""
    contract: int | None = None
    declarer: int | None = None
    tricks: int | None = None
    score: int | None = None
    """The score for North-South."""
    fault: tuple[int, str, str] | None = None
    """The seat, kind and detail of a robot's failure."""
    tags: dict[str, str] = {}
    """The PBN tags that say anything else. A table's rows follow its value, one a line."""
    notes: dict[int, str] = {}
    """By move, counting from 1 through the calls and on through the cards."""
    comments: list[str] = []
    line: int = 0

    @property
    def deal(self) -> Deal[Hand]:
        return Deal([hand_of(mask) for mask in self.hands], SEATS[self.dealer])

    @property
    def identity(self) -> bytes:
        """A key that is the same for every table of a board, however the board was turned."""
        dealer, hands, vulnerable = self.dealer, self.hands, self.vulnerable
        if dealer & 1 and vulnerable in (1, 2):
            vulnerable = 3 - vulnerable
        held = hands[dealer] << 128 | hands[dealer - 1] << 64 | hands[dealer - 2]
        return (held << 3 | (4 if vulnerable is None else vulnerable)).to_bytes(25)

    @property
    def why_unscored(self) -> str:
        """What a record without a score lacks."""
        if self.fault:
            return "ended by a robot's fault"
        if self.contract is None:
            return "with an unfinished auction" if self.auction else "not played"
        if self.declarer is None:
            return "with no declarer"
        return "with no final result" if self.tricks is None else "with no vulnerability"


class Loss(Enum):
    NOTHING = "nothing"
    PART = "part"
    """The record is kept, without something that it says."""
    RECORD = "record"


class Problem(NamedTuple):
    line: int
    cause: str
    loss: Loss = Loss.RECORD


def on_board(board: str | None, cause: object) -> str:
    return f"board {board[:20]}: {cause}" if board else str(cause)


def read_name(text: str) -> str | None:
    return None if text in UNKNOWN else text.removesuffix(_JOINER)


def written_name(name: str | None) -> str:
    return name + _JOINER if name and name.strip() in UNKNOWN else name or ""


def add_note(notes: dict[int, str], move: int, text: str) -> None:
    notes[move] = f"{notes[move]} {text}" if move in notes else text


def is_finished(auction: bytes) -> bool:
    """Whether an auction, whose calls are known to be legal, has ended."""
    return len(auction) >= 4 and not any(auction[-3:])
