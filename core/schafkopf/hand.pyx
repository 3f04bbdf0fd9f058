"""A set of German cards."""

from trickwise.core.text.hand_text import read_cards
from trickwise.core.schafkopf.cards import GermanCard, GermanRank, GermanSuit

cimport cython

from trickwise.core.bits cimport cardset_t, rank_cards, suit_cards
from trickwise.core.sets cimport ActionSet, CardSet, Vocabulary


cdef Vocabulary CARDS = Vocabulary(GermanCard)


@cython.final
cdef class GermanHand(CardSet):
    """Any set of German cards: `GermanHand("EO GU HA")` or `GermanHand(cards)`."""

    _packs = (GERMAN_PACK,)
    _own_suits = frozenset("EG")

    def __cinit__(self, cards=()):
        self.vocabulary = CARDS
        if type(cards) is not tuple or cards:
            self.bits = read_cards(GermanCard, cards)

    cdef ActionSet with_bits(self, cardset_t bits):
        cdef GermanHand made = GermanHand.__new__(GermanHand)
        made.bits = bits & GERMAN_PACK
        return made

    def suit(self, suit):
        """The cards printed with one suit. Take away `view.trumps` for the plain ones."""
        return self.with_bits(self.bits & suit_cards(<int>GermanSuit(suit).code & 3))

    def rank(self, rank):
        """The cards of one rank."""
        return self.with_bits(self.bits & rank_cards(<int>GermanRank(rank).code & 7))

    @property
    def points(self):
        """Card points: ace 11, ten 10, König 4, Ober 3, Unter 2."""
        return card_points(self.bits)

    def __str__(self):
        high_trumps = sorted(
            self.with_bits(self.bits & OBER_AND_UNTER), key=lambda card: card.rank.code
        )
        return " ".join(reversed([*self.with_bits(self.bits & ~OBER_AND_UNTER), *high_trumps]))
