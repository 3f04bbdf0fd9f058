"""What a finished hand or table is worth to each seat."""

from trickwise.core.bridge import double_dummy
from trickwise.core.bridge.trick_tables import STRAINS
from trickwise.core.game import game_named
from trickwise.core.seats import SEATS

cimport cython
from libc.math cimport floor
from libc.string cimport memcpy

from trickwise.core.boards cimport deal_of
from trickwise.core.bridge.auction cimport PASS, bridge_of, bridge_t, strain_of
from trickwise.core.bridge.mean_scores cimport foresee, mean_margin, mean_score, outcomes_t
from trickwise.core.rulebook cimport MAX_TABLES, Rulebook, state_t


cdef class Rewards:
    """Rewards where the cards are played. Only a subclass uses the `solved` deals."""

    def __cinit__(self, Rulebook rulebook not None, solved):
        self.rulebook = rulebook
        self.has_sides = len(game_named(rulebook.game).seatings(rulebook.rules)) == 2

    cdef int add_scores(self, const state_t* state, float* rewards) except -1 nogil:
        cdef int seat
        for seat in range(4):
            rewards[seat] += state.scores[seat]
        return 0

    cdef int add_margins(
        self, const state_t* state, const state_t* other, float* rewards
    ) except -1 nogil:
        cdef int totals[4 * MAX_TABLES]
        cdef int seat
        memcpy(totals, state.view.totals, sizeof(state.view.totals))
        memcpy(totals + 4, other.view.totals, sizeof(state.view.totals))
        for seat in range(4):
            if self.has_sides:
                rewards[seat] += self.rulebook.margin(totals) * (-1 if seat & 1 else 1)
            else:
                rewards[seat] += totals[seat] - totals[4 + seat]
        return 0


cdef inline int add_for_sides(double gain, float* rewards) noexcept nogil:
    cdef int seat
    for seat in range(4):
        rewards[seat] += -gain if seat & 1 else gain
    return 0


@cython.final
cdef class BiddingRewards(Rewards):
    """For bridge's bidding alone: by the estimator, by given tables, or else by the solver."""

    cdef object solved
    cdef bint is_estimated
    cdef int top

    def __cinit__(self, Rulebook rulebook not None, solved):
        self.solved, self.top = solved, rulebook.top
        self.is_estimated = rulebook.rules.play == "estimated"

    cdef int solve(self, const state_t* state) except -1 with gil:
        cdef const bridge_t* bridge = bridge_of(&state.view)
        cdef int strain = strain_of(bridge.bid)
        hands = state.hands[0], state.hands[1], state.hands[2], state.hands[3]
        if table := self.solved.get(hands):
            return table[4 * strain + bridge.declarer]
        deal = deal_of(self.rulebook, &state.deal)
        return double_dummy.tricks(deal, STRAINS[strain], SEATS[bridge.declarer])

    cdef int find_outcomes(self, const state_t* state, outcomes_t* found) except -1 nogil:
        cdef const bridge_t* bridge = bridge_of(&state.view)
        cdef int tricks = -1 if self.is_estimated or bridge.bid == PASS else self.solve(state)
        foresee(state.hands, bridge, tricks, found)
        return 0

    cdef int add_scores(self, const state_t* state, float* rewards) except -1 nogil:
        cdef outcomes_t outcomes
        self.find_outcomes(state, &outcomes)
        return add_for_sides(floor(mean_score(&outcomes) + 0.5), rewards)

    cdef int add_margins(
        self, const state_t* state, const state_t* other, float* rewards
    ) except -1 nogil:
        cdef outcomes_t here, there
        self.find_outcomes(state, &here)
        self.find_outcomes(other, &there)
        return add_for_sides(mean_margin(&here, &there, self.top), rewards)
