# Which card to try first, by a network that training/ordering.py fitted to the cost of searches.
#
# Each fact picks a row of 16 bytes, and a card's rows are added up. Its merit is the sum of the
# first eight less that of the rest, with negative ones counted as zero. It affects only the speed.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from trickwise.core.bits cimport cardset_t, first, holds
from trickwise.core.bridge.solver.position cimport (
    higher_than, length_of, position_t, suit_around, suit_bits, trick_t, trumps_of
)


cdef extern from * nogil:
    """
    typedef signed char tw_row __attribute__((vector_size(16), aligned(1)));
    typedef uint64_t tw_two_words __attribute__((vector_size(16)));
    #define tw_add_row(sum, row) (*(sum) += *(row))

    static CYTHON_INLINE int tw_merit(const tw_row* sum) {
        const uint64_t ones = 0x0001000100010001ULL;
        tw_two_words bytes = (tw_two_words)(*sum & (*sum > 0));
        tw_two_words pairs = (bytes & 0xFF * ones) + (bytes >> 8 & 0xFF * ones);
        return (pairs[0] + 256 * ones - pairs[1]) * ones >> 48;
    }
    """
    ctypedef struct row_t "tw_row":
        pass
    void add_row "tw_add_row"(row_t* sum, const row_t* row)
    int merit "tw_merit"(const row_t* sum)

cdef enum:
    SHAPES = 1 << 12

ctypedef struct shape_t:
    uint8_t up_to_3, gaps, sizes

ctypedef struct facts_t:
    row_t sum
    const shape_t* shapes
    const row_t* rows  # The start of the next fact's.
    const row_t** picked  # For training, where to list the rows. Otherwise NULL.

# What a card is used for.
cdef enum:
    LEAD, LEAD_TRUMP, LEAD_SIDE, FOLLOW  # FOLLOW is for the second seat, and two more come after.
    RUFF = 6
    DISCARD, USES


cdef inline void start_facts(
    facts_t* facts, const row_t* rows, const shape_t* shapes, const row_t** picked
) noexcept nogil:
    memset(&facts.sum, 0, sizeof(row_t))
    facts.rows, facts.shapes, facts.picked = rows, shapes, picked


cdef inline void note(facts_t* facts, int value, int values) noexcept nogil:
    add_row(&facts.sum, facts.rows + value)
    if facts.picked:
        facts.picked[0] = facts.rows + value
        facts.picked += 1
    facts.rows += values


cdef inline int holders(const position_t* position, int seat, int suit, int cards) noexcept nogil:
    """Two bits for each of a suit's top cards, which say who holds it."""
    cdef cardset_t theirs = position.hands[seat ^ 1] | position.hands[seat ^ 3]
    cdef cardset_t late = position.hands[seat ^ 2] | position.hands[seat + 3 & 3]
    cdef int top = (1 << cards) - 1
    return theirs >> 16 * suit & top | (late >> 16 * suit & top) << cards


cdef inline int lengths_in(const position_t* position, int seat, int suit) noexcept nogil:
    """Three bits for each hand's length in a suit, up to seven."""
    cdef uint64_t ones = 0x0001000100010001ULL
    cdef uint64_t each = position.lengths >> 16 * seat | position.lengths << (-16 * seat & 63)
    each >>= 4 * suit
    each = (each | (each >> 3 & ones) * 7) & 7 * ones
    return each * 0x0010008004002000ULL >> 52  # Gathers them.


cdef inline int reply(
    const position_t* position, int seat, cardset_t led, cardset_t beating
) noexcept nogil:
    """A hand can only follow low (0), can follow higher (1), must discard (2) or can ruff (3)."""
    cdef cardset_t hand = position.hands[seat & 3]
    cdef bint is_void = not hand & led
    return 2 * is_void + (beating & hand & (led | -<cardset_t>is_void) != 0)


cdef inline int up_to_two(cardset_t cards) noexcept nogil:
    return (cards != 0) + (cards & cards - 1 != 0)


cdef inline int outline(const position_t* position, int suit) noexcept nogil:
    cdef int top = holders(position, 0, suit, 2) + 16 * (suit_bits(suit) == position.trumps)
    cdef int ours = min(length_of(position, 0, suit), 2) + 3 * min(length_of(position, 2, suit), 2)
    cdef int theirs = min(length_of(position, 1, suit), length_of(position, 3, suit), 2)
    return top + 32 * ours + 288 * theirs


cdef inline void describe_turn(
    facts_t* facts, const position_t* position, const trick_t* trick, int seat
) noexcept nogil:
    cdef int need = position.left + 1 - position.need if seat & 1 else position.need
    cdef int spare = position.left - need, suit = position.trump_suit, later, replies = 0
    cdef bint has_trumps = position.trumps != 0
    note(facts, min(need - 1, 5) + 6 * min(spare, 5) + 36 * has_trumps + 72 * seat, 288)
    cdef int lengths = facts.shapes[lengths_in(position, seat, suit)].up_to_3
    note(facts, has_trumps * lengths + 256 * seat, 1024)
    note(facts, has_trumps * (1 + holders(position, seat, suit, 3)) + 65 * seat, 260)
    if seat:
        for later in range(seat + 1, 4):
            replies = 4 * replies + reply(position, later, trick.led, trick.beating)
        replies += 16 * (trick.winner == seat ^ 2) + 32 * (trick.led == position.trumps)
    else:
        for suit in range(4):
            replies += holds(position.hands[0], 16 * suit) + 4 * holds(position.hands[2], 16 * suit)
    note(facts, replies + 64 * seat, 256)
    for suit in range(0 if seat else 4):  # A leader looks at every suit, and they share their rows.
        note(facts, outline(position, suit) + 864 * has_trumps, 0)
    facts.rows += 1728


