"""A set of French cards."""

from trickwise.core.cards import Card, Suit
from trickwise.core.text.hand_text import read_cards

cimport cython

from trickwise.core.bits cimport cardset_t, length, suit_cards
from trickwise.core.sets cimport ActionSet, CardSet, Vocabulary


cdef Vocabulary CARDS = Vocabulary(Card)
cdef tuple SUITS = tuple(Suit)
cdef dict SUIT_CODES = {suit: suit.code for suit in Suit}


cdef int suit_code(object suit) except -1:
    return SUIT_CODES[suit if type(suit) is Suit else Suit(suit)]


@cython.final
cdef class Hand(CardSet):
    """Any set of cards: `Hand("AKQ32.K4.J98.762")`, `Hand("SA HT")` or `Hand(cards)`."""

    __match_args__ = ("spades", "hearts", "diamonds", "clubs")
    _packs = (FRENCH_PACK, JOKER_PACK)

    def __cinit__(self, cards=()):
        self.vocabulary = CARDS
        if type(cards) is not tuple or cards:
            self.bits = read_cards(Card, cards)

    cdef ActionSet with_bits(self, cardset_t bits):
        cdef Hand made = Hand.__new__(Hand)
        made.bits = bits & CARDS.everything
        return made

    def suit(self, suit):
        """The cards of one suit."""
        return self.with_bits(self.bits & suit_cards(suit_code(suit)))

    def length(self, suit):
        return length(self.bits, suit_code(suit))

    def is_stopped(self, suit):
        """Whether the suit has A, Kx, Qxx, Jxxx or any five cards."""
        return is_stopped(self.bits & suit_cards(suit_code(suit)))

    @property
    def spades(self):
        return self.with_bits(self.bits & suit_cards(SPADES))

    @property
    def hearts(self):
        return self.with_bits(self.bits & suit_cards(HEARTS))

    @property
    def diamonds(self):
        return self.with_bits(self.bits & suit_cards(DIAMONDS))

    @property
    def clubs(self):
        return self.with_bits(self.bits & suit_cards(CLUBS))

    @property
    def hcp(self):
        """High-card points: ace 4, king 3, queen 2, jack 1."""
        return hcp(self.bits)

    @property
    def total_points(self):
        """High-card points, plus 3 for a void, 2 for a singleton and 1 for a doubleton."""
        return total_points(self.bits)

    @property
    def shape(self):
        """The lengths of spades, hearts, diamonds and clubs."""
        return tuple([length(self.bits, suit) for suit in range(SPADES, -1, -1)])

    @property
    def is_balanced(self):
        """Whether the hand is 4333, 4432 or 5332."""
        return is_balanced(self.bits)

    @property
    def longest_suit(self):
        """The longest suit; of two, the higher."""
        cdef int suit, longest = CLUBS
        for suit in range(4):
            if length(self.bits, suit) >= length(self.bits, longest):
                longest = suit
        return SUITS[longest]

    def __str__(self):
        return ".".join(
            ["".join([card.rank for card in self.suit(suit)[::-1]]) for suit in SUITS[::-1]]
        )
