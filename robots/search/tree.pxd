# Information-set Monte Carlo tree search, for any game that has a sampler.

from trickwise.core.bits cimport cardset_t
from trickwise.core.randomness cimport rng_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport view_t
from trickwise.robots.base cimport Robot
from trickwise.robots.search.evidence cimport start_t
from trickwise.robots.search.sampler cimport sampler_t


# What a finished hand is worth to each seat. A close decision should matter by about 1 or less.
ctypedef void (*payoff_t)(const state_t* world, double* worth) noexcept nogil

ctypedef void (*draw_t)(sampler_t* sampler, rng_t* rng, state_t* world) noexcept nogil

ctypedef struct plan_t:
    start_t start_sampler
    payoff_t payoff
    int playouts


# Playouts per decision. Raises ValueError for an invalid level.
cdef int playouts_at(object level) except -1
# The best of `choices`, the legal actions worth trying. `guide` is a quick robot, which decides
# wherever the tree cannot.
cdef int search(
    const plan_t* plan, Robot guide, const view_t* view, cardset_t choices, rng_t* rng
) noexcept nogil
# The same with worlds from `draw`. It uses only the sampler's `apply` and `equals`.
cdef int search_worlds(
    const plan_t* plan, sampler_t* sampler, draw_t draw, Robot guide, const view_t* view,
    cardset_t choices, rng_t* rng,
) noexcept nogil
