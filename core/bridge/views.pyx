"""What a Python bridge robot sees."""

from trickwise.core.bridge.calls import Call, Contract, Strain, Vulnerability
from trickwise.core.seats import SEATS, Seat

cimport cython

from trickwise.core.bridge.auction cimport (
    PASS, bridge_of, bridge_t, contract_code, is_vulnerable, strain_of
)
from trickwise.core.hand cimport FRENCH_PACK
from trickwise.core.view cimport View


cdef tuple VULNERABILITIES = tuple(Vulnerability)
cdef tuple TRUMP_SUITS = tuple([strain.suit for strain in Strain])
cdef dict CALLS = Call._members
cdef dict CONTRACTS = Contract._members


cdef class BridgeView(View):
    """What is known from the start of the auction."""

    @property
    def partner(self):
        return SEATS[self.data.seat & 3 ^ 2]

    @property
    def vulnerability(self):
        return VULNERABILITIES[bridge_of(&self.data).vulnerable & 3]

    @property
    def is_vulnerable(self):
        return is_vulnerable(bridge_of(&self.data), self.data.seat)

    @property
    def auction(self):
        """The calls so far, from the dealer's."""
        cdef const bridge_t* bridge = bridge_of(&self.data)
        return tuple([CALLS[bridge.calls[i]] for i in range(bridge.length)])

    def calls_by(self, seat):
        """One seat's calls so far."""
        return self.auction[<int>(Seat(seat).code - self.data.dealer) & 3::4]

    def convention_card(self, seat):
        """The card of the robot that bids in `seat`, or None if it has none."""
        return self.convention_cards and self.convention_cards[Seat(seat).code]

    @property
    def contract(self):
        """The contract, or what it would be if everyone passed. None before any bid."""
        return CONTRACTS.get(contract_code(bridge_of(&self.data)))

    @property
    def declarer(self):
        """Who plays `contract`. None before any bid."""
        cdef const bridge_t* bridge = bridge_of(&self.data)
        return None if bridge.bid == PASS else SEATS[bridge.declarer & 3]


@cython.final
cdef class BidView(BridgeView):
    """A view during the auction."""

    @property
    def last_bid(self):
        """The highest bid so far, or None."""
        cdef int bid = bridge_of(&self.data).bid
        return None if bid == PASS else CALLS[bid]


@cython.final
cdef class PlayView(BridgeView):
    """A view during the play. When declarer plays from dummy, `seat` and `hand` are dummy's."""

    @property
    def trump_suit(self):
        """The trump suit, or None in notrump."""
        cdef int bid = bridge_of(&self.data).bid
        return None if bid == PASS else TRUMP_SUITS[strain_of(bid)]

    @property
    def is_assigned(self):
        """Whether the contract was assigned, so that the auction says nothing of the hands."""
        return self.data.is_assigned

    @property
    def is_declaring(self):
        """Whether `seat` is declarer or dummy."""
        return not (self.data.seat ^ bridge_of(&self.data).declarer) & 1

    @property
    def is_dummy(self):
        """Whether `seat` is dummy."""
        return self.data.seat == bridge_of(&self.data).declarer ^ 2

    @property
    def dummy(self):
        """Dummy's remaining cards, or None before the opening lead."""
        if not self.data.tricks.count:
            return None
        return self.no_cards.with_bits(bridge_of(&self.data).dummy)

    @property
    def partner_hand(self):
        """The declaring side's other hand, or None where this seat cannot see it."""
        if not self.data.tricks.count or not self.is_declaring:
            return None
        if self.is_dummy and not self.data.legal:  # Dummy itself, not declarer playing for it.
            return None
        return self.no_cards.with_bits(bridge_of(&self.data).partner_hand)

    @property
    def unseen(self):
        """The cards that are neither played nor in a hand that this seat sees."""
        cdef const bridge_t* bridge = bridge_of(&self.data)
        return self.no_cards.with_bits(
            FRENCH_PACK
            & ~(self.data.tricks.played | self.data.hand | bridge.dummy | bridge.partner_hand)
        )
