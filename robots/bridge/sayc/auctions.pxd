# Whole auctions in the Yellow Card's terms. Any thread may call these.

from libc.stdint cimport uint8_t

from trickwise.core.bits cimport cardset_t
from trickwise.core.bridge.auction cimport bridge_t
from trickwise.robots.bridge.sayc.position cimport position_t, reading_t


ctypedef struct shown_t:
    # Both ends are included. Lengths go by suit, from clubs.
    uint8_t min_hcp, max_hcp
    uint8_t min_length[4]
    uint8_t max_length[4]


# For search robots: fill `shown[0]` to `shown[3]`, North to West, with what each seat has shown.
# The ranges are true of a seat that bids this system. Of any other they may be false, even so
# false that no deal fits them. A call with no meaning here shows nothing.
cdef void read_auction(const bridge_t* bridge, int dealer, shown_t* shown) noexcept nogil

# The call that `hand` makes next. It is always legal.
cdef int next_call(const bridge_t* bridge, cardset_t hand) noexcept nogil

# The position after the auction, and what its last call said.
cdef void read_last_call(
    const bridge_t* bridge, position_t* position, reading_t* reading
) noexcept nogil
