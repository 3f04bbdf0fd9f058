"""The robot of thrifty.py, compiled. Try `trickwise match examples/swift.pyx:Swift passive`."""

from trickwise.robots.bridge.compiled cimport (
    NOTRUMP, PASS, BridgeRobot, bid_of, bridge_of, bridge_t, cardset_t, hcp, holds, is_balanced,
    lowest, pick, rng_t, view_t,
)


cdef class Swift(BridgeRobot):
    """Opens 1NT, raises it to game, and wins tricks as cheaply as it can."""

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        cdef const bridge_t* bridge = bridge_of(view)
        cdef int points = hcp(view.hand), one = bid_of(1, NOTRUMP), game = bid_of(3, NOTRUMP)
        if bridge.bid == PASS and is_balanced(view.hand) and 15 <= points <= 17:
            return one
        if bridge.length >= 2 and bridge.calls[bridge.length - 2] == one:
            if points >= 10 and holds(view.legal, game):
                return game
        return PASS

    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:
        if not view.tricks.led:
            return pick(rng, view.legal)
        cdef cardset_t winners = view.legal & view.tricks.beaten_by
        if winners and view.tricks.winner != view.seat ^ 2:
            return lowest(winners)
        return lowest(view.legal)
