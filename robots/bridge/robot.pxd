from libc.stdint cimport uint8_t

from trickwise.core.bridge.auction cimport bridge_t
from trickwise.robots.base cimport Robot


# How far a seat's calls can be read, going by its convention card.
cdef enum:
    NO_CARD
    OTHER_SYSTEM
    YELLOW_CARD  # It says that it plays SAYC, with its own judgement.
    SAYC_TABLES  # It bids by `sayc`'s tables, or by others that are on its card.
    BBS_RULES  # It has exactly the card of `bbs`, and so makes the same calls.
    NEURAL_NETWORK  # It has exactly the card of `neural`, and so makes the same calls.

ctypedef struct bidders_t:
    uint8_t systems[4]  # One of the above for each seat, from North.
    void* books[4]  # A `book_t`, for a seat with tables of its own, or `neural`'s weights.


cdef class BridgeRobot(Robot):
    cdef bidders_t bidders  # At this table.
    cdef object books


# Returns the books that `bidders` points into. Keep them alive while it is in use.
cdef object read_conventions(tuple convention_cards, bidders_t* bidders)
# Fills in `bridge` from a list of calls, which is checked. North is the dealer.
cdef replay(auction, bridge_t* bridge)
