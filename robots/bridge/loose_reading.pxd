# Reads the calls of an unknown system. Any one bid may be artificial, but a final contract is not.

from libc.stdint cimport uint8_t

from trickwise.core.bits cimport cardset_t, length
from trickwise.core.bridge.auction cimport (
    FIRST_BID, NOTRUMP, PASS, bid_of, bridge_of, bridge_t, level_of, strain_of
)
from trickwise.core.hand cimport CLUBS, HEARTS, hcp
from trickwise.core.view cimport PLAY, view_t
from trickwise.robots.search.evidence cimport cards_played_by


ctypedef struct shown_t:
    # What a seat's calls suggest. Both ends are included, and lengths go by suit, from clubs.
    uint8_t min_hcp, max_hcp
    uint8_t min_length[4]
    uint8_t max_length[4]
    uint8_t bluffs[4]  # By suit, the weight in hundredths of a hand that is shorter.
    uint8_t system
    void* book


cdef inline void suggest(shown_t* shown, int suit, int cards, int bluffs) noexcept nogil:
    shown.min_length[suit] = max(shown.min_length[suit], cards)
    shown.bluffs[suit] = min(shown.bluffs[suit], bluffs)


cdef inline void read_bid(const bridge_t* bridge, int at, shown_t* shown) noexcept nogil:
    cdef int call = bridge.calls[at], suit = strain_of(call), level = level_of(call)
    cdef int each, before, latest = PASS, ours = 0, bidders = 0, named_by = 0
    for before in range(at):
        if bridge.calls[before] >= FIRST_BID:
            latest = bridge.calls[before]
            bidders |= 1 << ((at - before) & 3)
            named_by |= (strain_of(latest) == suit) << ((at - before) & 3)
            ours = latest if not (at - before) & 1 else ours
    cdef bint is_opening = latest == PASS, is_overcall = not is_opening and not bidders & 0b101
    cdef bint is_jump = call - 5 > max(latest, FIRST_BID - 1)
    shown.min_hcp = max(shown.min_hcp, 10 if is_opening and level == 1 else 4)
    if suit == NOTRUMP:
        if is_opening and level == 1:
            shown.min_hcp, shown.max_hcp = 12, 18
            for each in range(4):
                suggest(shown, each, 2, 5)
    elif named_by & 1:
        suggest(shown, suit, 3 if named_by & 0b100 else 5, 15)
    elif named_by & 0b100:
        suggest(shown, suit, 3, 25)
    elif named_by or (ours and strain_of(ours) == NOTRUMP):
        pass  # Perhaps a cue-bid or a transfer.
    elif is_opening and suit == CLUBS and level <= 2:
        suggest(shown, suit, 3, 60)
    elif is_opening or is_overcall:
        suggest(shown, suit, 6 if is_jump else 5 if is_overcall else 4, 25)
    elif level <= 3:
        suggest(shown, suit, 4, 35)
    if at + 2 < bridge.length and suit != NOTRUMP and not named_by & 0b101:
        if bridge.calls[at + 1] == bridge.calls[at + 2] == PASS:  # Partner left it there.
            suggest(shown, suit, 4, 5)


cdef inline void read_contract(const view_t* view, shown_t* shown) noexcept nogil:
    """For a defender who sees dummy: what declarer needs, if the contract makes sense."""
    cdef const bridge_t* bridge = bridge_of(view)
    cdef int at, strain = strain_of(bridge.bid), level = level_of(bridge.bid), points = 16
    cdef bint is_contested = False
    cdef cardset_t dummy = bridge.dummy | cards_played_by(&view.tricks, bridge.declarer ^ 2)
    for at in range((view.dealer + bridge.declarer + 1) & 1, bridge.length, 2):
        is_contested |= bridge.calls[at] != PASS
    if level >= 6:
        points = 30 if strain == NOTRUMP else 26
    elif bridge.bid >= bid_of(3 if strain == NOTRUMP else 4 if strain >= HEARTS else 5, strain):
        points = 23 if strain == NOTRUMP else 21
    elif not is_contested:
        shown.max_hcp = max(min(<int>shown.max_hcp, 25 - hcp(dummy)), <int>shown.min_hcp)
    points -= 4 * (is_contested and strain != NOTRUMP)
    shown.min_hcp = min(max(<int>shown.min_hcp, points - hcp(dummy)), <int>shown.max_hcp)
    if strain != NOTRUMP:
        suggest(shown, strain, min(7 + (level >= 3) - length(dummy, strain), 6), 12)


cdef inline void read_game(
    const view_t* view, int seat, int opening, shown_t* shown
) noexcept nogil:
    """During the auction: a side that has opened and bid a game by itself has the points for it."""
    cdef const bridge_t* bridge = bridge_of(view)
    cdef int at, bid = PASS, opener = (view.dealer + opening) & 3
    if (opener ^ seat) & 1:
        return
    for at in range(opening, bridge.length):
        if (at - opening) & 1 and bridge.calls[at] != PASS:
            return
        bid = max(bid, bridge.calls[at])
    cdef int first = bridge.calls[opening]
    if bid < bid_of(3, NOTRUMP) or first > bid_of(2, CLUBS) and first != bid_of(2, NOTRUMP):
        return
    cdef int slam = 3 * (bid >= bid_of(4, NOTRUMP)), strong = 6 * (first > bid_of(1, NOTRUMP))
    cdef int points = 13 + slam + strong if seat == opener else 8 + slam - strong
    shown.min_hcp = max(<int>shown.min_hcp, points)


cdef inline void read_loosely(const view_t* view, int seat, shown_t* shown) noexcept nogil:
    cdef const bridge_t* bridge = bridge_of(view)
    cdef int at, suit, opening = 0, calls = 0, passes = 0
    shown.min_hcp, shown.max_hcp = 0, 37
    for suit in range(4):
        shown.min_length[suit], shown.max_length[suit], shown.bluffs[suit] = 0, 13, 100
    while opening < bridge.length and bridge.calls[opening] == PASS:
        opening += 1
    for at in range((seat - view.dealer) & 3, bridge.length, 4):
        calls += 1
        if bridge.calls[at] >= FIRST_BID:
            read_bid(bridge, at, shown)
        elif bridge.calls[at] != PASS:
            shown.min_hcp = max(shown.min_hcp, 6)
        else:
            passes += 1
            if at < opening:
                shown.max_hcp = 11
            elif at == opening + 2 and bridge.calls[opening] < bid_of(1, NOTRUMP):
                shown.max_hcp = min(shown.max_hcp, 5 if bridge.calls[at - 1] == PASS else 10)
    if calls and calls == passes:
        shown.max_hcp = min(shown.max_hcp, 13)
        for suit in range(4):
            shown.max_length[suit] = 6
    if view.phase != PLAY and opening < bridge.length:
        read_game(view, seat, opening, shown)
    shown.min_hcp = min(shown.min_hcp, shown.max_hcp)
    if view.phase == PLAY and view.tricks.count and seat == bridge.declarer:
        read_contract(view, shown)
