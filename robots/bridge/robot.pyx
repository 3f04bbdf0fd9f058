"""The base of bridge robots, and the placeholder."""

from functools import lru_cache

from trickwise.core.bridge.views import BidView, PlayView
from trickwise.core.errors import UsageError
from trickwise.robots.bridge.systems import BBS_CARD, SAYC_CARD

from trickwise.core.bridge.auction cimport PASS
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
