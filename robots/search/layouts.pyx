"""Uniform layouts of the hidden cards, drawn by counting, so voids need no rejection sampling.

Call the other seats left, across and right. Once it is settled how the cards open to only two of
them divide, the number of layouts is a product of binomials and a multinomial.
"""

from trickwise.core.bits cimport bit, cardset_t, count
from trickwise.core.randomness cimport fraction, pick, rng_t


cdef double[65] RECIPROCALS  # Of the factorials.
RECIPROCALS[0] = 1
for _number in range(1, 65):
    RECIPROCALS[_number] = RECIPROCALS[_number - 1] / _number


cdef inline double inverse_factorial(int cards) noexcept nogil:
    return RECIPROCALS[cards] if cards >= 0 else 0


cdef inline double ways_with(const layouts_t* layouts, int x, int y, int z) noexcept nogil:
    """In proportion, the layouts where the first seat of each pair gets x, y and z of its cards."""
    cdef int rest_x = count(layouts.shared[0]) - x
    cdef int rest_y = count(layouts.shared[1]) - y
    cdef int rest_z = count(layouts.shared[2]) - z
    return (
        inverse_factorial(x) * inverse_factorial(rest_x)
        * inverse_factorial(y) * inverse_factorial(rest_y)
        * inverse_factorial(z) * inverse_factorial(rest_z)
        * inverse_factorial(layouts.needs[0] - x - y)
        * inverse_factorial(layouts.needs[1] - rest_x - z)
        * inverse_factorial(layouts.needs[2] - rest_y - rest_z)
    )


cdef void count_layouts(layouts_t* layouts) noexcept nogil:
    cdef cardset_t hidden = layouts.unplayed
    cdef cardset_t may[4]
    cdef int seat, turn, x, y, z
    for seat in range(4):
        hidden &= ~layouts.known[seat]
    for turn in range(4):
        seat = (layouts.viewer + 1 + turn) & 3
        may[turn] = hidden & ~layouts.barred[seat]
        if count(layouts.known[seat]) == layouts.sizes[seat]:
            may[turn] = 0
    layouts.free = may[0] & may[1] & may[2]
    layouts.shared[0] = may[0] & may[1] & ~may[2]
    layouts.shared[1] = may[0] & may[2] & ~may[1]
    layouts.shared[2] = may[1] & may[2] & ~may[0]
    hidden = layouts.free | layouts.shared[0] | layouts.shared[1] | layouts.shared[2]
    for turn in range(4):
        seat = (layouts.viewer + 1 + turn) & 3
        layouts.known[seat] |= may[turn] & ~hidden
        layouts.possible[seat] = may[turn] & hidden
        layouts.needs[turn] = layouts.sizes[seat] - count(layouts.known[seat])
    layouts.all_ways = 0
    for x in range(MOST_CARDS + 1):
        layouts.ways[x] = 0
        if x <= count(layouts.shared[0]):
            for y in range(count(layouts.shared[1]) + 1):
                for z in range(count(layouts.shared[2]) + 1):
                    layouts.ways[x] += ways_with(layouts, x, y, z)
        layouts.all_ways += layouts.ways[x]


cdef inline cardset_t some_of(cardset_t cards, int wanted, rng_t* rng) noexcept nogil:
    cdef cardset_t left = cards
    if wanted >= count(cards):
        return cards
    for _ in range(wanted):
        left ^= bit(pick(rng, left))
    return cards ^ left


cdef void draw_division(const layouts_t* layouts, rng_t* rng, int* taken) noexcept nogil:
    # Each loop keeps the last possible choice, in case rounding carries `lot` past the end.
    cdef double ways, lot = fraction(rng) * layouts.all_ways
    cdef int x, y, z
    for x in range(MOST_CARDS + 1):
        if layouts.ways[x]:
            taken[0] = x
            if lot < layouts.ways[x]:
                break
            lot -= layouts.ways[x]
    for y in range(count(layouts.shared[1]) + 1):
        for z in range(count(layouts.shared[2]) + 1):
            ways = ways_with(layouts, taken[0], y, z)
            if ways:
                taken[1], taken[2] = y, z
                if lot < ways:
                    return
                lot -= ways


cdef void draw_layout(const layouts_t* layouts, rng_t* rng, cardset_t* hands) noexcept nogil:
    cdef int[3] taken = [0, 0, 0]
    cdef cardset_t[4] given = [0, 0, 0, 0]
    cdef cardset_t cards, free = layouts.free
    cdef int pair, turn, seat
    draw_division(layouts, rng, taken)
    for pair in range(3):
        cards = some_of(layouts.shared[pair], taken[pair], rng)
        given[pair == 2] |= cards
        given[1 + (pair > 0)] |= layouts.shared[pair] ^ cards
    for turn in range(4):
        seat = (layouts.viewer + 1 + turn) & 3
        cards = some_of(free, layouts.needs[turn] - count(given[turn]), rng)
        free ^= cards
        hands[seat] = layouts.known[seat] | given[turn] | cards
