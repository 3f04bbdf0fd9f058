"""What a Python Spades robot sees."""

from trickwise.core.seats import SEATS
from trickwise.core.spades.calls import SpadesCall

cimport cython

from trickwise.core.spades.bids cimport (
    NO_BID, contract_of, contract_tricks, ranking_of, spades_broken, spades_of, spades_t
)
from trickwise.core.view cimport View


cdef dict CALLS = SpadesCall._members


cdef class SpadesView(View):
    """What is known from the start of a hand."""

    @property
    def partner(self):
        return SEATS[self.data.seat & 3 ^ 2]

    @property
    def hand_no(self):
        """This hand's number within the game, from 1."""
        return self.data.hand_no

    @property
    def scores(self):
        """The running score before this hand: ours, then theirs."""
        return self.data.totals[self.data.seat & 1], self.data.totals[self.data.seat & 1 ^ 1]

    @property
    def bags(self):
        """The bags carried into this hand: ours, then theirs."""
        cdef int side = self.data.seat & 1
        return spades_of(&self.data).bags[side], spades_of(&self.data).bags[side ^ 1]

    @property
    def bids(self):
        """Each seat's bid, from North; None for one still to come."""
        return tuple([CALLS.get(spades_of(&self.data).bids[seat]) for seat in range(4)])

    @property
    def auction(self):
        """The bids so far, in order."""
        bids = [spades_of(&self.data).bids[(self.data.dealer + turn) & 3] for turn in range(1, 5)]
        return tuple([CALLS[bid] for bid in bids if bid != NO_BID])

    @property
    def contracts(self):
        """The tricks bid so far: ours, then theirs."""
        cdef const spades_t* spades = spades_of(&self.data)
        cdef int side = self.data.seat & 1
        return contract_of(spades, side), contract_of(spades, side ^ 1)

    @property
    def passed(self):
        """The cards that this seat has passed to its partner."""
        return self.no_cards.with_bits(spades_of(&self.data).passed)

    @property
    def received(self):
        """The cards that its partner has passed to this seat."""
        return self.no_cards.with_bits(spades_of(&self.data).received)


@cython.final
cdef class SpadesBidView(SpadesView):
    """A view during the bidding. While a blind nil is on offer, `hand` is empty."""


@cython.final
cdef class SpadesPassView(SpadesView):
    """A view while cards are passed, one at a time."""

    @property
    def cards_to_pass(self):
        """How many cards this seat has still to pass, this one included."""
        return spades_of(&self.data).cards_to_pass


@cython.final
cdef class SpadesPlayView(SpadesView):
    """A view during the play."""

    @property
    def spades_broken(self):
        return spades_broken(&self.data)

    @property
    def tricks_needed(self):
        """The tricks still needed for each contract: ours, then theirs."""
        cdef int side = self.data.seat & 1
        return tuple([
            max(0, contract_of(spades_of(&self.data), seat) - contract_tricks(&self.data, seat))
            for seat in (side, side ^ 1)
        ])

    @property
    def unseen(self):
        """The cards that the other seats hold."""
        return self.no_cards.with_bits(
            ranking_of(spades_of(&self.data)).pack & ~(self.data.tricks.played | self.data.hand)
        )
