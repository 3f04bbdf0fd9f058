# Bids and reads whole auctions by a system's tables. Any thread may call these.

from cpython.pythread cimport PyThread_type_lock
from libc.stdint cimport uint8_t, uint32_t

from trickwise.core.bits cimport cardset_t
from trickwise.core.bridge.auction cimport CALLS, bridge_t
from trickwise.robots.bridge.sayc.matcher cimport options_t
from trickwise.robots.bridge.sayc.position cimport position_t, reading_t
from trickwise.robots.bridge.sayc.system cimport System, system_t


ctypedef struct node_t:
    uint32_t after[CALLS]  # Where in the tree each call leads, or 0 if not worked out yet.
    position_t position
    bint is_by_the_book  # Some hand makes the latest call.
    options_t options  # Last, because a node in the tree keeps only the items in use.

# A system, with a tree of the positions that have been worked out in it.
ctypedef struct book_t:
    const system_t* system
    char* tree
    size_t used
    uint32_t roots[4]  # By vulnerability.
    PyThread_type_lock lock


cdef class Book:
    cdef book_t book
    cdef System system
    cdef readonly str text


cdef Book BUILT_IN_BOOK  # The Yellow Card.

# The node after an auction, which is valid until `give_back`.
cdef const node_t* borrow(
    book_t* book, const bridge_t* bridge, int dealer, node_t* spare
) noexcept nogil
cdef void give_back(book_t* book, const node_t* node, const node_t* spare) noexcept nogil

cdef enum:
    TOO_MANY_ROWS = 63

# The legal call that a hand with these measures makes next, or else TOO_MANY_ROWS.
# `row` is set to the row that gives it, or to -1.
cdef int next_call(
    book_t* book, const bridge_t* bridge, int dealer, const uint8_t* measures, int* row
) noexcept nogil

# How many of the calls of `seat` the system would not have made with `hand`.
cdef int calls_missed(
    book_t* book, const bridge_t* bridge, int dealer, int seat, cardset_t hand
) noexcept nogil

# The position after the auction, and what its last call said. North is the dealer.
cdef void read_last_call(
    const book_t* book, const bridge_t* bridge, position_t* position, reading_t* reading
) noexcept nogil