cdef inline cardset_t lowest_in_suits(cardset_t cards) noexcept nogil:
    cdef uint64_t ones = 0x0001000100010001ULL
    cdef cardset_t higher = cards >> 1 & 0x7FFF * ones
    higher |= higher >> 1 & 0x7FFF * ones
    higher |= higher >> 2 & 0x3FFF * ones
    higher |= higher >> 4 & 0x0FFF * ones
    return cards & ~(higher | higher >> 8 & 0x00FF * ones)


cdef inline cardset_t likely_cards(const trick_t* trick, int seat, cardset_t cards) noexcept nogil:
    """Those that are worth ranking. Keeping to these also makes positions recur more often."""
    if not seat:
        return cards
    cdef cardset_t winners = cards & trick.beating
    cdef cardset_t likely = lowest_in_suits(cards) | lowest_in_suits(winners)
    return likely if seat == 3 else likely | winners & -winners


cdef inline int use_of(
    const position_t* position, const trick_t* trick, int seat, int suit
) noexcept nogil:
    cdef cardset_t cards = suit_bits(suit)
    if not seat:
        return LEAD_TRUMP if cards == position.trumps else LEAD_SIDE if position.trumps else LEAD
    if cards == trick.led:
        return FOLLOW + seat - 1
    return RUFF if cards == position.trumps else DISCARD


cdef inline int near(int difference) noexcept nogil:
    return min(max(difference, -2), 2) + 2


cdef inline void fill_shapes(shape_t* shapes) noexcept nogil:
    """Work out the facts about a suit's lengths, for each value of `lengths_in`."""
    cdef int at, own, left, partner, right
    for at in range(SHAPES):
        own, left, partner, right = at & 7, at >> 3 & 7, at >> 6 & 7, at >> 9
        shapes[at].up_to_3 = min(own, 3) + 4 * min(left, 3) + 16 * min(partner, 3)
        shapes[at].up_to_3 += 64 * min(right, 3)
        shapes[at].gaps = near(own - left) + 5 * near(own - right) + 25 * near(own - partner)
        shapes[at].sizes = near(partner - max(left, right)) + 5 * min(own, 5)
        shapes[at].sizes += 30 * min(left + right, 7)


cdef inline void describe_suit(
    facts_t* facts, const position_t* position, int seat, int suit, int use
) noexcept nogil:
    cdef const shape_t* shape = &facts.shapes[lengths_in(position, seat, suit)]
    note(facts, shape.up_to_3 + 256 * use, 256 * USES)
    note(facts, holders(position, seat, suit, 4) + 256 * use, 256 * USES)
    note(facts, shape.gaps + 125 * use, 125 * USES)
    note(facts, shape.sizes + 240 * use, 240 * USES)


cdef inline void describe_card(
    facts_t* facts, const position_t* position, const trick_t* trick, int seat, int card, int use
) noexcept nogil:
    if use == DISCARD:  # Only a suit's lowest card is considered.
        return
    cdef cardset_t suit = suit_around(card), own = position.hands[seat] & suit
    cdef cardset_t higher = higher_than(card), lower = suit & ~higher & ~(<cardset_t>1 << card)
    cdef cardset_t left = position.hands[seat + 1 & 3], partner = position.hands[seat ^ 2]
    cdef cardset_t right = position.hands[seat + 3 & 3], led = suit
    if seat:
        led, right = trick.led, right & ~trick.played
        left, partner = left & ~trick.played, partner & ~trick.played
    cdef int over = up_to_two(left & higher) + 3 * up_to_two(partner & higher)
    cdef int under = (left & lower != 0) + 2 * (partner & lower != 0) + 4 * (right & lower != 0)
    note(facts, over + 9 * up_to_two(right & higher) + 27 * under + 216 * use, 216 * USES)
    cdef int place = min(card & 15, 7) + 8 * up_to_two(own & lower) + 24 * up_to_two(own & higher)
    note(facts, place + 72 * (own << 1 >> card & 1) + 144 * use, 144 * USES)
    cdef bint wins = not seat or trick.beating >> card & 1
    cdef cardset_t beating = higher | position.trumps & ~suit if wins else trick.beating
    cdef int later, replies = 0
    for later in range(seat + 1, 4):
        replies = 4 * replies + reply(position, later, led, beating)
    if seat:
        replies += 16 * wins + 32 * (own & lower & trick.beating != 0)
    note(facts, replies + 64 * (seat if use >= RUFF else 0) + 256 * use, 256 * USES)


cdef inline int row_count() noexcept nogil:
    return 288 + 1024 + 260 + 256 + 1728 + (256 + 256 + 125 + 240 + 216 + 144 + 256) * USES
