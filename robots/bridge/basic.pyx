"""A beginner's card play."""

from trickwise.core.bits cimport cardset_t, first, lowest, only_if, prefer, rank_cards, suit_cards
from trickwise.core.randomness cimport pick, rng_t
from trickwise.core.view cimport view_t
from trickwise.robots.bridge.robot cimport BridgeRobot


cdef inline int lead_low(cardset_t hand, rng_t* rng) noexcept nogil:
    # Adding 0x7FFF to each suit carries into its top bit unless the suit is void.
    cdef cardset_t held_suits = (hand + 0x7FFF * rank_cards(0)) & rank_cards(15)
    return first(hand & suit_cards(pick(rng, held_suits) >> 4))


cdef class Basic(BridgeRobot):
    """Leads low, plays second hand low, and later wins as cheaply as it can."""

    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:
        cdef int position = view.tricks.count & 3
        if position == 0:
            return lead_low(view.legal, rng)
        cdef bint must_win = (position > 1) & (view.tricks.winner != view.seat ^ 2)
        cdef cardset_t cards = prefer(view.legal, only_if(must_win, view.tricks.beaten_by))
        # Playing low is not a reason to throw a trump away.
        return lowest(prefer(cards, ~view.tricks.trumps))
