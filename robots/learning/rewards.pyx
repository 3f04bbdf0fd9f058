"""What a finished hand or table is worth to each seat, where the cards have been played."""

from trickwise.core.game import game_named

from libc.string cimport memcpy

from trickwise.core.rulebook cimport MAX_TABLES, Rulebook, state_t


cdef class Rewards:
    """A game that leaves cards unplayed has a subclass, which may use the `solved` deals."""

    def __cinit__(self, Rulebook rulebook not None, solved):
        self.rulebook, self.has_sides = rulebook, len(game_named(rulebook.game).seatings) == 2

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
