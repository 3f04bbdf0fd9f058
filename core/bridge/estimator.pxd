# Double-dummy tricks, estimated in microseconds. An estimate neither allocates nor needs the GIL.

from trickwise.core.bits cimport cardset_t


ctypedef struct estimate_t:
    float tricks  # Declarer's, on average over deals that look like this one.
    float spread  # The scale of the logistic distribution that the true number follows.


# `hands` are the four dealt, from North. `strain` is a suit or NOTRUMP.
cdef estimate_t estimate(const cardset_t* hands, int strain, int declarer) noexcept nogil
# The chance that declarer can make at least so many tricks.
cdef double chance_of(estimate_t guess, int tricks) noexcept nogil
# Fills four hands from a Python deal, which must be whole.
cdef void read_hands(deal, cardset_t* hands) except *
