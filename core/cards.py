"""The French pack, with the two jokers of Spades."""

from trickwise.core.notation import Letter, Term, short_spellings

SUIT_SIGNS = {"♣": "C", "♦": "D", "♥": "H", "♠": "S", "♧": "C", "♢": "D", "♡": "H", "♤": "S"}


class Suit(Letter):
    """A suit, in bridge's order."""

    CLUBS = "C"
    DIAMONDS = "D"
    HEARTS = "H"
    SPADES = "S"

    @classmethod
    def _other_spellings(cls) -> dict[str, str]:
        return SUIT_SIGNS | {suit.name[:-1]: suit for suit in cls}


class Rank(Letter):
    """A rank. `int(rank)` runs from 2 to 14 for the ace."""

    TWO = "2"
    THREE = "3"
    FOUR = "4"
    FIVE = "5"
    SIX = "6"
    SEVEN = "7"
    EIGHT = "8"
    NINE = "9"
    TEN = "T"
    JACK = "J"
    QUEEN = "Q"
    KING = "K"
    ACE = "A"
    LITTLE_JOKER = "L"
    BIG_JOKER = "B"

    def __int__(self) -> int:
        return self.code + 2

    @classmethod
    def _other_spellings(cls) -> dict[str, str]:
        return {"10": "T"}


class Card(Term, example="SA or HT"):
    """A card: `Card("HT")`, `Card("10h")` or `Card(Suit.HEARTS + Rank.TEN)`."""

    __slots__ = ("rank", "suit")
    __match_args__ = ("suit", "rank")
    suit: Suit
    rank: Rank


def define_card(kind: type[Term], suit: Letter, rank: Letter, **parts: object) -> None:
    """Add a card to a pack. Each suit has 16 bits of a card set, lowest rank first."""
    pairs = [(s, r) for s in short_spellings(suit) for r in short_spellings(rank)]
    spellings = [s + r for s, r in pairs] + [r + s for s, r in pairs]
    kind._define(16 * suit.code + rank.code, suit + rank, *spellings, suit=suit, rank=rank, **parts)


for _suit in Suit:
    for _rank in Rank:
        if _rank <= Rank.ACE or _suit is Suit.SPADES:
            define_card(Card, _suit, _rank)
