"""What a bridge view says about the hidden cards. Each seat's calls are read by its own card."""

from trickwise.core.bits cimport bit, cardset_t, length
from trickwise.core.bridge.auction cimport bridge_of, bridge_t, strain_of
from trickwise.core.bridge.rulebook cimport open_hand, ranking_of, take_action
from trickwise.core.randomness cimport rng_t
from trickwise.core.dealing cimport deal_t
from trickwise.core.hand cimport FRENCH_PACK, hcp
from trickwise.core.network cimport units_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport PLAY, view_t
from trickwise.robots.bridge.bbs cimport bbs_call
from trickwise.robots.bridge.loose_reading cimport read_loosely, shown_t
from trickwise.robots.bridge.neural.network cimport fit_of
from trickwise.robots.bridge.robot cimport (
    BBS_RULES, NEURAL_NETWORK, NO_CARD, OTHER_SYSTEM, SAYC_TABLES, YELLOW_CARD, bidders_t,
    read_conventions,
)
from trickwise.robots.bridge.sayc.auctions cimport (
    BUILT_IN_BOOK, book_t, borrow, calls_missed, give_back, node_t
)
from trickwise.robots.bridge.sayc.measures cimport HCP, LENGTH, ranges_t
from trickwise.robots.search.evidence cimport (
    Inference, deal_of, inference_by, read_tricks, touching
)
from trickwise.robots.search.layouts cimport count_layouts
from trickwise.robots.search.sampler cimport NOTE_WORDS, sampler_t


assert 4 * sizeof(shown_t) <= 8 * NOTE_WORDS

INFERENCE = inference_by(start_sampler)
(<Inference>INFERENCE).see_conventions = see_conventions

cdef bidders_t NO_CARDS
read_conventions(None, &NO_CARDS)
cdef double MISFIT = 1e-7  # The weight of a hand with which a known bidder would call otherwise.


cdef inline double doubt(int value, int low, int high, double first, double more) noexcept nogil:
    """1 within the range, `first` just outside, and `more` times that for each further step."""
    cdef int miss = max(low - value, value - high)
    if miss <= 0:
        return 1
    for _ in range(min(miss, 16) - 1):
        first *= more
    return first


cdef int misses(const view_t* view, const shown_t* shown, int seat, cardset_t cards) noexcept nogil:
    """Roughly how many of a seat's calls a known bidder would not have made with these cards."""
    cdef const bridge_t* bridge = bridge_of(view)
    cdef int at, missed = 0
    if shown.system == SAYC_TABLES:
        return calls_missed(<book_t*>shown.book, bridge, view.dealer, seat, cards)
    if shown.system == NEURAL_NETWORK:
        return fit_of(<units_t*>shown.book, bridge, view.dealer, seat, cards) < 1
    for at in range((seat - view.dealer) & 3, bridge.length, 4):
        missed += bbs_call(bridge, cards, at) != bridge.calls[at]
    return missed


cdef double weigh_loosely(const shown_t* shown, cardset_t cards) noexcept nogil:
    cdef double weight = doubt(hcp(cards), shown.min_hcp, shown.max_hcp, 0.35, 0.4)
    cdef int suit
    for suit in range(4):
        if length(cards, suit) < shown.min_length[suit]:
            weight *= 0.01 * shown.bluffs[suit]
        weight *= doubt(length(cards, suit), 0, shown.max_length[suit], 0.3, 0.3)
    return weight


cdef double weigh(const sampler_t* sampler, int seat, cardset_t cards) noexcept nogil:
    # No hand is ruled out, so after a psychic bid the sample favours the hands that fit best.
    cdef const shown_t* shown = <const shown_t*>sampler.notes + seat
    cdef double weight = 1
    cdef int suit, missed
    if shown.system <= OTHER_SYSTEM:
        return weigh_loosely(shown, cards)
    cdef const view_t* view = &sampler.view
    if shown.system == NEURAL_NETWORK:
        return fit_of(<units_t*>shown.book, bridge_of(view), view.dealer, seat, cards)
    if shown.system != BBS_RULES:
        weight = doubt(hcp(cards), shown.min_hcp, shown.max_hcp, 0.05, 0.3)
        for suit in range(4):
            weight *= doubt(
                length(cards, suit), shown.min_length[suit], shown.max_length[suit], 0.02, 0.15
            )
    if shown.system == YELLOW_CARD:
        return weight
    missed = misses(view, shown, seat, cards) if weight == 1 else 2
    return weight * doubt(missed, 0, 0, MISFIT, 0.1)


cdef void reopen(
    const sampler_t* sampler, const cardset_t* cards, rng_t* rng, state_t* world
) noexcept nogil:
    cdef const bridge_t* bridge = bridge_of(&sampler.view)
    cdef deal_t deal = deal_of(cards, sampler.view.dealer, bridge.vulnerable)
    cdef int at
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
    read_bidders(sampler, &NO_CARDS)


cdef void read_ranges(const ranges_t* ranges, shown_t* shown) noexcept nogil:
    cdef int suit
    shown.min_hcp, shown.max_hcp = ranges.low[HCP], min(ranges.high[HCP], 37)
    for suit in range(4):
        shown.min_length[suit] = ranges.low[LENGTH + suit]
        shown.max_length[suit] = min(ranges.high[LENGTH + suit], 13)


cdef void find_system(
    const sampler_t* sampler, const bidders_t* bidders, int seat, shown_t* shown
) noexcept nogil:
    cdef int partner = seat ^ 2
    cdef cardset_t cards = sampler.layouts.known[partner] | sampler.played[partner]
    shown.system, shown.book = bidders.systems[seat], bidders.books[seat]
    if shown.book == NULL:
        shown.book = &BUILT_IN_BOOK.book
    if shown.system == NO_CARD and partner == sampler.view.seat:
        shown.system = YELLOW_CARD
    # If partner's hand is visible and does not fit its calls, other bidders made this auction.
    elif shown.system >= SAYC_TABLES and bidders.systems[partner] == shown.system:
        if not sampler.layouts.possible[partner] and misses(&sampler.view, shown, partner, cards):
            shown.system = YELLOW_CARD if shown.system == SAYC_TABLES else OTHER_SYSTEM


cdef void read_bidders(sampler_t* sampler, const bidders_t* bidders) noexcept nogil:
    cdef shown_t* shown = <shown_t*>sampler.notes
    cdef const view_t* view = &sampler.view
    cdef const node_t* node
    cdef node_t spare
    cdef int seat
    sampler.least_weight = 0
    for seat in range(4 * sampler.weighted):
        find_system(sampler, bidders, seat, &shown[seat])
        if shown[seat].system == YELLOW_CARD or shown[seat].system == SAYC_TABLES:
            node = borrow(<book_t*>shown[seat].book, bridge_of(view), view.dealer, &spare)
            read_ranges(&node.position.bidders[(seat - view.dealer) & 3].shown, &shown[seat])
            give_back(<book_t*>shown[seat].book, node, &spare)
        else:
            read_loosely(view, seat, &shown[seat])
        if shown[seat].system >= SAYC_TABLES:
            sampler.least_weight = 10 * MISFIT


cdef object see_conventions(sampler_t* sampler, tuple convention_cards):
    cdef bidders_t bidders
    books = read_conventions(convention_cards, &bidders)
    read_bidders(sampler, &bidders)
    return books
