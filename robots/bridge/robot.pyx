"""The base of bridge robots, and the placeholder."""

from collections.abc import Sequence
from functools import lru_cache

from trickwise.core.bridge.calls import Call
from trickwise.core.bridge.views import BidView, PlayView
from trickwise.core.errors import UsageError, brief
from trickwise.robots.bridge.systems import BBS_CARD, NEURAL_CARD, SAYC_CARD

from libc.string cimport memset

from trickwise.core.bits cimport holds
from trickwise.core.bridge.auction cimport PASS, add_call, auction_is_over, legal_calls
from trickwise.core.randomness cimport rng_t
from trickwise.core.view cimport view_t


cdef object read_conventions(tuple convention_cards, bidders_t* bidders):
    cdef int seat
    kept = ()
    for seat in range(4):
        card = convention_cards[seat] if len(convention_cards or ()) == 4 else None
        bidders.books[seat] = NULL
        if card is None:
            bidders.systems[seat] = NO_CARD
        elif card is SAYC_CARD or card == SAYC_CARD:
            bidders.systems[seat] = SAYC_TABLES
        elif card == BBS_CARD:
            bidders.systems[seat] = BBS_RULES
        elif card == NEURAL_CARD:
            from trickwise.robots.bridge.neural.network import shipped_network  # Few need it.

            network = shipped_network()
            bidders.systems[seat] = NEURAL_NETWORK
            bidders.books[seat] = <void*><size_t>network.address
            kept += (network,)
        elif card.tables and (book := _book_if_valid(card.tables)) is not None:
            bidders.systems[seat], bidders.books[seat] = SAYC_TABLES, <void*><size_t>book.address
            kept += (book,)
        else:
            is_yellow = card.system.casefold() == "sayc"
            bidders.systems[seat] = YELLOW_CARD if is_yellow else OTHER_SYSTEM
    return kept


@lru_cache(maxsize=8)
def _book_if_valid(tables):
    """Unlike `book_of`, this also caches failures, so that bad tables are parsed only once."""
    from trickwise.robots.bridge.sayc.auctions import book_of  # Most robots start without it.

    try:
        return book_of(tables)
    except UsageError:  # Another robot's bad card must not be this one's fault.
        return None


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


cdef class BridgeRobot(Robot):
    """Always passes, and plays a random legal card."""

    game = "bridge"
    convention_card = None

    cdef see_conventions(self, tuple convention_cards):
        self.books = read_conventions(convention_cards, &self.bidders)

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        return PASS

    def bid(self, view):
        """Choose a call from `view.legal`."""
        return self.answer(view, BidView, "bid")

    def play(self, view):
        """Choose a card from `view.legal`."""
        return self.answer(view, PlayView, "play")

    def explain(self, auction):
        """The `Meaning` of the auction's last call in this robot's system, or None."""
