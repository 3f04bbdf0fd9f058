"""What a bridge view says about the hidden cards. Calls are read as the Yellow Card's."""

from trickwise.core.bits cimport bit, cardset_t, length
from trickwise.core.bridge.auction cimport bridge_of, bridge_t, strain_of
from trickwise.core.bridge.rulebook cimport open_hand, ranking_of, take_action
from trickwise.core.chance cimport rng_t
from trickwise.core.dealing cimport deal_t
from trickwise.core.hand cimport FRENCH_PACK, hcp
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport PLAY, view_t
from trickwise.robots.bridge.sayc.auctions cimport read_auction, shown_t
from trickwise.robots.search.evidence cimport inference_by, read_tricks, touching
from trickwise.robots.search.layouts cimport count_layouts
from trickwise.robots.search.sampler cimport NOTE_WORDS, sampler_t


assert 4 * sizeof(shown_t) <= 8 * NOTE_WORDS

INFERENCE = inference_by(start_sampler)


cdef inline double doubt(int value, int low, int high, double first, double more) noexcept nogil:
    """1 within the range, `first` just outside, and `more` times that for each further step."""
    cdef int miss = max(low - value, value - high)
    if miss <= 0:
        return 1
    for _ in range(min(miss, 16) - 1):
        first *= more
    return first


cdef double weigh(const sampler_t* sampler, int seat, cardset_t cards) noexcept nogil:
    # No hand is ruled out, so a false call only draws the sample towards the nearest truth.
    cdef const shown_t* shown = <const shown_t*>sampler.notes + seat
    cdef double weight = doubt(hcp(cards), shown.min_hcp, shown.max_hcp, 0.05, 0.3)
    cdef int suit
    for suit in range(4):
        weight *= doubt(
            length(cards, suit), shown.min_length[suit], shown.max_length[suit], 0.02, 0.15
        )
    return weight


cdef void reopen(
    const sampler_t* sampler, const cardset_t* cards, rng_t* rng, state_t* world
) noexcept nogil:
    cdef const bridge_t* bridge = bridge_of(&sampler.view)
    cdef deal_t deal
    cdef int seat, at
    for seat in range(4):
        deal.hands[seat] = cards[seat]
    deal.lot, deal.dealer, deal.conditions = 0, sampler.view.dealer, bridge.vulnerable
    open_hand(world, &deal)
    for at in range(bridge.length):
        take_action(world, bridge.calls[at])
    world.view.is_assigned = sampler.view.is_assigned


cdef cardset_t equals(const view_t* view, int action) noexcept nogil:
    if view.phase != PLAY:
        return bit(action)
    return touching(view, ranking_of(strain_of(bridge_of(view).bid)), action)


cdef void start_sampler(sampler_t* sampler, const view_t* view, bint weighted) noexcept nogil:
    cdef const bridge_t* bridge = bridge_of(view)
    read_tricks(sampler, view, FRENCH_PACK, weighted and bridge.length and not view.is_assigned)
    sampler.apply, sampler.equals = take_action, equals
    sampler.weigh, sampler.reopen = weigh, reopen
    sampler.layouts.known[bridge.declarer ^ 2] |= bridge.dummy
    sampler.layouts.known[view.seat ^ 2] |= bridge.partner_hand
    count_layouts(&sampler.layouts)
    if sampler.weighted:
        read_auction(bridge, view.dealer, <shown_t*>sampler.notes)
