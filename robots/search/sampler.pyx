"""Samples of the hidden cards: exact when uniform, and by a Metropolis walk when weighted."""

from libc.string cimport memcpy, memset

from trickwise.core.bits cimport bit, cardset_t
from trickwise.core.randomness cimport below, fraction, pick, rng_t
from trickwise.core.view cimport OVER, is_legal
from trickwise.robots.base cimport Robot, choose
from trickwise.robots.search.layouts cimport draw_layout


cdef enum:
    # The tightest `allows`, running away from the called ace in Schafkopf, passes 1 layout in 100.
    MOST_TRIES = 1_000_000
    WARM_UP = 1024
    MOST_WARM_UPS = 16
    SWAPS_PER_REDEAL = 32


cdef inline bint is_allowed(const sampler_t* sampler, int seat, cardset_t hand) noexcept nogil:
    return sampler.allows == NULL or sampler.allows(sampler, seat, hand | sampler.played[seat])


cdef inline double weight_of(const sampler_t* sampler, int seat, cardset_t hand) noexcept nogil:
    if not sampler.layouts.possible[seat]:
        return 1
    return sampler.weigh(sampler, seat, hand | sampler.played[seat])


cdef void draw_uniform(const sampler_t* sampler, rng_t* rng, cardset_t* hands) noexcept nogil:
    cdef int seat
    for _ in range(MOST_TRIES):
        draw_layout(&sampler.layouts, rng, hands)
        for seat in range(4):
            if not is_allowed(sampler, seat, hands[seat]):
                break
        else:
            return


cdef void try_redeal(sampler_t* sampler, rng_t* rng) noexcept nogil:
    """Deal the hidden cards afresh, since with voids swaps alone cannot reach every layout."""
    cdef cardset_t hands[4]
    cdef double weights[4]
    cdef double old = 1, new = 1
    cdef int seat
    draw_uniform(sampler, rng, hands)
    for seat in range(4):
        weights[seat] = weight_of(sampler, seat, hands[seat])
        old *= sampler.weights[seat]
        new *= weights[seat]
    if fraction(rng) * old <= new:
        memcpy(sampler.hands, hands, sizeof(hands))
        memcpy(sampler.weights, weights, sizeof(weights))


cdef inline void try_swap(sampler_t* sampler, int one, int other, rng_t* rng) noexcept nogil:
    cdef cardset_t movable = sampler.layouts.possible[one] & sampler.layouts.possible[other]
    cdef cardset_t ours = sampler.hands[one], theirs = sampler.hands[other]
    if not (ours & movable and theirs & movable):
        return
    cdef cardset_t swapped = bit(pick(rng, ours & movable))
    swapped |= bit(pick(rng, theirs & movable))
    ours ^= swapped
    theirs ^= swapped
    if not (is_allowed(sampler, one, ours) and is_allowed(sampler, other, theirs)):
        return
    cdef double our_weight = weight_of(sampler, one, ours)
    cdef double their_weight = weight_of(sampler, other, theirs)
    if fraction(rng) * sampler.weights[one] * sampler.weights[other] <= our_weight * their_weight:
        sampler.hands[one], sampler.hands[other] = ours, theirs
        sampler.weights[one], sampler.weights[other] = our_weight, their_weight


cdef void walk(sampler_t* sampler, int steps, rng_t* rng) noexcept nogil:
    cdef int seats[4]
    cdef int seat, one, other, hidden = 0
    for seat in range(4):
        seats[hidden] = seat
        hidden += sampler.layouts.possible[seat] != 0
    if hidden < 2:
        return
    for _ in range(steps):
        if below(rng, SWAPS_PER_REDEAL):
            one = below(rng, hidden)
            other = below(rng, hidden - 1)
            try_swap(sampler, seats[one], seats[other + (other >= one)], rng)
        else:
            try_redeal(sampler, rng)


cdef void sample_hands(sampler_t* sampler, rng_t* rng, cardset_t* hands) noexcept nogil:
    cdef double least
    if not sampler.weighted:
        draw_uniform(sampler, rng, hands)
        return
    if not sampler.is_walking:
        sampler.is_walking = True
        memset(sampler.weights, 0, sizeof(sampler.weights))
        try_redeal(sampler, rng)
        for _ in range(MOST_WARM_UPS):
            walk(sampler, WARM_UP, rng)
            least = min(sampler.weights[0], sampler.weights[1])
            if min(least, sampler.weights[2], sampler.weights[3]) >= sampler.least_weight:
                break
    walk(sampler, sampler.stride, rng)
    memcpy(hands, sampler.hands, sizeof(sampler.hands))


cdef void build_world(
    const sampler_t* sampler, const cardset_t* hands, rng_t* rng, state_t* world
) noexcept nogil:
    cdef cardset_t cards[4]
    cdef int seat, at
    for seat in range(4):
        cards[seat] = hands[seat] | sampler.played[seat]
        world.view.totals[seat] = sampler.view.totals[seat]
    world.view.hand_no = sampler.view.hand_no - 1
    sampler.reopen(sampler, cards, rng, world)
    for at in range(sampler.view.tricks.count):
        sampler.apply(world, sampler.view.tricks.cards[at])


cdef void sample_world(sampler_t* sampler, rng_t* rng, state_t* world) noexcept nogil:
    cdef cardset_t hands[4]
    sample_hands(sampler, rng, hands)
    build_world(sampler, hands, rng, world)


cdef bint play_out(
    const sampler_t* sampler, state_t* world, Robot robot, rng_t* rng
) noexcept nogil:
    cdef int action
    while world.view.phase != OVER:
        action = pick(rng, world.view.legal) if robot is None else choose(robot, &world.view, rng)
        if not is_legal(&world.view, action):
            return False
        sampler.apply(world, action)
    return True
