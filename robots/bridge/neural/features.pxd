# The facts about a hand and an auction that the network bids by. Each picks one row of weights.
# Seats count clockwise from the one on turn, so the network need not know where it sits.

from trickwise.core.bits cimport cardset_t, count, length, rank_cards, suit_cards
from trickwise.core.bridge.auction cimport (
    CALLS, DOUBLE, FIRST_BID, NOTRUMP, PASS, bridge_t, is_vulnerable, level_of, strain_of
)
from trickwise.core.hand cimport ACE, KING, NINE, TEN, hcp


cdef enum:
    BIDS = 35
    NO_SUIT = 5
    MOST_FACTS = 40 + 4 * BIDS  # Each bid adds two, and one each for its double and redouble.
    MOST_SCALES = 32

ctypedef struct facts_t:
    int count
    int end  # The first row after the ranges so far.
    int rows[MOST_FACTS]
    int scales  # The first ranges are scales, such as of points, on which neighbours are alike.
    int scale_sizes[MOST_SCALES]

ctypedef struct history_t:
    int opening, opener, passes_before_opening
    int bid, doubled, bidder, passes
    int last_call[4]
    int first_suit[4]
    int last_suit[4]


cdef inline void add_row(facts_t* facts, int row) noexcept nogil:
    facts.rows[facts.count] = facts.end + row
    facts.count += 1


cdef inline void add_fact(facts_t* facts, int value, int values) noexcept nogil:
    """A negative value adds no row, and any beyond the last counts as the last."""
    if value >= 0:
        add_row(facts, min(value, values - 1))
    facts.end += values


cdef inline void add_scale(facts_t* facts, int value, int values) noexcept nogil:
    add_fact(facts, value, values)
    facts.scale_sizes[facts.scales] = values
    facts.scales += 1


cdef inline void add_length(facts_t* facts, cardset_t hand, int strain) noexcept nogil:
    add_scale(facts, length(hand, strain) if strain < NOTRUMP else -1, 7)


cdef inline void describe_hand(
    facts_t* facts, cardset_t hand, const history_t* past
) noexcept nogil:
    """The hand alone, and how it fits the suits that have been bid."""
    cdef int suit, seat, longest = 0, second = 0, shortest = 13
    cdef int strain = strain_of(past.bid) if past.bid != PASS else NO_SUIT
    cdef bint is_theirs = past.bidder & 1
    for suit in range(4):
        add_scale(facts, length(hand, suit), 9)
        second = max(second, min(longest, length(hand, suit)))
        longest, shortest = max(longest, length(hand, suit)), min(shortest, length(hand, suit))
    add_scale(facts, hcp(hand), 28)
    add_scale(facts, 2 * count(hand & rank_cards(ACE)) + count(hand & rank_cards(KING)), 10)
    add_scale(facts, count(hand & (rank_cards(TEN) | rank_cards(NINE))), 5)
    add_scale(facts, longest - 4, 5)
    add_scale(facts, longest + second - 7, 6)
    add_scale(facts, shortest, 4)
    for seat in range(1, 4):
        add_length(facts, hand, past.last_suit[seat])
    add_length(facts, hand, past.first_suit[2])
    add_length(facts, hand, strain if is_theirs else NO_SUIT)
    add_length(facts, hand, NO_SUIT if is_theirs else strain)
    add_scale(facts, hcp(hand & suit_cards(strain)) if strain < NOTRUMP and is_theirs else -1, 8)
    add_scale(facts, past.bid - FIRST_BID, BIDS)
    for suit in range(4):
        add_fact(facts, hand >> 16 * suit + TEN & 31, 32)


cdef inline void read_history(const bridge_t* bridge, int calls, history_t* past) noexcept nogil:
    cdef int at, call, seat
    past.opening = past.bid = PASS
    past.opener = past.passes_before_opening = past.doubled = past.bidder = past.passes = 0
    for seat in range(4):
        past.last_call[seat] = -1
        past.first_suit[seat] = past.last_suit[seat] = NO_SUIT
    for at in range(calls):
        call, seat = bridge.calls[at], (at - calls) & 3
        past.last_call[seat] = call
        if call >= FIRST_BID:
            if past.opening == PASS:
                past.opening, past.opener, past.passes_before_opening = call, seat, at
            past.bid, past.doubled, past.bidder = call, 0, seat
            if strain_of(call) != NOTRUMP:
                past.last_suit[seat] = strain_of(call)
                if past.first_suit[seat] == NO_SUIT:
                    past.first_suit[seat] = strain_of(call)
        elif call != PASS:
            past.doubled = call
        past.passes = past.passes + 1 if call == PASS else 0


cdef inline void describe_calls(facts_t* facts, const bridge_t* bridge, int calls) noexcept nogil:
    """Who made each bid, double and redouble, and whether a seat named a strain once or more."""
    cdef int at, call, seat, naming, bid = 0
    cdef bint was_named[20]  # By strain and seat.
    for at in range(20):
        was_named[at] = False
    for at in range(calls):
        call, seat = bridge.calls[at], (at - calls) & 3
        if call >= FIRST_BID:
            bid = call - FIRST_BID
            add_row(facts, 4 * bid + seat)
            naming = 4 * strain_of(call) + seat
            add_row(facts, 8 * BIDS + 2 * naming + was_named[naming])
            was_named[naming] = True
        elif call == DOUBLE:
            add_row(facts, 4 * (BIDS + bid) + seat)
        elif call != PASS:
            add_row(facts, 8 * BIDS + 40 + seat)
    facts.end += 8 * BIDS + 44


cdef inline int describe(
    facts_t* facts, const bridge_t* bridge, int calls, int seat, cardset_t hand
) noexcept nogil:
    """The facts for `seat` after the auction's first `calls`. Returns the highest bid by then."""
    cdef history_t past
    cdef int other
    facts.count = facts.end = facts.scales = 0
    read_history(bridge, calls, &past)
    describe_hand(facts, hand, &past)
    add_fact(facts, 2 * is_vulnerable(bridge, seat) + is_vulnerable(bridge, seat + 1), 4)
    cdef bint is_open = past.bid != PASS
    add_fact(facts, 4 * past.passes_before_opening + past.opener if is_open else 16 + calls, 20)
    add_fact(facts, 2 * (past.opening - FIRST_BID) + (past.opener & 1), 2 * BIDS)
    add_fact(facts, 12 * past.doubled + 4 * past.passes + past.bidder if is_open else -1, 36)
    add_fact(facts, 2 * level_of(past.bid) - 2 + (past.bidder & 1) if is_open else -1, 14)
    for other in range(4):
        add_fact(facts, past.last_call[other], CALLS)
    describe_calls(facts, bridge, calls)
    return past.bid
