"""Finds the call that the bidding tables give for a hand, and what a call shows."""

from libc.stdint cimport uint8_t, uint64_t

from trickwise.core.bits cimport bit, cardset_t, count, first, holds, last
from trickwise.core.bridge.auction cimport (
    CALLS, FIRST_BID, NOTRUMP, PASS, bid_of, bridge_t, legal_calls, game_in, level_of, strain_of
)
from trickwise.robots.bridge.sayc.measures cimport (
    HCP, LENGTH, UNLIMITED, allow_any_hand, both, deduce, either, exclude, is_empty, ranges_t
)
from trickwise.robots.bridge.sayc.position cimport (
    bidder_at, bidder_t, game_reached, in_game_force, is_artificial, least, most, position_t,
    reading_t,
)
from trickwise.robots.bridge.sayc.system cimport (
    AGREED, AGREED_SUIT, ALONE, ARTIFICIAL, BALANCING, BIDS, CALLED, CHEAPEST, DEMANDS, DOUBLED,
    EACH, FACTS, FORCED, FORCING, GAME, GAME_REACHED, I_HAVE, IN_GAME_FORCE, LAST_BID, LEVEL, LHO,
    ME, MY_HCP, NO_BID, NO_SUIT, ONCE_SAID, OURS, OWN_SUIT, PARTNER, PARTNER_HAS, PARTNER_MAY_HAVE,
    PARTNERS_HCP, PARTNERS_MOST_HCP, PARTNERS_SUIT, PLAYING, REVERSE, RHO, SAID, STEP, SUIT_NAMES,
    THEIR_BIDS, THEIR_FIT, THEIR_SUITS, THEIRS, THEY_ARE_VULNERABLE, UNBID, UNBID_COUNT,
    UNBID_MAJORS, UNBID_SUITS, VULNERABLE, WITH_PARTNERS_LEAST, condition_t, row_t, section_t,
    span_t, system_t, test_t,
)


ctypedef struct scene_t:
    # A position, in the terms that the tables use.
    const system_t* system
    uint64_t facts[FACTS]
    uint8_t suits[SUIT_NAMES]  # What each way of naming suits stands for, as bits.
    const ranges_t* own
    const ranges_t* partner
    int bid
    bint must_bid  # Partner's bid is forcing, and would otherwise be the contract.
    cardset_t free  # The legal calls that no earlier section has given a meaning.


cdef void set_suits(const position_t* position, scene_t* scene) noexcept nogil:
    cdef const bidder_t* me = bidder_at(position, ME)
    cdef const bidder_t* partner = bidder_at(position, PARTNER)
    cdef int ours = me.suits | partner.suits
    cdef int theirs = (bidder_at(position, LHO).suits | bidder_at(position, RHO).suits) & ~ours
    cdef int suit, unbid = 15 & ~(ours | theirs)
    cdef int playing = strain_of(position.bid) if position.bid else NOTRUMP
    cdef int fit, their_fit = 0, best_fit = 0
    scene.suits[AGREED_SUIT] = 0
    for suit in range(4):
        fit = me.shown.low[LENGTH + suit] + partner.shown.low[LENGTH + suit]
        if fit >= 8 and me.shown.low[LENGTH + suit] >= 2 <= partner.shown.low[LENGTH + suit]:
            if suit >= 2 > last(scene.suits[AGREED_SUIT] | 1) or fit >= best_fit:  # Majors first.
                scene.suits[AGREED_SUIT], best_fit = bit(suit), fit
        fit = bidder_at(position, LHO).shown.low[LENGTH + suit]
        their_fit = max(their_fit, fit + bidder_at(position, RHO).shown.low[LENGTH + suit])
        scene.suits[suit] = bit(suit)
        scene.facts[UNBID + suit] = bit(holds(unbid, suit))
        scene.facts[THEIRS + suit] = bit(holds(theirs, suit))
        scene.facts[PLAYING + suit] = bit(playing == suit)
        scene.facts[REVERSE + suit] = bit(0 < me.latest_suit < bit(suit))
        scene.facts[I_HAVE + suit] = bit(me.shown.low[LENGTH + suit])
        scene.facts[PARTNER_HAS + suit] = bit(partner.shown.low[LENGTH + suit])
        scene.facts[PARTNER_MAY_HAVE + suit] = bit(partner.shown.high[LENGTH + suit])
    for suit in range(4):
        scene.facts[AGREED + suit] = bit(holds(scene.suits[AGREED_SUIT], suit))
    scene.facts[THEIR_FIT], scene.facts[UNBID_COUNT] = bit(their_fit), bit(count(unbid))
    scene.suits[PARTNERS_SUIT] = partner.latest_suit
    scene.suits[OWN_SUIT] = me.latest_suit
    scene.suits[THEIR_SUITS] = theirs
    scene.suits[UNBID_SUITS] = unbid
    scene.suits[UNBID_MAJORS] = unbid & 0b1100
    scene.suits[NO_SUIT] = 1  # Bit 0, so that a fact or measure with no suit has offset 0.


