# A robot's random numbers: SplitMix64, started afresh for each deal, seat and phase.

from libc.stdint cimport uint64_t

from trickwise.core.bits cimport cardset_t, count, nth


cdef extern from * nogil:
    """
    #define tw_high_product(a, b) ((uint64_t)(((unsigned __int128)(a) * (b)) >> 64))
    """
    uint64_t high_product "tw_high_product"(uint64_t a, uint64_t b)


ctypedef struct rng_t:
    uint64_t state


cdef class Random:
    cdef rng_t rng


cdef inline uint64_t next_word(rng_t* rng) noexcept nogil:
    rng.state += 0x9E3779B97F4A7C15ULL
    cdef uint64_t word = rng.state
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9ULL
    word = (word ^ word >> 27) * 0x94D049BB133111EBULL
    return word ^ word >> 31


cdef inline uint64_t below(rng_t* rng, uint64_t bound) noexcept nogil:
    """A number from 0 to `bound` - 1."""
    return high_product(next_word(rng), bound)


cdef inline double fraction(rng_t* rng) noexcept nogil:
    """A number from 0 up to, but not including, 1."""
    return (next_word(rng) >> 11) / 9007199254740992.0


cdef inline int pick(rng_t* rng, cardset_t choices) noexcept nogil:
    """One of `choices`, which must not be empty."""
    return nth(choices, below(rng, count(choices)))
