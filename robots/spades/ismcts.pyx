"""A Spades robot that searches every decision, and plays to win the game."""

from trickwise.robots.spades.heuristic import Heuristic

from libc.math cimport sqrt

from trickwise.core.bits cimport bit, cardset_t, only_if
from trickwise.core.randomness cimport rng_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.spades.bids cimport (
    BLIND_NIL, NIL, game_goes_on, ranking_of, spades_of, spades_t
)
from trickwise.core.view cimport view_t
from trickwise.robots.search.tree cimport plan_t, playouts_at, search
from trickwise.robots.spades.heuristic_bidding cimport expected_tricks
from trickwise.robots.spades.inference cimport start_sampler
from trickwise.robots.spades.robot cimport SpadesRobot


cdef enum:
    PACE = 55  # What a side scores in a usual hand.
    SWING = 100  # How far one hand usually moves the lead.
    WIN = 150  # What winning the game is worth, in points, over a draw.


cdef inline double bag_cost(const spades_t* spades, int side, double hands_left) noexcept nogil:
    """What bags will cost: a tenth of a penalty each, though near the end only the last matter."""
    cdef double share = spades.bags[side] / 10.0, patience = hands_left / (hands_left + 2)
    return spades.options.bag_penalty * share * (patience + (1 - patience) * share * share * share)


cdef void payoff(const state_t* world, double* worth) noexcept nogil:
    """North-South's lead, less what the bags will cost, plus the prospect of winning the game."""
    cdef const view_t* view = &world.view
    cdef const spades_t* spades = spades_of(view)
    cdef double lead = view.totals[0] - view.totals[1]
    cdef double hands_left, prospect = (lead > 0) - (lead < 0)
    if game_goes_on(view):
        hands_left = (spades.options.target - max(view.totals[0], view.totals[1])) / <double>PACE
        hands_left = min(max(1.0, hands_left + 0.5), spades.options.hand_limit - view.hand_no)
        lead += bag_cost(spades, 1, hands_left) - bag_cost(spades, 0, hands_left)
        prospect = lead / sqrt(lead * lead + hands_left * SWING * SWING)
    # A game of one hand is played for its points.
    worth[0] = worth[2] = (lead + WIN * prospect * (spades.options.hand_limit > 1)) / SWING
    worth[1] = worth[3] = -worth[0]


cdef inline cardset_t sane_bids(const view_t* view) noexcept nogil:
    """The bids worth searching: those near the hand's tricks, and nil unless it is strong."""
    cdef int tricks = <int>(expected_tricks(view.hand, ranking_of(spades_of(view)).pack) + 0.5)
    return view.legal & (bit(tricks + 3) - bit(max(1, tricks - 2)) | only_if(tricks <= 4, bit(NIL)))


cdef class ISMCTS(SpadesRobot):
    """Searches sampled deals for each bid and card. Each level does four times the work."""

    cdef SpadesRobot guide
    cdef plan_t plan

    def __cinit__(self, *arguments, **parameters):
        self.guide = Heuristic()
        self.plan = plan_t(start_sampler=start_sampler, payoff=payoff, playouts=playouts_at(3))

    def __init__(self, level=3):
        self.plan.playouts = playouts_at(level)

    cdef bint bids_blind_nil(self, const view_t* view, rng_t* rng) noexcept nogil:
        return search(&self.plan, self.guide, view, view.legal, rng) == BLIND_NIL

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        return search(&self.plan, self.guide, view, sane_bids(view), rng)

    cdef int choose_pass(self, const view_t* view, rng_t* rng) noexcept nogil:
        return search(&self.plan, self.guide, view, view.legal, rng)

    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:
        return search(&self.plan, self.guide, view, view.legal, rng)
