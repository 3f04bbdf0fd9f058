# The ways to place the hidden cards, given how many each seat holds and which it cannot hold.

from trickwise.core.bits cimport cardset_t
from trickwise.core.randomness cimport rng_t


cdef enum:
    MOST_CARDS = 15  # Thirteen, and two from partner.

ctypedef struct layouts_t:
    # Set these, then call `count_layouts`.
    int viewer  # Its cards are all known, or else nothing is known of any card.
    cardset_t unplayed
    int sizes[4]
    cardset_t known[4]  # By seat, the cards that it is sure to hold.
    cardset_t barred[4]  # By seat, the cards that it cannot hold.

    cardset_t possible[4]  # By seat, the cards that it may or may not hold.
    cardset_t shared[3]  # The cards open to only two of the other seats: see `count_layouts`.
    cardset_t free  # The cards open to all three.
    int needs[4]  # Cards still to be given, clockwise from the viewer's left.
    double ways[MOST_CARDS + 1]  # By how many of `shared[0]` go to the viewer's left.
    double all_ways


cdef void count_layouts(layouts_t* layouts) noexcept nogil
# Fill `hands[0]` to `hands[3]`. Every layout is equally likely.
cdef void draw_layout(const layouts_t* layouts, rng_t* rng, cardset_t* hands) noexcept nogil
