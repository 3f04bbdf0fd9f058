# A hand as a row of small numbers, and a set of hands as a range for each number.

from libc.stdint cimport uint8_t
from libc.string cimport memset

from trickwise.core.bits cimport cardset_t, count, length, rank_cards
from trickwise.core.hand cimport ACE, JACK, KING, QUEEN, TEN, hcp, is_stopped


cdef enum:
    HCP, POINTS, RULE_OF_20, SHORTNESS, ACES, KINGS
    # Each of these starts four measures, one a suit.
    LENGTH = 8
    SUPPORT = 12
    QUALITY = 16
    STOPPER = 20
    LONGEST = 24
    DEFENCE = 28
    MEASURES = 32

cdef enum:
    UNLIMITED = 63

ctypedef struct ranges_t:
    uint8_t low[MEASURES]
    uint8_t high[MEASURES]


cdef inline int quality(cardset_t holding) noexcept nogil:
    """3 with AKQ or four honours, 2 with two of the top three or three of five, 1 with two."""
    cdef int top = count(holding >> QUEEN), honours = count(holding >> TEN)
    if top == 3 or honours >= 4:
        return 3
    return 2 if top == 2 or honours == 3 else honours == 2


cdef inline int quick_half_tricks(cardset_t holding, int size) noexcept nogil:
    """AK 4, AQ 3, A or KQ 2, Kx 1. A long suit's second round would be ruffed."""
    cdef int king = holding >> KING & 1, queen = holding >> QUEEN & 1
    if holding >> ACE:
        return 2 + (size <= 5) * (2 if king else queen)
    return king * (2 <= size <= 5) * (1 + queen)


cdef inline int trump_tricks(cardset_t holding, int size) noexcept nogil:
    """What a defender can expect from honours guarded by length, and from length itself."""
    cdef int honours = (
        (holding >> ACE) + (holding >> KING & (size >= 2)) + (holding >> QUEEN & (size >= 3))
        + (holding >> JACK & (size >= 4))
    )
    return min(honours, 3) + max(0, size - 4)


cdef inline void measure(cardset_t hand, uint8_t* measures) noexcept nogil:
    cdef int suit, size, points = hcp(hand)
    cdef int longest = 0, most = 0, second = 0, extra = 0, shortness = 0, ruffs = 0, halves = 0
    cdef int quick[4]
    cdef cardset_t holding
    memset(measures, 0, MEASURES)
    for suit in range(4):
        size = length(hand, suit)
        measures[LENGTH + suit] = size
        second = max(second, min(size, most))
        if size >= most:
            longest, most = suit, size
        extra += max(0, size - 4)
        shortness += max(0, 3 - size)
        ruffs += size <= 1
        quick[suit] = quick_half_tricks(hand >> 16 * suit & 0xFFFF, size)
        halves += quick[suit]
    for suit in range(4):
        holding, size = hand >> 16 * suit & 0xFFFF, measures[LENGTH + suit]
        measures[SUPPORT + suit] = (
            points + (size >= 3) * shortness + (size >= 4) * ruffs + max(0, size - 5)
        )
        measures[QUALITY + suit] = quality(holding)
        measures[STOPPER + suit] = is_stopped(holding)
        measures[DEFENCE + suit] = (halves - quick[suit]) // 2 + trump_tricks(holding, size)
    measures[LONGEST + longest] = 1
    measures[HCP] = points
    measures[POINTS] = points + extra
    measures[RULE_OF_20] = points + most + second
    measures[SHORTNESS] = shortness
    measures[ACES] = count(hand & rank_cards(ACE))
    measures[KINGS] = count(hand & rank_cards(KING))


cdef inline void allow_any_hand(ranges_t* ranges) noexcept nogil:
    memset(ranges.low, 0, MEASURES)
    memset(ranges.high, UNLIMITED, MEASURES)


# These loops have no early exit, so that the C compiler turns them into vector instructions.

cdef inline bint admits(const ranges_t* ranges, const uint8_t* measures) noexcept nogil:
    cdef int at
    cdef uint8_t outside = 0
    for at in range(MEASURES):
        outside |= (measures[at] < ranges.low[at]) | (measures[at] > ranges.high[at])
    return not outside


cdef inline bint is_empty(const ranges_t* ranges) noexcept nogil:
    return not admits(ranges, ranges.low)


cdef inline ranges_t both(const ranges_t* one, const ranges_t* other) noexcept nogil:
    cdef int at
    cdef ranges_t common
    for at in range(MEASURES):
        common.low[at] = max(one.low[at], other.low[at])
        common.high[at] = min(one.high[at], other.high[at])
    return common


cdef inline ranges_t either(const ranges_t* one, const ranges_t* other) noexcept nogil:
    cdef int at
    cdef ranges_t spanning
    for at in range(MEASURES):
        spanning.low[at] = min(one.low[at], other.low[at])
        spanning.high[at] = max(one.high[at], other.high[at])
    return spanning


cdef inline bint exclude(ranges_t* ranges, const ranges_t* denied) noexcept nogil:
    """Take away the `denied` hands, where ranges can express that. False if no hand is left."""
    cdef uint8_t at, differs, differing = 0, where = 0
    cdef int each
    for each in range(MEASURES):
        differs = (ranges.low[each] < denied.low[each]) | (ranges.high[each] > denied.high[each])
        differing += differs
        where += differs * <uint8_t>each
    if differing == 1:
        at = where
        if denied.low[at] <= ranges.low[at] <= denied.high[at]:
            ranges.low[at] = denied.high[at] + 1
        elif denied.low[at] <= ranges.high[at] <= denied.high[at]:
            ranges.high[at] = denied.low[at] - 1
    return differing != 0


cdef inline void deduce(ranges_t* ranges) noexcept nogil:
    """Narrow the ranges by what each implies for the others."""
    cdef int suit, known = 0, most = min(37, ranges.high[HCP], ranges.high[POINTS])
    for suit in range(4):
        most = min(most, ranges.high[SUPPORT + suit])
        ranges.low[SUPPORT + suit] = max(ranges.low[SUPPORT + suit], ranges.low[HCP])
        ranges.high[LENGTH + suit] = min(ranges.high[LENGTH + suit], 13)
        if ranges.high[SHORTNESS] <= 1:
            ranges.low[LENGTH + suit] = max(ranges.low[LENGTH + suit], 2)
            ranges.high[LENGTH + suit] = min(ranges.high[LENGTH + suit], 5)
        known += ranges.low[LENGTH + suit]
    if known > 13:
        ranges.low[LENGTH] = UNLIMITED  # No such hand.
    ranges.high[HCP] = most
    ranges.low[POINTS] = max(ranges.low[POINTS], ranges.low[HCP])
