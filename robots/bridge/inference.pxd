from trickwise.core.view cimport view_t
from trickwise.robots.search.sampler cimport sampler_t


# Prepare to sample from `view`, which is copied. robots/search/sampler.pxd says how to go on.
cdef void start_sampler(sampler_t* sampler, const view_t* view, bint weighted) noexcept nogil
