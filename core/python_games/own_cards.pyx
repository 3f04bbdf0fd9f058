"""A set of cards from a pack that is neither French nor German."""

cimport cython

from trickwise.core.bits cimport cardset_t
from trickwise.core.sets cimport ActionSet, CardSet, Vocabulary


@cython.final
cdef class OwnCards(CardSet):
    """Some cards, in the order of their pack. `kind` is the class of that pack's cards."""

    def __init__(self, kind):
        self.vocabulary = Vocabulary(kind)

    cdef ActionSet with_bits(self, cardset_t bits):
        cdef OwnCards made = OwnCards.__new__(OwnCards)
        made.vocabulary = self.vocabulary
        made.bits = bits & self.vocabulary.everything
        return made

    cdef cardset_t bits_of(self, object other) except? 0:
        return ActionSet.bits_of(self, other.split() if isinstance(other, str) else other)

    def suit(self, suit):
        """The cards of one suit, given by its letter."""
        return self & [card for card in self if card.suit == suit]

    def lowest(self):
        """The first of these cards in the pack."""
        return min(self)

    def highest(self):
        """The last of these cards in the pack."""
        return max(self)

    def __reduce__(self):
        restore, pack = self.vocabulary.kind._restoring
        return restore, (pack, self.bits)

    def __str__(self):
        return " ".join(self)
