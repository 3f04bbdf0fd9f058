# The tables as C arrays. Importing the module fills them, and nothing changes them afterwards.

from libc.stdint cimport int8_t, uint8_t, uint64_t


# What a situation can ask about. Each fact is a set: of calls, of tags, or of one number.
cdef enum:
    # Each of these starts four facts, for me, LHO, partner and RHO.
    CALLED = 0
    SAID = 4
    ONCE_SAID = 8
    BIDS = 12
    # Each of these starts four facts, one a suit.
    UNBID = 16
    THEIRS = 20
    PLAYING = 24
    REVERSE = 28
    I_HAVE = 32
    PARTNER_HAS = 36
    PARTNER_MAY_HAVE = 40
    LAST_BID = 44
    LEVEL, THEIR_BIDS, OURS, DOUBLED, FORCED, IN_GAME_FORCE, GAME_REACHED, BALANCING, FACTS

cdef enum:
    ME, LHO, PARTNER, RHO

# The ways to name suits. The first four are the suits themselves.
cdef enum:
    EACH = 4
    PARTNERS_SUIT, OWN_SUIT, THEIR_SUITS, UNBID_SUITS, UNBID_MAJORS, NO_SUIT, SUIT_NAMES

# Whose cards a condition counts.
cdef enum:
    ALONE, WITH_PARTNERS_LEAST, WITH_PARTNERS_MOST

# How high a row bids, when it does not give a level from 1 to 7.
cdef enum:
    NO_BID = 0
    CHEAPEST = 8
    JUMP, GAME

# The tags that the matcher itself acts on.
cdef enum:
    FORCING = 1
    GAME_FORCE = 2
    ARTIFICIAL = 4
    DEMANDS = FORCING | GAME_FORCE | ARTIFICIAL

ctypedef struct test_t:
    uint64_t members  # It passes if the fact holds one of these, or none if it is negated.
    uint8_t fact, suit, negated

ctypedef struct condition_t:
    uint8_t measure, suit, whose
    int8_t low, high

ctypedef struct span_t:
    int start, stop

ctypedef struct row_t:
    uint64_t tags
    span_t tests, conditions
    uint8_t level
    uint8_t strain  # A way to name a suit, NO_SUIT for notrump, or with NO_BID the call itself.
    uint8_t each  # The suits that EACH stands for in turn, as bits.
    uint8_t is_last  # It takes every hand that is left.

ctypedef struct section_t:
    span_t tests, rows

ctypedef struct system_t:
    test_t* tests
    condition_t* conditions
    row_t* rows
    section_t* sections
    int section_count


cdef const system_t* yellow_card() noexcept nogil
cdef str text_of(int row)
