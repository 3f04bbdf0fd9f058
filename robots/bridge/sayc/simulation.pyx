"""Tries other calls than the tables' in worlds that fit the auction, and scores them by estimate.

The tables finish each auction for our side, and for opponents who are known to use them. Other
opponents cannot be predicted, so nothing is tried until they seem to have finished bidding.
"""

from libc.math cimport sqrt
from libc.stdint cimport uint8_t
from libc.string cimport memset

from trickwise.core.bits cimport bit, cardset_t, first, holds, length, only_if
from trickwise.core.bridge.auction cimport (
    CALLS, DOUBLE, FIRST_BID, NOTRUMP, PASS, add_call, auction_is_over, bid_of, bridge_of,
    bridge_t, game_in, is_vulnerable, legal_calls, level_of, strain_of,
)
from trickwise.core.bridge.estimator cimport estimate, estimate_t
from trickwise.core.bridge.scoring cimport contract_score, imps_for
from trickwise.core.randomness cimport below, fraction, rng_t
from trickwise.core.hand cimport hcp
from trickwise.robots.bridge.bbs cimport bbs_call
from trickwise.robots.bridge.inference cimport read_bidders, start_sampler
from trickwise.robots.bridge.robot cimport (
    BBS_RULES, NEURAL_NETWORK, OTHER_SYSTEM, SAYC_TABLES, bidders_t
)
from trickwise.robots.bridge.sayc.auctions cimport (
    BUILT_IN_BOOK, TOO_MANY_ROWS, book_t, borrow, give_back, next_call, node_t
)
from trickwise.robots.bridge.sayc.measures cimport HCP, LENGTH, MEASURES, measure
from trickwise.robots.bridge.sayc.position cimport bidder_at, bidder_t, least, position_t
from trickwise.robots.bridge.sayc.system cimport (
    ARTIFICIAL, FORCING, GAME_FORCE, LHO, ME, PARTNER, RHO
)
from trickwise.robots.search.sampler cimport sample_hands, sampler_t


cdef enum:
    ROUND = 16  # Calls that are clearly losing are dropped after every this many worlds.
    STRIDE = 48
    QUARTILES = 4
    POINTS_TO_DOUBLE = 23

# The means of a logistic distribution's quarters, which stand for the estimate's error.
cdef double[QUARTILES] QUARTILE_MEANS = [-2.25, -0.52, 0.52, 2.25]
cdef double LEAST_GAIN = 0.25  # In IMPs, beyond the standard error. A call misleads partner too.

ctypedef struct world_t:
    cardset_t hands[4]
    uint8_t measures[4][MEASURES]
    estimate_t estimates[4][5]  # By declarer and strain. The spread is 0 until it is needed.
    int first_luck[2][5]
    double boldness  # From 0 to 1: how readily unknown opponents double or bid on here.

ctypedef struct tally_t:
    double total, squares


cdef inline estimate_t estimate_in(world_t* world, int strain, int declarer) noexcept nogil:
    if not world.estimates[declarer][strain].spread:
        world.estimates[declarer][strain] = estimate(world.hands, strain, declarer)
    return world.estimates[declarer][strain]


cdef int score_in(world_t* world, const bridge_t* bridge, int seat, int luck) noexcept nogil:
    if bridge.bid == PASS:
        return 0
    cdef int strain = strain_of(bridge.bid), declarer = bridge.declarer
    cdef estimate_t guess = estimate_in(world, strain, declarer)
    cdef int quartile = (luck + world.first_luck[declarer & 1][strain]) % QUARTILES
    cdef double error = guess.spread * QUARTILE_MEANS[quartile]
    cdef int tricks = min(max(<int>(guess.tricks + error + 0.5), 0), 13)
    cdef int score = contract_score(
        level_of(bridge.bid), strain, bridge.doubled, is_vulnerable(bridge, declarer), tricks
    )
    return -score if (declarer ^ seat) & 1 else score


