# The auction, and bridge's part of a view.

from libc.stdint cimport uint8_t

from trickwise.core.bits cimport bit, cardset_t, only_if
from trickwise.core.hand cimport HEARTS
from trickwise.core.rulebook cimport MAX_OPENING
from trickwise.core.view cimport view_t


# Bids follow these, from 1C to 7NT. Strains 0 to 3 are the suits.
cdef enum:
    PASS, DOUBLE, REDOUBLE, FIRST_BID
    CALLS = 38
    NOTRUMP = 4

ctypedef struct bridge_t:
    cardset_t dummy  # Dummy's cards, once faced.
    cardset_t partner_hand  # For the declaring side, the other of its two hands.
    int vulnerable  # Bit 0 for North-South, bit 1 for East-West.
    int bid  # The highest so far, or PASS.
    int doubled  # 0, 1 or 2.
    int declarer  # Who would play `bid`.
    int length
    uint8_t first_to_name[2][5]  # By side and strain: the seat plus one, or 0.
    uint8_t calls[MAX_OPENING]  # From the dealer's.


cdef inline bridge_t* bridge_of(const view_t* view) noexcept nogil:
    return <bridge_t*>view.game


cdef inline int bid_of(int level, int strain) noexcept nogil:
    return FIRST_BID + 5 * (level - 1) + strain


cdef inline int level_of(int bid) noexcept nogil:
    return (bid - FIRST_BID) // 5 + 1


cdef inline int strain_of(int bid) noexcept nogil:
    return (bid - FIRST_BID) % 5


cdef inline int game_in(int strain) noexcept nogil:
    return bid_of(3 if strain == NOTRUMP else 4 if strain >= HEARTS else 5, strain)


cdef inline int contract_code(const bridge_t* bridge) noexcept nogil:
    return 3 * (bridge.bid - FIRST_BID) + bridge.doubled


cdef inline bint is_vulnerable(const bridge_t* bridge, int seat) noexcept nogil:
    return bridge.vulnerable >> (seat & 1) & 1


cdef inline cardset_t legal_calls(const bridge_t* bridge, int seat) noexcept nogil:
    """The calls that are legal now, by Laws 18 and 19."""
    cdef bint theirs = (bridge.declarer ^ seat) & 1
    return (
        bit(PASS)
        | bit(CALLS) - bit(max(bridge.bid + 1, <int>FIRST_BID))
        | only_if((bridge.bid != PASS) & theirs & (bridge.doubled == 0), bit(DOUBLE))
        | only_if((not theirs) & (bridge.doubled == 1), bit(REDOUBLE))
    )


cdef inline void add_call(bridge_t* bridge, int seat, int call) noexcept nogil:
    cdef uint8_t* first_to_name
    bridge.calls[bridge.length] = call
    bridge.length += 1
    if call >= FIRST_BID:
        first_to_name = &bridge.first_to_name[seat & 1][strain_of(call)]
        if not first_to_name[0]:
            first_to_name[0] = seat + 1
        bridge.bid = call
        bridge.doubled = 0
        bridge.declarer = first_to_name[0] - 1
    elif call != PASS:
        bridge.doubled = call


cdef inline bint auction_is_over(const bridge_t* bridge) noexcept nogil:
    """Law 22: three passes in a row, once everyone has called."""
    cdef int end = bridge.length
    return end >= 4 and not bridge.calls[end - 1] | bridge.calls[end - 2] | bridge.calls[end - 3]
