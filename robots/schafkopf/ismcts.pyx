"""A Schafkopf robot that searches every decision, and plays for the payment."""

from trickwise.robots.schafkopf.heuristic import Heuristic

from trickwise.core.bits cimport bit, card_of, cardset_t, holds, only_if
from trickwise.core.randomness cimport rng_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.schafkopf.contracts cimport (
    PASS, RAMSCH, SAUSPIEL, SIE, SOLO, SOLO_TOUT, WENZ, WENZ_TOUT, schafkopf_of, schafkopf_t
)
from trickwise.core.schafkopf.hand cimport EICHEL, OBER, UNTER
from trickwise.core.schafkopf.payment cimport declarer_points, declaring_seats
from trickwise.core.view cimport view_t
from trickwise.robots.schafkopf.heuristic_bidding cimport sauspiel_count, solo_count, wenz_count
from trickwise.robots.schafkopf.inference cimport start_sampler
from trickwise.robots.schafkopf.robot cimport SchafkopfRobot
from trickwise.robots.search.tree cimport plan_t, playouts_at, search


cdef void payoff(const state_t* world, double* worth) noexcept nogil:
    """The payment, and a little for card points, which tell a near miss from a rout."""
    cdef const schafkopf_t* game = schafkopf_of(&world.view)
    cdef double unit = 1 + game.tariff.solo + game.tariff.sauspiel + 3 * game.tariff.bonus
    cdef int seat, points, side = declaring_seats(world), lead = declarer_points(world) - 60
    if game.tariff.counts_points:
        unit = 5
    for seat in range(4):
        worth[seat] = world.scores[seat] / unit
        if world.view.tricks.count:
            points = lead if holds(side, seat) else -lead
            worth[seat] += (30 - game.points[seat] if game.contract == RAMSCH else points) / 1000.0


cdef cardset_t sane_calls(cardset_t hand) noexcept nogil:
    """The games worth searching: those near the heuristic's thresholds. Others mislead partner."""
    cdef cardset_t calls = bit(PASS) | bit(SIE)
    cdef int suit
    calls |= only_if(sauspiel_count(hand) >= 3, bit(WENZ) - bit(SAUSPIEL))
    if wenz_count(hand) >= 3:
        calls |= bit(WENZ) | only_if(holds(hand, card_of(EICHEL, UNTER)), bit(WENZ_TOUT))
    for suit in range(4):
        if solo_count(hand, suit) >= 4:
            calls |= bit(SOLO + suit)
            calls |= only_if(holds(hand, card_of(EICHEL, OBER)), bit(SOLO_TOUT + suit))
    return calls


cdef class ISMCTS(SchafkopfRobot):
    """Searches sampled deals for each call and card. Each level does four times the work."""

    cdef SchafkopfRobot guide
    cdef plan_t plan

    def __cinit__(self, *arguments, **parameters):
        self.guide = Heuristic()
        self.plan = plan_t(start_sampler=start_sampler, payoff=payoff, playouts=playouts_at(3))

    def __init__(self, level=3):
        self.plan.playouts = playouts_at(level)

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        return search(&self.plan, self.guide, view, view.legal & sane_calls(view.hand), rng)

    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:
        return search(&self.plan, self.guide, view, view.legal, rng)
