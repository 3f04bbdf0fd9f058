from trickwise.core.bits cimport cardset_t
from trickwise.core.bridge.auction cimport bridge_t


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
