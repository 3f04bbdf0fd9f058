from trickwise.core.bits cimport cardset_t
from trickwise.core.bridge.auction cimport bridge_t


# The call that `hand` makes after the first `calls` calls of the auction.
cdef int bbs_call(const bridge_t* bridge, cardset_t hand, int calls) noexcept nogil
