"""Strains, calls, contracts and vulnerability."""

from trickwise.core.bridge.scoring import declarer_score
from trickwise.core.cards import Suit
from trickwise.core.notation import Letter, Term, short_spellings
from trickwise.core.seats import Seat


class Strain(Letter):
    """What a bid names. Each suit's strain equals that `Suit`."""

    CLUBS = "C"
    DIAMONDS = "D"
    HEARTS = "H"
    SPADES = "S"
    NOTRUMP = "NT"

    @classmethod
    def _other_spellings(cls) -> dict[str, str]:
        return Suit._other_spellings() | {"N": "NT", "NOTRUMPS": "NT"}

    @property
    def suit(self) -> Suit | None:
        return None if self is Strain.NOTRUMP else Suit(self.value)


class Vulnerability(Letter):
    """Which sides are vulnerable. `seat in vulnerability` tells whether a seat is."""

    NONE = "None"
    NS = "NS"
    EW = "EW"
    ALL = "All"

    @classmethod
    def _other_spellings(cls) -> dict[str, str]:
        neither = dict.fromkeys(("-", "LOVE", "NEITHER"), "None")
        return neither | {"BOTH": "All", "N/S": "NS", "N-S": "NS", "E/W": "EW", "E-W": "EW"}

    def __contains__(self, seat: object) -> bool:
        return isinstance(seat, str) and bool(self.code >> Seat(seat).code % 2 & 1)


class Call(Term, example="Pass, X, XX or 1NT"):
    """A pass, double, redouble or bid. Only a bid has a strain and a level above 0."""

    __slots__ = ("level", "strain")
    __match_args__ = ("level", "strain")
    level: int
    strain: Strain | None

    @property
    def is_bid(self) -> bool:
        return self.level > 0


class Contract(Term, example="3NT, 4HX or 2CXX"):
    """A final contract. `doubled` is 0, 1 for doubled or 2 for redoubled."""

    __slots__ = ("doubled", "level", "strain")
    __match_args__ = ("level", "strain", "doubled")
    level: int
    strain: Strain
    doubled: int

    def score(self, tricks: int, *, vulnerable: bool) -> int:
        """The declaring side's score for winning `tricks` of the thirteen."""
        return declarer_score(self.level, self.strain.code, self.doubled, vulnerable, tricks)


def shortest_auction(dealer: int, contract: int, declarer: int) -> bytes:
    """The shortest auction that reaches a contract. The arguments and the calls are codes."""
    bid, doubled = divmod(contract, 3)
    calls = bytes([Call("1C").code + bid, Call("X").code, Call("XX").code][: 1 + doubled])
    return bytes((declarer - dealer) % 4) + calls + bytes(3)


def _define_calls() -> None:
    Call._define(0, "Pass", "P", "No bid", level=0, strain=None)
    Call._define(1, "X", "D", "Dbl", "Double", level=0, strain=None)
    Call._define(2, "XX", "R", "Rdbl", "Redbl", "Redouble", level=0, strain=None)
    for strain in Strain:
        names = [*short_spellings(strain), strain.name]
        for level in range(1, 8):
            bid = 5 * (level - 1) + strain.code
            texts = [f"{level}{name}" for name in (strain, *names)]
            Call._define(3 + bid, *texts, level=level, strain=strain)
            for doubled in range(3):
                marked = [text + mark * doubled for mark in "X*" for text in texts]
                Contract._define(
                    3 * bid + doubled, *marked, level=level, strain=strain, doubled=doubled
                )


_define_calls()
