# Cards as bits. A card is 16 * suit + rank, and a set of cards (or of calls) is 64 bits.

from libc.stdint cimport uint64_t

ctypedef uint64_t cardset_t

cdef extern from * nogil:
    """
    #define TW_EACH_BYTE 0x0101010101010101ULL

    static inline uint64_t tw_byte_counts(uint64_t x) {
        x -= (x >> 1) & (0x55 * TW_EACH_BYTE);
        x = (x & (0x33 * TW_EACH_BYTE)) + ((x >> 2) & (0x33 * TW_EACH_BYTE));
        return (x + (x >> 4)) & (0x0F * TW_EACH_BYTE);
    }

    /* A portable x86-64 build may not assume POPCNT or PDEP, so it asks once, on loading.
       The first two generations of Zen have PDEP, but a very slow one. */
    #if defined(__x86_64__) && defined(__linux__)
    #define TW_ASKS_PROCESSOR
    static int tw_has_popcnt, tw_has_pdep;
    __attribute__((constructor)) static void tw_ask_processor(void) {
        if (getenv("TRICKWISE_PLAIN_BITS")) return;  /* For testing the other way. */
        __builtin_cpu_init();
        tw_has_popcnt = __builtin_cpu_supports("popcnt");
        tw_has_pdep = __builtin_cpu_supports("bmi2")
            && !__builtin_cpu_is("amdfam15h") && !__builtin_cpu_is("amdfam17h");
    }
    #endif
    static inline int tw_count(uint64_t x) {
    #ifdef TW_ASKS_PROCESSOR
        if (__builtin_expect(tw_has_popcnt, 1)) {
            __asm__ volatile("popcnt %0, %0" : "+r"(x) : : "cc");
            return (int)x;
        }
        return (int)((tw_byte_counts(x) * TW_EACH_BYTE) >> 56);
    #else
        return __builtin_popcountll(x);
    #endif
    }

    /* The first byte of `totals` that exceeds n. */
    static inline int tw_first_above(uint64_t totals, uint64_t n) {
        uint64_t above = (totals + (127 - n) * TW_EACH_BYTE) & (0x80 * TW_EACH_BYTE);
        return __builtin_ctzll(above) >> 3;
    }

    /* Find the byte, then the bit, by running totals: a loop's end could not be predicted. */
    static inline int tw_nth(uint64_t x, int n) {
    #ifdef TW_ASKS_PROCESSOR
        if (__builtin_expect(tw_has_pdep, 1)) {
            __asm__ volatile("pdep %0, %1, %0" : "+r"(x) : "r"(1ULL << n));
            return __builtin_ctzll(x);
        }
    #endif
        uint64_t totals = tw_byte_counts(x) * TW_EACH_BYTE;
        int shift = 8 * tw_first_above(totals, n);
        uint64_t left = n - (((totals << 8) >> shift) & 0xFF);
        uint64_t spread = (((x >> shift) & 0xFF) * TW_EACH_BYTE) & 0x8040201008040201ULL;
        uint64_t ones = ((spread + 0x7F * TW_EACH_BYTE) >> 7) & TW_EACH_BYTE;
        return shift + tw_first_above(ones * TW_EACH_BYTE, left);
    }

    #define tw_last(x) (63 - __builtin_clzll(x))

    /* Compilers for x86-64 would branch here, and cards make branches unpredictable. */
    static inline uint64_t tw_either(uint64_t test, uint64_t yes, uint64_t no) {
    #ifdef __x86_64__
        __asm__("test %1, %1; cmovz %2, %0" : "+r"(yes) : "r"(test), "r"(no) : "cc");
        return yes;
    #else
        return test ? yes : no;
    #endif
    }
    """
    int count "tw_count"(cardset_t cards)
    # These three need a member to exist. They go by code: suit first, then rank.
    int nth "tw_nth"(cardset_t cards, int n)
    int first "__builtin_ctzll"(cardset_t cards)
    int last "tw_last"(cardset_t cards)
    # `yes if test else no`, without a branch for the processor to guess wrongly.
    cardset_t either "tw_either"(cardset_t test, cardset_t yes, cardset_t no)


cdef inline cardset_t bit(int card) noexcept nogil:
    return (<cardset_t>1) << card


cdef inline bint holds(cardset_t cards, int card) noexcept nogil:
    return (cards >> card) & 1


cdef inline cardset_t only_if(bint condition, cardset_t cards) noexcept nogil:
    return cards & -<cardset_t>(condition != 0)


cdef inline cardset_t prefer(cardset_t cards, cardset_t wanted) noexcept nogil:
    """Those of `cards` that are wanted, or all of them if none is."""
    return either(cards & wanted, cards & wanted, cards)


cdef inline int card_of(int suit, int rank) noexcept nogil:
    return 16 * suit + rank


cdef inline int suit_of(int card) noexcept nogil:
    return card >> 4


cdef inline int rank_of(int card) noexcept nogil:
    return card & 15


cdef inline cardset_t suit_cards(int suit) noexcept nogil:
    return (<cardset_t>0xFFFF) << (16 * suit)


cdef inline cardset_t rank_cards(int rank) noexcept nogil:
    return (<cardset_t>0x0001000100010001) << rank


cdef inline int length(cardset_t cards, int suit) noexcept nogil:
    return count(cards & suit_cards(suit))


cdef inline cardset_t ranks_in(cardset_t cards) noexcept nogil:
    cards |= cards >> 32
    return (cards | cards >> 16) & 0xFFFF


cdef inline int lowest(cardset_t cards) noexcept nogil:
    """The card of lowest rank, in the lowest such suit. `cards` must not be empty."""
    return first(cards & rank_cards(first(ranks_in(cards))))


cdef inline int highest(cardset_t cards) noexcept nogil:
    """The card of highest rank, in the highest such suit. `cards` must not be empty."""
    return last(cards & rank_cards(last(ranks_in(cards))))
