"""The Beginner Bidding System: an opening, a response and a rebid, ignoring the opponents."""

from trickwise.robots.bridge.systems import BBS_CARD

from trickwise.core.bits cimport cardset_t, length, suit_cards
from trickwise.core.bridge.auction cimport (
    FIRST_BID, NOTRUMP, PASS, bid_of, bridge_of, bridge_t, game_in, level_of, strain_of
)
from trickwise.core.randomness cimport rng_t
from trickwise.core.hand cimport (
    CLUBS, DIAMONDS, HEARTS, SPADES, hcp, is_balanced, is_well_stopped, total_points
)
from trickwise.core.view cimport view_t
from trickwise.robots.bridge.robot cimport BridgeRobot


cdef enum:
    ENOUGH_FOR_GAME = 24


cdef inline int longer(cardset_t hand, int preferred, int other) noexcept nogil:
    return other if length(hand, other) > length(hand, preferred) else preferred


cdef inline bint all_well_stopped(cardset_t hand) noexcept nogil:
    cdef int suit
    for suit in range(4):
        if not is_well_stopped(hand & suit_cards(suit)):
            return False
    return True


cdef int opening(cardset_t hand) noexcept nogil:
    cdef int points = hcp(hand), total = total_points(hand)
    if total < 13:
        return PASS
    cdef int major = longer(hand, SPADES, HEARTS), minor = longer(hand, CLUBS, DIAMONDS)
    cdef bint flat = is_balanced(hand)
    if flat and points >= 23 and all_well_stopped(hand):
        return game_in(NOTRUMP)
    if total >= 25 and length(hand, major) >= 7:
        return game_in(major)
    if total >= 27 and length(hand, minor) >= 8:
        return game_in(minor)
    if flat and points >= 14:
        return bid_of(2 if points >= 19 else 1, NOTRUMP)
    cdef int suit = major if length(hand, major) >= 5 else minor
    if length(hand, suit) >= 5:
        return bid_of(3 if total >= 19 else 2 if total >= 16 else 1, suit)
    return bid_of(1, minor)


cdef int response(cardset_t hand, int opened) noexcept nogil:
    cdef int strain = strain_of(opened), level = level_of(opened)
    if opened >= game_in(strain):
        return PASS
    cdef int needed = ENOUGH_FOR_GAME - (9 + 5 * level if strain == NOTRUMP else 10 + 3 * level)
    cdef int major = longer(hand, HEARTS, SPADES), suit
    if strain == NOTRUMP:
        if hcp(hand) >= needed:
            return game_in(NOTRUMP)
        suit = longer(hand, major, longer(hand, CLUBS, DIAMONDS))
        return bid_of(3, suit) if length(hand, suit) >= 6 else PASS
    if strain >= HEARTS and length(hand, strain) >= 3:
        return game_in(strain) if total_points(hand) >= needed else PASS
    if strain < HEARTS and length(hand, major) >= 5:
        return bid_of(3, major) if total_points(hand) >= needed else PASS
    return game_in(NOTRUMP) if hcp(hand) >= needed else PASS


cdef int rebid(cardset_t hand, int opened, int responded) noexcept nogil:
    cdef int suit = strain_of(responded)
    if level_of(responded) != 3 or suit == NOTRUMP:
        return PASS
    if strain_of(opened) == NOTRUMP:
        if suit >= HEARTS:
            return game_in(suit) if length(hand, suit) >= 2 else PASS
        return game_in(NOTRUMP) if length(hand, suit) >= 3 else PASS
    if strain_of(opened) < HEARTS and suit >= HEARTS:
        return game_in(suit if length(hand, suit) >= 3 else NOTRUMP)
    return PASS


cdef int bbs_call(const bridge_t* bridge, cardset_t hand, int calls) noexcept nogil:
    cdef int call = PASS, at = calls & 1
    while at < calls and bridge.calls[at] < FIRST_BID:
        at += 2
    # `at` is now our side's opening, or this very call.
    if at == calls:
        call = opening(hand)
    elif at + 2 == calls:
        call = response(hand, bridge.calls[at])
    elif at + 4 == calls and bridge.calls[at + 2] >= FIRST_BID:
        call = rebid(hand, bridge.calls[at], bridge.calls[at + 2])
    for at in range(calls * (call != PASS)):
        if bridge.calls[at] >= call:
            return PASS
    return call


cdef class BBS(BridgeRobot):
    """The Beginner Bidding System: natural bids up to game, and never a double."""

    convention_card = BBS_CARD

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        return bbs_call(bridge_of(view), view.hand, bridge_of(view).length)
