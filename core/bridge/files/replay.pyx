"""Runs recorded calls and cards through the rulebook, a whole section at a time."""

from trickwise.core.bridge.game import BridgeRules
from trickwise.core.bridge.rulebook import BridgeRulebook

cimport cython
from libc.string cimport memset

from trickwise.core.bits cimport bit, card_of, cardset_t, count
from trickwise.core.bridge.auction cimport PASS, bridge_of, contract_code
from trickwise.core.dealing cimport deal_t
from trickwise.core.hand cimport FRENCH_PACK
from trickwise.core.rulebook cimport Rulebook, state_t
from trickwise.core.view cimport BID, PLAY, is_legal


cdef signed char RANKS[128]
memset(RANKS, -1, sizeof(RANKS))
for _rank, _letter in enumerate("23456789TJQKA"):
    RANKS[ord(_letter)] = _rank


def plain_hands(str text not None):
    """The masks of four hands spelled exactly as PBN exports them. Any other text gives None."""
    cdef cardset_t hands[4]
    cdef Py_UCS4 letter
    cdef int seat = 0, suit = 3
    if len(text) != 67:
        return None
    memset(hands, 0, sizeof(hands))
    for letter in text:
        if letter == "." and suit:
            suit -= 1
        elif letter == " " and not suit and seat < 3:
            seat, suit = seat + 1, 3
        elif <unsigned int>letter < 128 and RANKS[<int>letter] >= 0:
            hands[seat] |= bit(card_of(suit, RANKS[<int>letter]))
        else:
            return None
    return (hands[0], hands[1], hands[2], hands[3]) if is_deal(hands) else None


cdef bint is_deal(const cardset_t* hands) noexcept:
    return (
        hands[0] | hands[1] | hands[2] | hands[3] == FRENCH_PACK
        and count(hands[0]) == count(hands[1]) == count(hands[2]) == count(hands[3]) == 13
    )


@cython.final
cdef class Replay:
    """A table that takes actions as their codes, and stops at the first that is not legal."""

    cdef Rulebook rulebook
    cdef state_t state

    def __cinit__(self):
        self.rulebook = BridgeRulebook(BridgeRules())

    def start(self, hands, int dealer):
        cdef deal_t deal
        memset(&deal, 0, sizeof(deal))
        deal.hands[0], deal.hands[1], deal.hands[2], deal.hands[3] = hands
        if not is_deal(deal.hands):
            raise ValueError("these hands are not a deal")
        deal.dealer = dealer & 3
        memset(&self.state, 0, sizeof(state_t))
        self.rulebook.start_hand(&self.state, &deal)

    cdef bint take(self, int phase, int action) noexcept:
        if self.state.view.phase != phase or not is_legal(&self.state.view, action):
            return False
        self.rulebook.apply(&self.state, action)
        return True

    def call(self, bytes calls not None):
        """Make the calls in turn, and return how many were legal."""
        cdef unsigned char call
        cdef int taken = 0
        for call in calls:
            if not self.take(BID, call):
                break
            taken += 1
        return taken

    def play(self, bytes cards not None, bint in_columns):
        """The legal cards in playing order, and where in `cards` the next one would be.

        In columns, every trick is listed from the opening leader's seat.
        """
        cdef const unsigned char* listed = cards
        cdef int played, at, leader = self.state.view.tricks.leaders[0]
        while True:
            at = played = self.state.view.tricks.count
            if in_columns and played < 52:
                at = (played & ~3) + ((self.state.view.seat - leader) & 3)
            if at >= len(cards) or not self.take(PLAY, listed[at]):
                return (<char*>self.state.view.tricks.cards)[:played], at

    @property
    def is_bidding(self):
        return self.state.view.phase == BID

    @property
    def seat(self):
        """Whose call or card is due."""
        return self.state.view.seat

    @property
    def contract(self):
        """The codes of the contract and its declarer so far, or None before any bid."""
        if bridge_of(&self.state.view).bid == PASS:
            return None
        return contract_code(bridge_of(&self.state.view)), bridge_of(&self.state.view).declarer

    @property
    def won(self):
        """The declaring side's tricks so far."""
        cdef int declarer = bridge_of(&self.state.view).declarer
        return self.state.view.tricks.won[declarer] + self.state.view.tricks.won[declarer ^ 2]