cdef int guess_their_call(world_t* world, const bridge_t* bridge, int dealer) noexcept nogil:
    """An unknown opponent acts only in the last seat, and then the more often the more it pays."""
    cdef int at, call, seat = (dealer + bridge.length) & 3, end = bridge.length
    if not holds(legal_calls(bridge, seat), DOUBLE) or end < 3:
        return PASS
    if bridge.calls[end - 1] != PASS or bridge.calls[end - 2] != PASS:
        return PASS
    cdef int level = level_of(bridge.bid), theirs = PASS
    cdef double down = level + 6 - estimate_in(world, strain_of(bridge.bid), bridge.declarer).tricks
    for at in range(end & 1, end, 2):
        theirs = bridge.calls[at] if bridge.calls[at] >= FIRST_BID else theirs
    cdef double temptation = 0.25 * (down - 0.3) + 0.05 * (level >= 4)
    if level + 2 * (theirs != PASS) >= 4 and temptation > world.boldness:
        return DOUBLE
    if theirs == PASS or strain_of(theirs) == NOTRUMP or down > 0.5 or world.boldness > 0.5:
        return PASS
    call = theirs + 5 * ((bridge.bid - theirs) // 5 + 1)
    seat = bridge.first_to_name[seat & 1][strain_of(theirs)] - 1
    down = level_of(call) + 6 - estimate_in(world, strain_of(theirs), seat).tricks
    return call if call < CALLS and down < 1 else PASS


cdef bint finish_auction(
    world_t* world, const view_t* view, const bidders_t* bidders, int call, bridge_t* bridge
) noexcept nogil:
    """False if our own tables have more rows for some auction than can be tried."""
    cdef int row, seat = view.seat
    cdef book_t* book
    bridge[0] = bridge_of(view)[0]
    while True:
        add_call(bridge, seat, call)
        if auction_is_over(bridge):
            return True
        seat = (seat + 1) & 3
        if not (seat ^ view.seat) & 1 or bidders.systems[seat] == SAYC_TABLES:
            book = <book_t*>bidders.books[seat]
            call = next_call(book, bridge, view.dealer, world.measures[seat], &row)
            if call == TOO_MANY_ROWS and not (seat ^ view.seat) & 1:
                return False
            if call == TOO_MANY_ROWS:  # Their tables are not our fault, and here foretell nothing.
                call = guess_their_call(world, bridge, view.dealer)
        elif bidders.systems[seat] == BBS_RULES:
            call = bbs_call(bridge, world.hands[seat], bridge.length)
        else:
            call = guess_their_call(world, bridge, view.dealer)


cdef bint have_finished(const bridge_t* bridge) noexcept nogil:
    """Whether the opponents' last call was a pass, or a bid of game."""
    cdef int call = bridge.calls[bridge.length - 1]
    return call == PASS or call >= FIRST_BID and call >= game_in(strain_of(call))


cdef cardset_t natural_calls(const view_t* view, const position_t* position) noexcept nogil:
    """Passing, doubling, and the cheapest bid, game and slam in each strain that may suit."""
    cdef const bridge_t* bridge = bridge_of(view)
    cdef const bidder_t* partner = bidder_at(position, PARTNER)
    cdef uint8_t own[MEASURES]
    cdef cardset_t bids, calls = bit(PASS) | only_if(bridge.bid >= bid_of(2, 0), bit(DOUBLE))
    cdef int strain, level, cards
    measure(view.hand, own)
    cdef int points = own[HCP] + least(&partner.shown, HCP)
    for strain in range(5):
        if strain != NOTRUMP:
            cards = length(view.hand, strain)
            if cards < 6 and cards + partner.shown.low[LENGTH + strain] < 7:
                continue
        bids = 0
        for level in range(1, 8):
            bids |= bit(bid_of(level, strain)) & view.legal
        if bids and (strain != NOTRUMP or first(bids) <= game_in(NOTRUMP)):
            calls |= bit(first(bids))
        calls |= only_if(points >= (20 if strain == NOTRUMP else 15), bit(game_in(strain)))
        calls |= only_if(points >= (28 if strain == NOTRUMP else 23), bit(bid_of(6, strain)))
        calls |= only_if(points >= 29, bit(bid_of(7, strain)))
    return calls & view.legal


cdef cardset_t calls_to_try(
    book_t* book, const view_t* view, const uint8_t* systems, int call
) noexcept nogil:
    """The other calls worth trying. There are none where an agreement says what to do."""
    cdef bridge_t bridge = bridge_of(view)[0]
    cdef bint knows_them = systems[view.seat ^ 1] >= SAYC_TABLES <= systems[view.seat ^ 3]
    cdef node_t spare
    cdef const node_t* node
    cdef int other, tags
    if bridge.bid == PASS or not (knows_them or have_finished(&bridge)):
        return 0
    node = borrow(book, &bridge, view.dealer, &spare)
    cdef position_t position = node.position
    give_back(book, node, &spare)
    cdef const bidder_t* partner = bidder_at(&position, PARTNER)
    cdef bint is_forced = partner.said & FORCING and bidder_at(&position, RHO).call == PASS
    cdef bint is_opening_round = bridge.length < 4 and bidder_at(&position, LHO).call == CALLS
    if is_opening_round or not (partner.bids or bidder_at(&position, ME).bids or bridge.length > 2):
        return 0
    if is_forced and partner.said & ARTIFICIAL and partner.call < bid_of(5, 0):
        return 0
    # After a call that the tables would never make, nothing can be said of partner's hand.
    if bridge.length >= 2:
        bridge.length -= 1
        node = borrow(book, &bridge, view.dealer, &spare)
        other = node.is_by_the_book
        give_back(book, node, &spare)
        if not other:
            return 0
    cdef cardset_t rest = natural_calls(view, &position) | bit(bid_of(4, NOTRUMP)) & view.legal
    cdef cardset_t calls = 0
    # A double is a bet on their hands, so against unknown bidders our own must justify it.
    if not knows_them and hcp(view.hand) + least(&partner.shown, HCP) < POINTS_TO_DOUBLE:
        rest &= ~bit(DOUBLE)
    if position.bid and not (position.bidder ^ position.turn) & 1:
        if (partner.once_said | bidder_at(&position, ME).once_said) & GAME_FORCE:
            is_forced |= position.bid < game_in(strain_of(position.bid))
    rest &= ~only_if(is_forced and position.bid < bid_of(5, 0) and call != PASS, bit(PASS))
    while rest:
        other = first(rest)
        rest &= rest - 1
        bridge = bridge_of(view)[0]
        add_call(&bridge, view.seat, other)
        node = borrow(book, &bridge, view.dealer, &spare)
        tags = node.position.bidders[position.turn].said & (ARTIFICIAL | FORCING | GAME_FORCE)
        give_back(book, node, &spare)
        if other == bid_of(4, NOTRUMP):  # Only as Blackwood, with a slam in view.
            tags = not (tags & ARTIFICIAL and natural_calls(view, &position) >> bid_of(6, 0))
        calls |= only_if(not tags, bit(other))
    return calls & ~bit(call)


cdef void draw_world(sampler_t* sampler, rng_t* rng, world_t* world) noexcept nogil:
    cdef int seat, strain
    sample_hands(sampler, rng, world.hands)
    memset(world.estimates, 0, sizeof(world.estimates))
    for seat in range(4):
        measure(world.hands[seat], world.measures[seat])
    for strain in range(10):
        world.first_luck[strain & 1][strain >> 1] = below(rng, QUARTILES)
    world.boldness = fraction(rng)


cdef inline double standard_error(tally_t tally, int worlds) noexcept nogil:
    cdef double mean = tally.total / worlds
    return sqrt(max(tally.squares / worlds - mean * mean, 0.0) / worlds)


cdef int simulate(
    book_t* book, const view_t* view, bidders_t bidders, int call, int worlds, rng_t* rng
) noexcept nogil:
    cdef int seat
    for seat in range(4):  # Reading a network's calls would make each world 100 times as slow.
        if bidders.systems[seat] == NEURAL_NETWORK:
            bidders.systems[seat], bidders.books[seat] = OTHER_SYSTEM, NULL
    cdef cardset_t rest, calls = calls_to_try(book, view, bidders.systems, call)
    cdef sampler_t sampler
    cdef world_t world
    cdef bridge_t ending
    cdef tally_t tallies[CALLS]
    cdef int scores[QUARTILES]
    cdef int other, luck, done = 0
    cdef double gain, best = LEAST_GAIN
    if not calls:
        return call
    memset(tallies, 0, sizeof(tallies))
    start_sampler(&sampler, view, True)
    for other in range(4):
        if not (other ^ view.seat) & 1:
            bidders.books[other] = book
        elif bidders.books[other] == NULL:
            bidders.books[other] = &BUILT_IN_BOOK.book
    read_bidders(&sampler, &bidders)
    sampler.stride = STRIDE
    while calls and done < worlds:
        draw_world(&sampler, rng, &world)
        if not finish_auction(&world, view, &bidders, call, &ending):
            return TOO_MANY_ROWS
        for luck in range(QUARTILES):
            scores[luck] = score_in(&world, &ending, view.seat, luck)
        done += 1
        rest = calls
        while rest:
            other = first(rest)
            rest &= rest - 1
            if not finish_auction(&world, view, &bidders, other, &ending):
                return TOO_MANY_ROWS
            gain = 0
            for luck in range(QUARTILES):
                gain += imps_for(score_in(&world, &ending, view.seat, luck) - scores[luck])
            tallies[other].total += gain / QUARTILES
            tallies[other].squares += (gain / QUARTILES) * (gain / QUARTILES)
            if done % ROUND == 0:
                gain = tallies[other].total / done + 1.5 * standard_error(tallies[other], done)
                calls &= ~only_if(gain < LEAST_GAIN, bit(other))
    while calls:
        other = first(calls)
        calls &= calls - 1
        gain = tallies[other].total / done - standard_error(tallies[other], done)
        if gain > best:
            call, best = other, gain
    return call
