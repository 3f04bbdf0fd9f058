from trickwise.core.randomness cimport rng_t
from trickwise.core.view cimport view_t
from trickwise.robots.bridge.robot cimport bidders_t
from trickwise.robots.bridge.sayc.auctions cimport book_t


# The tables' `call`, or another that does clearly better over at most `worlds` sampled deals.
# It is TOO_MANY_ROWS if one of those deals needs a row of `book` that cannot be tried.
cdef int simulate(
    book_t* book, const view_t* view, bidders_t bidders, int call, int worlds, rng_t* rng
) noexcept nogil
