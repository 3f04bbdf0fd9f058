from trickwise.core.view cimport view_t
from trickwise.robots.bridge.robot cimport bidders_t
from trickwise.robots.search.sampler cimport sampler_t


# Prepare to sample from `view`, which is copied. robots/search/sampler.pxd says how to go on.
# Until `read_bidders`, nobody is taken to have a convention card.
cdef void start_sampler(sampler_t* sampler, const view_t* view, bint weighted) noexcept nogil
# Before the first sample, read each seat's calls by its card: pass a robot's `&self.bidders`.
cdef void read_bidders(sampler_t* sampler, const bidders_t* bidders) noexcept nogil
# As `read_bidders`, from convention cards. Keep the result alive while the sampler is in use.
cdef object see_conventions(sampler_t* sampler, tuple convention_cards)
