# An auction as the system understands it. Seats count from the dealer.

from libc.stdint cimport uint8_t, uint64_t

from trickwise.core.bits cimport bit, holds
from trickwise.core.bridge.auction cimport (
    CALLS, DOUBLE, FIRST_BID, NOTRUMP, PASS, game_in, strain_of
)
from trickwise.robots.bridge.sayc.measures cimport (
    HCP, LENGTH, POINTS, SUPPORT, allow_any_hand, ranges_t
)
from trickwise.robots.bridge.sayc.system cimport ARTIFICIAL, GAME_FORCE


ctypedef struct bidder_t:
    ranges_t shown
    uint64_t said, once_said  # The tags of the latest call, and of all calls.
    uint8_t call  # The latest, or CALLS before the first.
    uint8_t bids  # Calls other than a pass.
    uint8_t suits, latest_suit  # Bid naturally, as bits.

ctypedef struct position_t:
    bidder_t bidders[4]
    int turn
    int vulnerable  # Bit 0 for the dealer's side, and bit 1 for the other.
    int bid, bidder, doubled

ctypedef struct reading_t:
    # What one call says.
    ranges_t shown  # Together with the same seat's earlier calls.
    uint64_t tags
    int row  # Or -1 if the system has no meaning for it.
    bint is_heard  # The system understands the call, but would never make it.
    int suits  # Those whose length the call's rows speak of, as bits.


cdef inline void start_auction(position_t* position, int vulnerable) noexcept nogil:
    cdef int seat
    cdef bidder_t* bidder
    position.turn = position.bidder = position.doubled = 0
    position.bid, position.vulnerable = PASS, vulnerable
    for seat in range(4):
        bidder = &position.bidders[seat]
        allow_any_hand(&bidder.shown)
        bidder.said = bidder.once_said = bidder.bids = bidder.suits = bidder.latest_suit = 0
        bidder.call = CALLS


cdef inline bint is_artificial(const position_t* position) noexcept nogil:
    """Whether the last bid is in a suit that its bidder does not mean to play in."""
    cdef const bidder_t* bidder = &position.bidders[position.bidder]
    cdef int playable = bidder.suits | position.bidders[position.bidder ^ 2].suits | bit(NOTRUMP)
    if bidder.call != position.bid or holds(playable, strain_of(position.bid)):
        return False
    return bidder.said & ARTIFICIAL != 0


cdef inline void make_call(position_t* position, int call, const reading_t* reading) noexcept nogil:
    cdef bidder_t* bidder = &position.bidders[position.turn]
    bidder.shown = reading.shown
    bidder.said = reading.tags
    bidder.once_said |= reading.tags
    bidder.call = call
    bidder.bids = min(31, bidder.bids + (call != PASS))
    if call >= FIRST_BID:
        position.bid, position.bidder, position.doubled = call, position.turn, 0
        if strain_of(call) != NOTRUMP and not reading.tags & ARTIFICIAL:
            bidder.latest_suit = bit(strain_of(call))
            bidder.suits |= bidder.latest_suit
    elif call != PASS:
        position.doubled = call
        if call == DOUBLE and is_artificial(position):  # Such a double shows the suit.
            bidder.suits |= bit(strain_of(position.bid))
    position.turn = (position.turn + 1) & 3


cdef inline const bidder_t* bidder_at(const position_t* position, int where) noexcept nogil:
    """ME, LHO, PARTNER or RHO, as seen by the seat whose turn it is."""
    return &position.bidders[(position.turn + where) & 3]


cdef inline bint game_reached(const position_t* position) noexcept nogil:
    return position.bid >= FIRST_BID and position.bid >= game_in(strain_of(position.bid))


cdef inline bint in_game_force(const position_t* position, int seat) noexcept nogil:
    """Whether the side of `seat` has promised a game and not yet bid it."""
    cdef uint64_t said = position.bidders[seat].once_said | position.bidders[seat ^ 2].once_said
    return said & GAME_FORCE != 0 and not game_reached(position)


# Partner may have shown strength on any of three scales. These two estimate it on the scale
# asked for: a trump fit is worth a point or two more than the same cards in notrump.

cdef inline int least(const ranges_t* shown, int measure) noexcept nogil:
    cdef int suit, points = shown.low[POINTS]
    cdef bint with_trumps = SUPPORT <= measure < SUPPORT + 4
    if not (with_trumps or measure == HCP or measure == POINTS):
        return shown.low[measure]
    for suit in range(4):
        points = max(points, shown.low[SUPPORT + suit] - 2)
    if not with_trumps:
        return points
    cdef int trumps = shown.low[LENGTH + measure - SUPPORT]
    if shown.low[measure] > shown.low[HCP]:
        points -= 1  # Distribution has been counted already.
    return max(shown.low[measure], points + 1, shown.low[HCP] + 2 * trumps - 9)


cdef inline int most(const ranges_t* shown, int measure) noexcept nogil:
    if SUPPORT <= measure < SUPPORT + 4:
        return min(shown.high[measure], shown.high[HCP] + 2)
    return shown.high[HCP] if measure == POINTS else shown.high[measure]
