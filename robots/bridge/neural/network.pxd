from trickwise.core.bits cimport cardset_t
from trickwise.core.bridge.auction cimport bridge_t
from trickwise.core.network cimport units_t


cdef class Network:
    cdef bytearray memory
    cdef units_t* weights


# Fills in how much the network likes each call for `hand`, after the auction's first `calls`.
cdef void score_calls(
    const units_t* weights, const bridge_t* bridge, int calls, int dealer, cardset_t hand,
    float* scores,
) noexcept nogil
cdef int best_call(const float* scores, cardset_t legal) noexcept nogil
# 1 if the network would have made all the calls of `seat` with `hand`. Each that it would not have
# made lowers this, the more so the less it likes that call.
cdef double fit_of(
    const units_t* weights, const bridge_t* bridge, int dealer, int seat, cardset_t hand
) noexcept nogil