cdef void set_scene(
    const system_t* system, const position_t* position, scene_t* scene
) noexcept nogil:
    cdef int where
    cdef const bidder_t* bidder
    for where in range(4):
        bidder = bidder_at(position, where)
        scene.facts[CALLED + where] = bit(bidder.call)
        scene.facts[SAID + where] = bidder.said
        scene.facts[ONCE_SAID + where] = bidder.once_said
        scene.facts[BIDS + where] = bit(bidder.bids)
    cdef const bidder_t* partner = bidder_at(position, PARTNER)
    cdef bint ours = position.bid != PASS and not (position.bidder ^ position.turn) & 1
    cdef bint quiet = bidder_at(position, RHO).call == PASS
    cdef bint game_force = in_game_force(position, position.turn)
    scene.facts[LAST_BID] = bit(position.bid or CALLS)
    scene.facts[THEIR_BIDS] = bit(bidder_at(position, LHO).bids + bidder_at(position, RHO).bids)
    scene.facts[OURS] = bit(ours)
    scene.facts[DOUBLED] = bit(position.doubled != 0)
    scene.facts[FORCED] = bit(
        quiet and (partner.said & FORCING != 0 or ours and is_artificial(position))
        or game_force and ours
    )
    scene.facts[IN_GAME_FORCE] = bit(game_force)
    scene.facts[GAME_REACHED] = bit(game_reached(position))
    scene.facts[BALANCING] = bit(quiet and partner.call == PASS)
    scene.facts[VULNERABLE] = bit(position.vulnerable >> (position.turn & 1) & 1)
    scene.facts[THEY_ARE_VULNERABLE] = bit(position.vulnerable >> (~position.turn & 1) & 1)
    scene.facts[MY_HCP] = bit(least(&bidder_at(position, ME).shown, HCP))
    scene.facts[PARTNERS_HCP] = bit(least(&partner.shown, HCP))
    scene.facts[PARTNERS_MOST_HCP] = bit(partner.shown.high[HCP])
    scene.system, scene.must_bid = system, ours and scene.facts[FORCED] == bit(True)
    set_suits(position, scene)
    scene.own = &bidder_at(position, ME).shown
    scene.partner = &partner.shown
    scene.bid = position.bid

    cdef bridge_t bridge
    bridge.bid, bridge.declarer, bridge.doubled = position.bid, position.bidder, position.doubled
    scene.free = legal_calls(&bridge, position.turn)


cdef inline int highest_suit(int suits) noexcept nogil:
    """As `last`, which some processors are slow at. The number is a table with two bits a row."""
    return 0xFFFFAA50U >> 2 * suits & 3


cdef inline bint passes(const scene_t* scene, span_t tests) noexcept nogil:
    cdef int at, suits
    cdef bint found
    cdef const test_t* test
    for at in range(tests.start, tests.stop):
        test = &scene.system.tests[at]
        suits = scene.suits[test.suit]
        found = (suits != 0) & (scene.facts[test.fact + highest_suit(suits)] & test.members != 0)
        if found == test.negated:
            return False
    return True


cdef inline int call_of(const scene_t* scene, const row_t* row) noexcept nogil:
    """The row's call here, or CALLS if it has none."""
    if row.level == NO_BID:
        return row.strain
    if row.level == STEP:
        return min(max(scene.bid, FIRST_BID - 1) + row.strain, <int>CALLS)
    cdef int suits = scene.suits[row.strain]
    if not suits:
        return CALLS
    cdef int strain = NOTRUMP if row.strain == NO_SUIT else highest_suit(suits)
    if row.level == GAME:
        return game_in(strain)
    if row.level < CHEAPEST:
        return bid_of(row.level, strain)
    cdef int call = bid_of(level_of(max(scene.bid, <int>FIRST_BID)), strain)
    return min(call + 5 * (call <= scene.bid) + 5 * (row.level - CHEAPEST), <int>CALLS)


cdef inline bint find_hands(const scene_t* scene, const row_t* row, ranges_t* hands) noexcept nogil:
    """Restate the row's conditions as ranges for this hand alone. False if no hand meets them."""
    cdef int at, suits, which, partners, high
    cdef const condition_t* condition
    allow_any_hand(hands)
    for at in range(row.conditions.start, row.conditions.stop):
        condition = &scene.system.conditions[at]
        suits = scene.suits[condition.suit]
        if not suits and condition.low and condition.suit < THEIR_SUITS:
            return False  # No hand holds cards in a suit that nobody has bid.
        while suits:
            which = condition.measure + first(suits)
            suits &= suits - 1
            if condition.whose == ALONE:
                partners = 0
            elif condition.whose == WITH_PARTNERS_LEAST:
                partners = least(scene.partner, which)
            else:
                partners = most(scene.partner, which)
            high = condition.high - partners * (condition.high != UNLIMITED)
            hands.low[which] = max(<int>hands.low[which], condition.low - partners)
            if high < hands.low[which] or hands.high[which] < hands.low[which]:
                return False
            hands.high[which] = min(<int>hands.high[which], high)
    return True


