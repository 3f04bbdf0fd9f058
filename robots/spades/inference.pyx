"""What a Spades view says about the hidden cards."""

from trickwise.core.bits cimport (
    bit, card_of, cardset_t, first, highest, holds, lowest, prefer, suit_cards, suit_of
)
from trickwise.core.randomness cimport pick, rng_t
from trickwise.core.dealing cimport deal_t
from trickwise.core.hand cimport ACE, NINE, SPADES
from trickwise.core.rulebook cimport state_t
from trickwise.core.spades.bids cimport (
    BLIND, BLIND_NIL, EXCHANGE, LOOK, NIL, NO_BID, is_nil, ranking_of, spades_of, spades_t,
    starts_exchange,
)
from trickwise.core.spades.rulebook cimport open_hand, take_action
from trickwise.core.view cimport PLAY, view_t
from trickwise.robots.search.evidence cimport (
    deal_of, inference_by, player_of, read_tricks, touching
)
from trickwise.robots.search.layouts cimport count_layouts
from trickwise.robots.spades.heuristic_bidding cimport expected_tricks, nil_chance


INFERENCE = inference_by(start_sampler)


cdef inline int* passes_of(const sampler_t* sampler) noexcept nogil:
    """By seat, how many cards it has passed."""
    return <int*>sampler.notes


cdef void read_exchanges(sampler_t* sampler) noexcept nogil:
    cdef const view_t* view = &sampler.view
    cdef const spades_t* spades = spades_of(view)
    cdef int* passes = passes_of(sampler)
    cdef int seat, at
    for seat in range(4):
        if starts_exchange(spades, seat):
            passes[seat] = passes[seat ^ 2] = spades.options.cards_passed
    for at in range(spades.givers_left):
        passes[spades.givers[at]] = 0
    if view.phase == EXCHANGE:
        passes[spades.givers[spades.givers_left]] -= spades.cards_to_pass
    for seat in range(4):
        sampler.layouts.sizes[seat] += passes[seat ^ 2] - passes[seat]
    sampler.layouts.known[view.seat ^ 2] |= spades.passed & ~(view.hand | view.tricks.played)


cdef void read_leads(sampler_t* sampler) noexcept nogil:
    cdef const view_t* view = &sampler.view
    cdef const spades_t* spades = spades_of(view)
    cdef int at
    if spades.options.lowest_club and not view.tricks.count:
        sampler.layouts.known[view.tricks.leaders[0]] |= bit(first(ranking_of(spades).pack))
    for at in range(view.tricks.count):
        if suit_of(view.tricks.cards[at]) == SPADES:
            if spades.options.break_spades and not at & 3:
                sampler.layouts.barred[player_of(&view.tricks, at)] |= ~suit_cards(SPADES)
            break


cdef inline double bid_weight(double miss) noexcept nogil:
    """About 1 within half a trick. It falls too slowly beyond that to rule out a wild bid."""
    miss *= miss / 0.6
    return 1 / (1 + miss * miss * miss)


cdef double weigh(const sampler_t* sampler, int seat, cardset_t cards) noexcept nogil:
    cdef const spades_t* spades = spades_of(&sampler.view)
    cdef int bid = spades.bids[seat], received = passes_of(sampler)[seat ^ 2]
    cdef double chance, miss
    if bid == NO_BID or bid == BLIND_NIL and not passes_of(sampler)[seat]:
        return 1
    if is_nil(bid):
        chance = nil_chance(cards)
        miss = 0.1 if cards >> card_of(SPADES, ACE) else 1
        if bid == NIL:
            return 0.002 * miss + chance * chance * chance
        return 0.05 * miss + chance  # It has only passed its worst cards.
    if received and seat == sampler.view.seat ^ 2:
        cards, received = (cards | spades.received) & ~spades.passed, 0
    miss = expected_tricks(cards, ranking_of(spades).pack) - bid
    if received:
        return bid_weight((miss - 0.5 * received) / 1.5)
    if bid > 2 or is_nil(spades.bids[seat ^ 2]) or not spades.options.nil_bonus:
        return bid_weight(miss)
    # The weakest hands bid 1 too, unless they are fit for a nil.
    chance = nil_chance(cards)
    return bid_weight(max(0, miss) if bid == 1 else miss) * (1 - chance * chance)


