"""The robot that bids the Yellow Card, and explains it."""

from collections.abc import Sequence

from trickwise.core.bridge.calls import Call
from trickwise.core.cards import Suit
from trickwise.core.conventions import ConventionCard
from trickwise.core.errors import UsageError, brief
from trickwise.core.seats import SEATS, Seat
from trickwise.robots.bridge.meaning import MOST_CARDS, Meaning

from libc.string cimport memset

from trickwise.core.bits cimport holds
from trickwise.core.bridge.auction cimport (
    FIRST_BID, add_call, auction_is_over, bridge_of, bridge_t, legal_calls
)
from trickwise.core.chance cimport rng_t
from trickwise.core.view cimport view_t
from trickwise.robots.bridge.robot cimport BridgeRobot
from trickwise.robots.bridge.sayc.auctions cimport next_call, read_auction, read_last_call, shown_t
from trickwise.robots.bridge.sayc.measures cimport HCP, LENGTH
from trickwise.robots.bridge.sayc.position cimport in_game_force, position_t, reading_t
from trickwise.robots.bridge.sayc.system cimport FORCING, text_of


cdef replay(auction, bridge_t* bridge):
    if isinstance(auction, (str, bytes)) or not isinstance(auction, Sequence):
        raise UsageError(f"an auction is a list of calls, not {brief(auction)}")
    memset(bridge, 0, sizeof(bridge_t))
    for number, text in enumerate(auction, 1):
        call = Call(text)
        if auction_is_over(bridge):
            raise UsageError(f"call {number}, {call}, comes after the end of the auction")
        if not holds(legal_calls(bridge, bridge.length & 3), call.code):
            why = "is too low" if call.is_bid else "is not allowed there"
            raise UsageError(f"call {number} of the auction, {call}, {why}")
        add_call(bridge, bridge.length & 3, call.code)


cdef dict limited(dict lengths):
    return {suit: span for suit, span in lengths.items() if span != (0, MOST_CARDS)}


cdef class SAYC(BridgeRobot):
    """The Standard American Yellow Card: five-card majors, strong notrumps, weak twos."""

    convention_card = ConventionCard("SAYC", notes="five-card majors, 15-17 notrump, weak twos")

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        return next_call(bridge_of(view), view.hand)

    def explain(self, auction):
        """The meaning of the auction's last call, or None if the system has none."""
        cdef bridge_t bridge
        cdef position_t position
        cdef reading_t reading
        replay(auction, &bridge)
        if not bridge.length:
            return None
        read_last_call(&bridge, &position, &reading)
        if reading.row < 0:
            return None
        lengths = {
            suit: (reading.shown.low[LENGTH + suit.code], reading.shown.high[LENGTH + suit.code])
            for suit in Suit
            if holds(reading.suits, suit.code)
        }
        forcing = reading.tags & FORCING or (
            bridge.calls[bridge.length - 1] >= FIRST_BID
            and in_game_force(&position, position.bidder)
        )
        hcp = reading.shown.low[HCP], reading.shown.high[HCP]
        return Meaning(text_of(reading.row), hcp, limited(lengths), bool(forcing))

    def _shown(self, auction, dealer="N"):
        """What all of each seat's calls add up to, as `read_auction` tells compiled robots."""
        cdef bridge_t bridge
        cdef shown_t shown[4]
        cdef shown_t* hand
        replay(auction, &bridge)
        read_auction(&bridge, Seat(dealer).code, shown)
        meanings = {}
        for seat in SEATS:
            hand = &shown[<int>seat.code]
            lengths = {
                suit: (hand.min_length[suit.code], hand.max_length[suit.code]) for suit in Suit
            }
            hcp = hand.min_hcp, hand.max_hcp
            meanings[seat] = Meaning(seat.name.title(), hcp, limited(lengths))
        return meanings