cdef bint add_section(scene_t* scene, const section_t* section, options_t* options) noexcept nogil:
    """Add the section's options, and tell whether they end the list."""
    cdef int at, suits, call
    cdef bint is_for_any_hand
    cdef cardset_t taken = 0
    cdef uint8_t demands[CALLS]  # Of each call taken: partner must know whether it may be passed.
    # In a game force nothing may be passed, so a forcing row and a plain one can share a call.
    cdef uint64_t telling = ARTIFICIAL if scene.facts[IN_GAME_FORCE] == bit(True) else DEMANDS
    cdef ranges_t hands
    cdef const row_t* row
    cdef option_t* option
    for at in range(section.rows.start, section.rows.stop):
        row = &scene.system.rows[at]
        suits = row.each if passes(scene, row.common_tests) else 0
        while suits and options.count < MAX_OPTIONS - 1:
            scene.suits[EACH] = bit(highest_suit(suits))
            suits ^= scene.suits[EACH]
            call = call_of(scene, row)
            is_for_any_hand = row.is_last or row.conditions.start == row.conditions.stop
            if not holds(scene.free, call) or call == PASS and is_for_any_hand and scene.must_bid:
                continue
            scene.facts[LEVEL] = bit(level_of(call) if call >= FIRST_BID else 0)
            option = &options.items[options.count]
            if not (passes(scene, row.tests) and find_hands(scene, row, &option.hands)):
                continue
            if holds(taken, call) and demands[call] != row.tags & telling:
                continue
            option.row, option.call = at, call
            options.count += 1
            if is_for_any_hand:
                return True
            # A row that this seat's earlier calls rule out leaves its call free for another use.
            hands = both(&option.hands, scene.own)
            if not is_empty(&hands):
                taken |= bit(call)
                demands[call] = row.tags & telling
    scene.free &= ~taken | bit(PASS)
    return False


cdef void list_options(
    const system_t* system, const position_t* position, options_t* options
) noexcept nogil:
    cdef scene_t scene
    cdef int at
    set_scene(system, position, &scene)
    options.count = 0
    for at in range(system.section_count):
        if not system.sections[at].is_heard and passes(&scene, system.sections[at].tests):
            if add_section(&scene, &system.sections[at], options):
                return
    cdef option_t* last_resort = &options.items[options.count]
    allow_any_hand(&last_resort.hands)
    last_resort.row, last_resort.call = -1, PASS
    options.count += 1


cdef bint narrow(const options_t* options, int chosen, ranges_t* hands) noexcept nogil:
    """Keep the hands that would take this option and no earlier one. False if there are none."""
    cdef int at
    hands[0] = both(hands, &options.items[chosen].hands)
    deduce(hands)
    if is_empty(hands):
        return False
    # One denial can open the way for another, so go through them in both directions.
    for at in range(-chosen, chosen):
        if not exclude(hands, &options.items[at if at >= 0 else -1 - at].hands):
            return False
    deduce(hands)
    return not is_empty(hands)


cdef int suits_limited(const ranges_t* hands) noexcept nogil:
    cdef int suit, suits = 0
    for suit in range(4):
        if hands.low[LENGTH + suit] or hands.high[LENGTH + suit] != UNLIMITED:
            suits |= bit(suit)
    return suits


cdef void read_heard(scene_t* scene, int call, reading_t* reading) noexcept nogil:
    """Give a call that no hand would make the meaning of the first heard row that fits it."""
    cdef const section_t* section
    cdef const row_t* row
    cdef ranges_t hands, shown
    cdef int number, at, suit
    scene.facts[LEVEL] = bit(level_of(call) if call >= FIRST_BID else 0)
    for number in range(scene.system.section_count):
        section = &scene.system.sections[number]
        if not (section.is_heard and passes(scene, section.tests)):
            continue
        for at in range(section.rows.start, section.rows.stop):
            row = &scene.system.rows[at]
            for suit in range(4 * passes(scene, row.common_tests)):
                scene.suits[EACH] = row.each & bit(suit)
                if scene.suits[EACH] and call_of(scene, row) == call and passes(scene, row.tests):
                    reading.row, reading.tags, reading.is_heard = at, row.tags, True
                    if find_hands(scene, row, &hands):
                        shown = both(&hands, scene.own)
                        deduce(&shown)
                        if not is_empty(&shown):
                            reading.shown, reading.suits = shown, suits_limited(&hands)
                    return


cdef void read_call(
    const system_t* system, const position_t* position, const options_t* options, int call,
    reading_t* reading,
) noexcept nogil:
    cdef scene_t scene
    cdef const ranges_t* before = &bidder_at(position, ME).shown
    cdef const option_t* option
    cdef ranges_t hands
    cdef bint found = False
    cdef int at
    reading.shown, reading.tags, reading.row, reading.suits = before[0], 0, -1, 0
    reading.is_heard = False
    for at in range(options.count):
        option = &options.items[at]
        if option.call != call:
            continue
        hands = before[0]
        if not narrow(options, at, &hands):
            continue
        reading.shown = either(&reading.shown, &hands) if found else hands
        reading.suits |= suits_limited(&option.hands)
        if not found and option.row >= 0:
            reading.row, reading.tags = option.row, system.rows[option.row].tags
        found = True
    if not found:
        set_scene(system, position, &scene)
        read_heard(&scene, call, reading)