cdef cardset_t take_back(
    const sampler_t* sampler, int giver, cardset_t* hands, rng_t* rng
) noexcept nogil:
    """Undo one seat's pass, guessing its cards if they were secret, and return them."""
    cdef const spades_t* spades = spades_of(&sampler.view)
    cdef cardset_t rest, passed = 0
    if giver == sampler.view.seat:
        passed = spades.passed
    elif giver == sampler.view.seat ^ 2:
        passed = spades.received
    else:
        for _ in range(passes_of(sampler)[giver]):
            rest = hands[giver ^ 2] & ~passed
            if not sampler.weighted:
                passed |= bit(pick(rng, rest))
            elif is_nil(spades.bids[giver]):
                rest = prefer(rest, bit(highest(rest)) | ~(bit(card_of(SPADES, NINE)) - 1))
                passed |= bit(pick(rng, rest))
            else:
                passed |= bit(lowest(prefer(rest, ~suit_cards(SPADES))))
    hands[giver ^ 2] ^= passed
    hands[giver] |= passed
    return passed


cdef void reopen(
    const sampler_t* sampler, const cardset_t* cards, rng_t* rng, state_t* world
) noexcept nogil:
    cdef const spades_t* spades = spades_of(&sampler.view)
    cdef cardset_t[4] passed = [0, 0, 0, 0]
    cdef deal_t deal = deal_of(cards, sampler.view.dealer, 0)
    cdef int seat, turn, card
    for seat in range(4):
        if passes_of(sampler)[seat] and is_nil(spades.bids[seat]):
            passed[seat ^ 2] = take_back(sampler, seat ^ 2, deal.hands, rng)
            passed[seat] = take_back(sampler, seat, deal.hands, rng)
    open_hand(world, &deal, deal.dealer, &spades.options, spades.bags)
    for turn in range(1, 5):
        seat = (deal.dealer + turn) & 3
        if holds(spades.blindfolded, seat):
            return
        if world.view.phase == BLIND and spades.bids[seat] != BLIND_NIL:
            take_action(world, LOOK)
        if spades.bids[seat] == NO_BID:
            return
        take_action(world, spades.bids[seat])
    while world.view.phase == EXCHANGE and passed[world.actor]:
        card = first(passed[world.actor])
        passed[world.actor] ^= bit(card)
        take_action(world, card)


cdef cardset_t equals(const view_t* view, int action) noexcept nogil:
    cdef const spades_t* spades = spades_of(view)
    cdef cardset_t lowest_club = 0
    if view.phase != PLAY and view.phase != EXCHANGE:
        return bit(action)
    if view.phase == EXCHANGE and spades.options.lowest_club:
        lowest_club = bit(first(ranking_of(spades).pack))  # Passing it passes the opening lead.
    if holds(lowest_club, action):
        return lowest_club
    return touching(view, ranking_of(spades), action) & ~lowest_club


cdef void start_sampler(sampler_t* sampler, const view_t* view, bint weighted) noexcept nogil:
    cdef const spades_t* spades = spades_of(view)
    cdef bint has_bids = spades.bids[(view.dealer + 1) & 3] != NO_BID
    read_tricks(sampler, view, ranking_of(spades).pack, weighted and has_bids)
    sampler.apply, sampler.equals = take_action, equals
    sampler.weigh, sampler.reopen = weigh, reopen
    if view.phase == PLAY or view.phase == EXCHANGE:
        read_exchanges(sampler)
    if view.phase == PLAY:
        read_leads(sampler)
    count_layouts(&sampler.layouts)
