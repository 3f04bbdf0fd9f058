# The tables as C arrays. Nothing changes them once they are filled.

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
    AGREED = 44
    LAST_BID = 48
    LEVEL, THEIR_BIDS, UNBID_COUNT, MY_HCP, PARTNERS_HCP, PARTNERS_MOST_HCP, THEIR_FIT
    OURS, DOUBLED, FORCED, IN_GAME_FORCE, GAME_REACHED, BALANCING, VULNERABLE, THEY_ARE_VULNERABLE
    FACTS

cdef enum:
    ME, LHO, PARTNER, RHO

# The ways to name suits. The first four are the suits themselves.
cdef enum:
    EACH = 4
    PARTNERS_SUIT, OWN_SUIT, AGREED_SUIT, THEIR_SUITS, UNBID_SUITS, UNBID_MAJORS, NO_SUIT
    SUIT_NAMES

# Whose cards a condition counts.
cdef enum:
    ALONE, WITH_PARTNERS_LEAST, WITH_PARTNERS_MOST

# How high a row bids, when it does not give a level from 1 to 7.
cdef enum:
    NO_BID = 0
    CHEAPEST = 8
    JUMP, DOUBLE_JUMP, GAME, STEP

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
    const char* rule  # What a call by this row is noted as.
    uint64_t tags
    span_t common_tests  # Those that are the same for each suit and call, and so come first.
    span_t tests, conditions
    uint8_t level
    # A way to name a suit, or NO_SUIT for notrump. With NO_BID the call, and with STEP a count.
    uint8_t strain
    uint8_t each  # The suits that EACH stands for in turn, as bits.
    uint8_t is_last  # It takes every hand that is left.

ctypedef struct section_t:
    span_t tests, rows
    bint is_heard

ctypedef struct system_t:
    test_t* tests
    condition_t* conditions
    row_t* rows
    section_t* sections
    int section_count


cdef class System:
    cdef system_t tables
    cdef int tests, conditions
    cdef list texts, rules  # By row.
    cdef dict tags, members

    cdef add_section(self, source)
    cdef add_row(self, source)
    cdef span_t add_tests(self, situation) except *
    cdef span_t add_conditions(self, hand) except *
