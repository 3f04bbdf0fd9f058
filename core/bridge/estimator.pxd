# Double-dummy tricks, estimated in microseconds. Nothing here allocates or needs the GIL.

from trickwise.core.bits cimport cardset_t
from trickwise.core.bridge.auction cimport bridge_t


ctypedef struct estimate_t:
    float tricks  # Declarer's, on average over deals that look like this one.
    float spread  # The scale of the logistic distribution that the true number follows.


# `hands` are the four dealt, from North. `strain` is a suit or NOTRUMP.
cdef estimate_t estimate(const cardset_t* hands, int strain, int declarer) noexcept nogil
# The chance that declarer can make at least so many tricks.
cdef double chance_of(estimate_t guess, int tricks) noexcept nogil


ctypedef struct outcomes_t:
    # A table's possible results, by declarer's tricks.
    double chances[14]
    int scores[14]  # For North-South.
    int likeliest
    int suit_and_side  # Two tables that agree on this share the estimate's error.


# The results of a finished auction. `tricks` is declarer's, or -1 to estimate them.
cdef void foresee(
    const cardset_t* hands, const bridge_t* bridge, int tricks, outcomes_t* found
) noexcept nogil
cdef double mean_score(const outcomes_t* table) noexcept nogil
# North-South's gain at `one`. `top` is what any better score wins, or 0 to count IMPs.
cdef double mean_margin(const outcomes_t* one, const outcomes_t* other, int top) noexcept nogil
