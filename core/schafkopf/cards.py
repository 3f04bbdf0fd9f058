"""The German pack, and Schafkopf's calls."""

from trickwise.core.cards import define_card
from trickwise.core.notation import Letter, Term


class GermanSuit(Letter):
    """A printed suit, lowest first as the Ober rank."""

    SCHELLEN = "S"
    HERZ = "H"
    GRAS = "G"
    EICHEL = "E"


class GermanRank(Letter):
    """A rank, lowest first as trumps rank in a Sauspiel."""

    SEVEN = "7"
    EIGHT = "8"
    NINE = "9"
    KOENIG = "K"
    TEN = "T"
    ACE = "A"
    UNTER = "U"
    OBER = "O"

    @classmethod
    def _other_spellings(cls) -> dict[str, str]:
        return {"10": "T", "KÖNIG": "K", "SAU": "A", "ASS": "A"}


class GermanCard(Term, example="EO or HT"):
    """A card of the German pack, with its card points."""

    __slots__ = ("points", "rank", "suit")
    __match_args__ = ("suit", "rank")
    suit: GermanSuit
    rank: GermanRank
    points: int


class SchafkopfCall(Term, example="Pass, Sauspiel G, Wenz or Solo H Tout"):
    """A pass or a game. `game` is its first word. `suit` is None where it has none or is secret."""

    __slots__ = ("game", "suit", "tout")
    __match_args__ = ("game", "suit", "tout")
    game: str
    suit: GermanSuit | None
    tout: bool


# In the order of their codes. The last three are how a call looks while its suit is secret.
_CALLS = """Pass, Sauspiel S, Sauspiel G, Sauspiel E, Wenz, Solo S, Solo H, Solo G, Solo E,
    Wenz Tout, Solo S Tout, Solo H Tout, Solo G Tout, Solo E Tout, Sie, Ramsch,
    Sauspiel, Solo, Solo Tout"""


def _define() -> None:
    for suit in GermanSuit:
        for rank, points in zip(GermanRank, (0, 0, 0, 4, 10, 11, 2, 3), strict=True):
            define_card(GermanCard, suit, rank, points=points)
    for code, text in enumerate(map(str.strip, _CALLS.split(","))):
        game, *rest = text.split()
        tout = "Tout" in rest
        named = GermanSuit(rest[0]) if rest and rest[0] != "Tout" else None
        in_full = [f"{game} {named.name}{' Tout' if tout else ''}"] if named else []
        SchafkopfCall._define(code, text, *in_full, game=game, suit=named, tout=tout)


_define()
