# A hand of a game in Python is a list of events. The table keeps the true list, which is what is
# stored, and for each seat a copy without the cards that it did not see, which is its view.

from libc.stdint cimport int8_t, uint8_t, uint16_t, uint64_t

from trickwise.core.bits cimport bit, cardset_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport view_t


cdef enum:
    MAX_EVENTS = 160  # Two bytes each fill `state_t.opening`.
    MAX_DRAWN = 40
    EVERYBODY = 15  # As a mask of seats.

cdef enum:
    PASS = 3  # The phases after `BID` and `PLAY`.
    DECLARE = 4

# The first four kinds are a robot's moves, each numbered one below its phase. A card that is
# picked for passing is in transit until it arrives.
cdef enum:
    BIDS, PLAYS, PICKS, DECLARES, MOVES, ARRIVES, SHOWS, SITS_OUT

# Where a card can be. The hands are 0 to 3.
cdef enum:
    STOCK = 4
    TURNED = 5
    KITTY = 6
    ASIDE = 7
    IN_TRANSIT = 8  # Plus the seat that picked it.
    PLACES = 12
    NOBODY = 7  # The `to` of a play that ends no trick. Otherwise that is the trick's winner.

# A seat's own part of its view.
ctypedef struct seen_t:
    uint16_t events[MAX_EVENTS]
    uint8_t drawn[MAX_DRAWN]  # The cards that it got from the stock, whose events only count them.
    uint8_t length, drawn_count
    uint8_t seats, sitting_out  # The second has a bit for each seat.
    uint8_t trick_start  # The trick in progress begins no sooner than this event.
    uint8_t cards_to_pass, passing_to
    int8_t trump_suit

# A running generator cannot be copied as a state can, so the state only says where its one is kept.
ctypedef struct link_t:
    uint64_t stamp  # The table in `slot` belongs to this state only while it bears the same.
    unsigned int slot
    bint plays_on
    void* search  # For a search that has made this state to find its own data.


# The code is a card or a call or, where the cards are hidden, their number.
cdef inline uint16_t event_of(int kind, int source, int to, int code, bint hidden) noexcept nogil:
    return kind << 13 | source << 10 | to << 7 | hidden << 6 | code


cdef inline int kind_of(uint16_t event) noexcept nogil:
    return event >> 13


cdef inline int source_of(uint16_t event) noexcept nogil:
    return event >> 10 & 7


cdef inline int to_of(uint16_t event) noexcept nogil:
    return event >> 7 & 7


cdef inline bint is_hidden(uint16_t event) noexcept nogil:
    return event >> 6 & 1


cdef inline int code_of(uint16_t event) noexcept nogil:
    return event & 63


cdef inline bint moves_cards(uint16_t event) noexcept nogil:
    return kind_of(event) in (PICKS, MOVES, ARRIVES)


cdef inline int place_before(uint16_t event) noexcept nogil:
    return IN_TRANSIT + (source_of(event) & 3) if kind_of(event) == ARRIVES else source_of(event)


cdef inline int place_after(uint16_t event) noexcept nogil:
    return IN_TRANSIT + (source_of(event) & 3) if kind_of(event) == PICKS else to_of(event)


cdef inline seen_t* seen_of(const view_t* view) noexcept nogil:
    return <seen_t*>view.game


# These games keep their cards played among their events, and pass cards through places of their
# own. So two parts of the shared structs are free for other uses.
cdef inline uint8_t* strengths_of(const view_t* view) noexcept nogil:
    return <uint8_t*>&view.tricks.cards


cdef inline link_t* link_of(const state_t* state) noexcept nogil:
    return <link_t*>state.given


cdef inline uint16_t* events_of(const state_t* state) noexcept nogil:
    return <uint16_t*>state.opening


cdef inline int length_of(const seen_t* seen) noexcept nogil:
    return min(<int>seen.length, <int>MAX_EVENTS)


cdef inline void find_known(const view_t* view, cardset_t* known) noexcept nogil:
    """Fill in, for each of the `PLACES`, the cards that the seat has seen go there and stay."""
    cdef const seen_t* seen = seen_of(view)
    cdef int at, place
    cdef uint16_t event
    for place in range(PLACES):
        known[place] = 0
    for at in range(length_of(seen)):
        event = seen.events[at]
        if is_hidden(event):
            known[place_before(event)] = 0
        elif kind_of(event) == SHOWS:
            known[source_of(event)] |= bit(code_of(event))
        elif kind_of(event) == PLAYS or moves_cards(event):
            known[place_before(event)] &= ~bit(code_of(event))
            if moves_cards(event):
                known[place_after(event)] |= bit(code_of(event))
    known[view.seat & 3] = view.hand
