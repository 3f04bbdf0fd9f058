# Worlds that a seat cannot tell from the real one, for compiled robots that search.
# Cimport these names, and `start_sampler`, from your game's `compiled` module.
#
#     cdef sampler_t sampler
#     cdef state_t world
#     start_sampler(&sampler, view, True)  # False: do not weigh deals by the bidding.
#     sample_world(&sampler, rng, &world)
#     sampler.apply(&world, pick(rng, world.view.legal))
#     play_out(&sampler, &world, None, rng)  # Now read `world.scores`.
#
# A world is a whole table (see core/rulebook.pxd), and assigning it makes a copy. `world.hands`
# is what each seat holds now, `world.deal.hands` what it was dealt, and `world.view` what the seat
# on turn sees. The view that a sampler starts from may be any seat's, in a hand that is not over.
# Nothing here allocates or needs the GIL.

from libc.stdint cimport uint64_t

from trickwise.core.bits cimport cardset_t
from trickwise.core.randomness cimport rng_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport view_t
from trickwise.robots.base cimport Robot
from trickwise.robots.search.layouts cimport layouts_t


cdef enum:
    NOTE_WORDS = 12

# Take an action, which the caller has found in `world.view.legal`.
ctypedef void (*apply_t)(state_t* world, int action) noexcept nogil
# The members of `view.legal` that are as good as `action` wherever the hidden cards lie.
ctypedef cardset_t (*equals_t)(const view_t* view, int action) noexcept nogil

cdef struct sampler_t:
    apply_t apply
    equals_t equals
    # Weighted samples come from a walk that tries this many swaps of two cards between one and the
    # next. The default makes them nearly independent. Fewer is faster, with the same frequencies in
    # the long run but with neighbours that resemble each other.
    int stride

    # The rest belongs to the sampler and the game.
    view_t view
    layouts_t layouts
    cardset_t played[4]  # By seat.
    bint weighted, is_walking
    double least_weight  # The walk warms up until each seat's weight reaches this, if it can.
    cardset_t hands[4]
    double weights[4]
    uint64_t notes[NOTE_WORDS]
    # These two judge one seat's cards, the played ones included. `allows` may be NULL.
    bint (*allows)(const sampler_t* sampler, int seat, cardset_t cards) noexcept nogil
    double (*weigh)(const sampler_t* sampler, int seat, cardset_t cards) noexcept nogil
    # Start a hand, and take the actions before the play, so that the seats come to hold `cards`.
    void (*reopen)(
        const sampler_t* sampler, const cardset_t* cards, rng_t* rng, state_t* world
    ) noexcept nogil


# Fill `hands[0]` to `hands[3]` with what North to West hold now.
cdef void sample_hands(sampler_t* sampler, rng_t* rng, cardset_t* hands) noexcept nogil
# The table at the view's moment, given hands from `sample_hands`. `rng` fills in secret actions.
cdef void build_world(
    const sampler_t* sampler, const cardset_t* hands, rng_t* rng, state_t* world
) noexcept nogil
# Both steps at once.
cdef void sample_world(sampler_t* sampler, rng_t* rng, state_t* world) noexcept nogil
# Finish the hand with `robot` in every seat, or at random if it is None. False if it stopped
# because the robot chose something illegal.
cdef bint play_out(const sampler_t* sampler, state_t* world, Robot robot, rng_t* rng) noexcept nogil
