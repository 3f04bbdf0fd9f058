"""Rankings of a pack, and a trick as Python sees it."""

from types import GenericAlias

from trickwise.core.seats import SEATS

cimport cython

from trickwise.core.bits cimport bit, cardset_t, holds, suit_of
from trickwise.core.sets cimport ActionSet


cdef void rank_pack(ranking_t* ranking, cardset_t pack, list trumps, list suits) except *:
    """Fill in `ranking` from lists of cards, each highest first."""
    cdef cardset_t above, members
    cdef int card
    ranking.pack = pack
    ranking.trumps = 0
    for suit in [trumps, *suits]:
        members = sum([bit(card) for card in suit])
        above = ranking.trumps
        for card in suit:
            ranking.suit[card] = members
            ranking.beaten_by[card] = above
            above |= bit(card)
        if suit is trumps:
            ranking.trumps = members


cdef void rank_french_pack(ranking_t* ranking, cardset_t pack, int trump_suit) except *:
    """Rank each suit in its natural order. A `trump_suit` of 4 means no trumps."""
    cdef int card
    suits = [
        [card for card in range(63, -1, -1) if holds(pack, card) and suit_of(card) == suit]
        for suit in range(5)
    ]
    trumps = suits.pop(trump_suit)
    rank_pack(ranking, pack, trumps, suits)


@cython.final
@cython.collection_type("sequence")
cdef class Trick:
    """The cards of one trick, finished or not, in playing order."""

    def __cinit__(self):
        self.takers = ActionSet.__new__(ActionSet)

    def __init__(self):
        raise TypeError("tricks come from a view")

    @classmethod
    def __class_getitem__(cls, kinds):
        return GenericAlias(cls, kinds)

    @property
    def cards(self):
        return tuple([self.takers.vocabulary.member(self.codes[i]) for i in range(self.size)])

    @property
    def plays(self):
        """Each seat that has played, with its card."""
        return tuple([(SEATS[self.players[i]], card) for i, card in enumerate(self.cards)])

    @property
    def is_empty(self):
        return self.size == 0

    @property
    def leader(self):
        return SEATS[self.players[0]]

    @property
    def lead(self):
        """The card led, or None."""
        return self.takers.vocabulary.member(self.codes[0]) if self.size else None

    @property
    def winner(self):
        """The seat that won the trick or is winning it, or None before the lead."""
        return SEATS[self.winner_code] if self.size else None

    @property
    def winning_card(self):
        for at in range(self.size):
            if self.players[at] == self.winner_code:
                return self.takers.vocabulary.member(self.codes[at])

    @property
    def beaten_by(self):
        """Every card of the pack that would take the lead if played now."""
        return self.takers

    def __len__(self):
        return self.size

    def __iter__(self):
        return iter(self.cards)

    def __getitem__(self, index):
        return self.cards[index]

    def __eq__(self, other):
        if not isinstance(other, Trick):
            return NotImplemented
        return self.plays == other.plays and self.winner == other.winner

    def __hash__(self):
        return hash(self.plays)

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self

    def __str__(self):
        return " ".join([f"{seat}:{card}" for seat, card in self.plays])

    def __repr__(self):
        return f"<Trick {self}>"


def trick_of(plays, winner, ActionSet no_cards not None):
    """A stored trick, from its seats and cards. It has no `winner` if it is unfinished."""
    cdef Trick trick = Trick.__new__(Trick)
    for seat, card in plays[:4]:
        trick.players[trick.size], trick.codes[trick.size] = seat.code & 3, card.code & 63
        trick.size += 1
    trick.takers, trick.is_over = no_cards, winner is not None
    trick.winner_code = winner.code & 3 if trick.is_over else trick.players[0]
    return trick


cdef Trick trick_at(const tricks_t* tricks, int number, ActionSet no_cards):
    """Trick `number`, from 0: a finished one, or the one in progress."""
    cdef Trick trick = Trick.__new__(Trick)
    cdef int i
    trick.size = min(4, tricks.count - 4 * number)
    trick.is_over = trick.size == 4
    for i in range(4):
        trick.players[i] = (tricks.leaders[number] + i) & 3
    for i in range(trick.size):
        trick.codes[i] = tricks.cards[4 * number + i]
    if trick.size == 4:
        trick.winner_code = tricks.leaders[number + 1] & 3
        trick.takers = no_cards
    else:
        trick.winner_code = tricks.winner & 3
        trick.takers = no_cards.with_bits(tricks.beaten_by)
    return trick
