# A hand as a row of small numbers, and a set of hands as a range for each number.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from trickwise.core.bits cimport cardset_t, count, first, length, rank_cards
from trickwise.core.hand cimport ACE, JACK, KING, QUEEN, TEN, hcp, is_stopped


cdef enum:
    HCP, POINTS, RULE_OF_20, SHORTNESS, ACES, KINGS, CONTROLS, LOSERS
    # Each of these starts four measures, one a suit.
    LENGTH = 8
    SUPPORT = 12
    QUALITY = 16
    STOPPER = 20
    LONGEST = 24
    DEFENCE = 28
    CONTROL = 32
    TOP_HONOURS = 36
    TENS = 40
    MEASURES = 48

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


cdef inline int losers(cardset_t holding, int size) noexcept nogil:
    """The losing trick count: each of the first three rounds that no honour covers."""
    cdef int rounds = min(size, 3)
    return rounds - count(holding >> ACE + 1 - rounds)


cdef inline void measure(cardset_t hand, uint8_t* measures) noexcept nogil:
    cdef int suit, size, points = hcp(hand)
    cdef int longest = 0, most = 0, second = 0, extra = 0, shortness = 0, ruffs = 0, halves = 0
    cdef int aces = count(hand & rank_cards(ACE)), kings = count(hand & rank_cards(KING))
    cdef int shape, wasted = 0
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
        holding = hand >> 16 * suit & 0xFFFF
        quick[suit] = quick_half_tricks(holding, size)
        halves += quick[suit]
        wasted += size <= 2 and holding >> JACK != 0 and holding >> ACE + 1 - size == 0
        measures[LOSERS] += losers(holding, size)
    # With trumps, aces are worth more than their points, and queens and jacks less.
    cdef int prime = 2 * aces - count(hand & (rank_cards(QUEEN) | rank_cards(JACK)))
    cdef int adjustment = (prime >= 3) - (prime <= -3)
    for suit in range(4):
        holding, size = hand >> 16 * suit & 0xFFFF, measures[LENGTH + suit]
        shape = (size >= 3) * (shortness - wasted + adjustment) + (size >= 4) * ruffs
        measures[SUPPORT + suit] = points + max(0, shape + max(0, size - 5))
        measures[CONTROL + suit] = 2 if not size or holding >> ACE else size == 1 or holding >> KING
        measures[TOP_HONOURS + suit] = count(holding >> QUEEN)
        measures[QUALITY + suit] = quality(holding)
        measures[STOPPER + suit] = is_stopped(holding)
        measures[DEFENCE + suit] = (halves - quick[suit]) // 2 + trump_tricks(holding, size)
    measures[LONGEST + longest] = 1
    measures[HCP] = points
    measures[POINTS] = points + extra
    measures[RULE_OF_20] = points + most + second
    measures[SHORTNESS] = shortness
    measures[ACES], measures[KINGS], measures[CONTROLS] = aces, kings, 2 * aces + kings
    measures[TENS] = count(hand & rank_cards(TEN))


cdef inline void allow_any_hand(ranges_t* ranges) noexcept nogil:
    memset(ranges.low, 0, MEASURES)
    memset(ranges.high, UNLIMITED, MEASURES)


cdef extern from * nogil:
    """
    /* Sixteen measures at a time. No measure reaches 128, so signed bytes will do. */
    typedef signed char tw_bytes __attribute__((vector_size(16), aligned(1), may_alias));
    typedef uint64_t tw_words __attribute__((vector_size(16)));
    #define TW_BYTES(row, at) (((tw_bytes*)(row))[at])

    static inline int tw_any_below(const uint8_t* one, const uint8_t* other, int size) {
        tw_bytes found = {0};
        for (int at = 0; at < size / 16; at++) found |= TW_BYTES(one, at) < TW_BYTES(other, at);
        return (((tw_words)found)[0] | ((tw_words)found)[1]) != 0;
    }

    /* A bit for each measure in which `ranges` reach beyond `limits`. Both are lows, then highs. */
    static inline uint64_t tw_beyond(const uint8_t* ranges, const uint8_t* limits, int size) {
        const tw_bytes bits = {1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
        uint64_t found = 0;
        for (int at = 0; at < size / 16; at++) {
            tw_words marks = (tw_words)(bits & (
                (TW_BYTES(ranges, at) < TW_BYTES(limits, at))
                | (TW_BYTES(ranges + size, at) > TW_BYTES(limits + size, at))
            ));
            for (int half = 0; half < 2; half++)  /* The product's top byte sums the eight. */
                found |= (marks[half] * 0x0101010101010101u >> 56) << (16 * at + 8 * half);
        }
        return found;
    }

    static inline void tw_sort_pairs(
        const uint8_t* one, const uint8_t* other, uint8_t* lesser, uint8_t* greater, int size
    ) {
        for (int at = 0; at < size / 16; at++) {
            tw_bytes a = TW_BYTES(one, at), b = TW_BYTES(other, at), swap = (a ^ b) & (a > b);
            TW_BYTES(lesser, at) = a ^ swap;
            TW_BYTES(greater, at) = b ^ swap;
        }
    }
    """
    bint any_below "tw_any_below"(const uint8_t* one, const uint8_t* other, int size)
    uint64_t beyond "tw_beyond"(const uint8_t* ranges, const uint8_t* limits, int size)
    void sort_pairs "tw_sort_pairs"(
        const uint8_t* one, const uint8_t* other, uint8_t* lesser, uint8_t* greater, int size
    )


cdef inline bint admits(const ranges_t* ranges, const uint8_t* measures) noexcept nogil:
    return not (
        any_below(measures, ranges.low, MEASURES) | any_below(ranges.high, measures, MEASURES)
    )


cdef inline bint is_empty(const ranges_t* ranges) noexcept nogil:
    return any_below(ranges.high, ranges.low, MEASURES)


cdef inline ranges_t both(const ranges_t* one, const ranges_t* other) noexcept nogil:
    cdef ranges_t common, spanning
    sort_pairs(one.low, other.low, spanning.low, common.low, MEASURES)
    sort_pairs(one.high, other.high, common.high, spanning.high, MEASURES)
    return common


cdef inline ranges_t either(const ranges_t* one, const ranges_t* other) noexcept nogil:
    cdef ranges_t common, spanning
    sort_pairs(one.low, other.low, spanning.low, common.low, MEASURES)
    sort_pairs(one.high, other.high, common.high, spanning.high, MEASURES)
    return spanning


cdef inline bint exclude(ranges_t* ranges, const ranges_t* denied) noexcept nogil:
    """Take away the `denied` hands, where ranges can express that. False if no hand is left."""
    cdef uint64_t outside = beyond(<const uint8_t*>ranges, <const uint8_t*>denied, MEASURES)
    if not outside or outside & (outside - 1):
        return outside != 0
    cdef int at = first(outside)
    if denied.low[at] <= ranges.low[at] <= denied.high[at]:
        ranges.low[at] = denied.high[at] + 1
    elif denied.low[at] <= ranges.high[at] <= denied.high[at]:
        ranges.high[at] = denied.low[at] - 1
    return True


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
