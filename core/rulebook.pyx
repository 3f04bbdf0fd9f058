"""The base of each game's compiled rules. rulebook.pxd says what a game must supply."""

from cpython.object cimport Py_TPFLAGS_HEAPTYPE
from libc.stdint cimport int8_t, uint32_t

from trickwise.core.randomness cimport Random
from trickwise.core.dealing cimport deal_t
from trickwise.core.sets cimport ActionSet
from trickwise.core.view cimport BID, PLAY, View, view_t


cdef class Rulebook:
    """A game under one choice of rules. It holds no table's state."""

    def __cinit__(self, rules):
        if type(self).__base__ is not Rulebook or type(self).__flags__ & Py_TPFLAGS_HEAPTYPE:
            raise TypeError("a rulebook is a direct, compiled subclass of Rulebook")
        self.rules = rules
        self.max_hands, self.seats = 1, 4

    cdef void draw_conditions(self, deal_t* deal, uint32_t board) noexcept nogil:
        deal.dealer = deal.lot & 3
        deal.conditions = 0

    cdef int start_hand(self, state_t* state, const deal_t* deal) except -1 nogil:
        pass

    cdef int apply(self, state_t* state, int action) except -1 nogil:
        pass

    cdef int play_out(self, state_t* state, players_t* players) except -1 nogil:
        return False

    cdef int show(self, const state_t* state, int seat, view_t* view) except -1 nogil:
        view.seat = seat
        view.hand = state.hands[seat]

    cdef bint plays_on(self, const state_t* state) noexcept nogil:
        return False

    cdef tuple actions_of(self, const state_t* state):
        cdef ActionSet kind
        actions = []
        for at in range(state.opening_length):
            kind = self.no_actions(BID) if state.opening[at] < PASSED_CARD else self.no_cards
            actions.append(kind.vocabulary.member(state.opening[at] % PASSED_CARD))
        for at in range(state.view.tricks.count):
            actions.append(self.no_cards.vocabulary.member(state.view.tricks.cards[at]))
        return tuple(actions)

    cdef int moves_made(self, const state_t* state) noexcept nogil:
        return state.opening_length + state.view.tricks.count

    cdef tuple carried(self, const view_t* view):
        return ()

    cdef carry_in(self, view_t* view, int dealer, tuple carried):
        pass

    cdef void describe(self, const state_t* state, int8_t* details) noexcept nogil:
        pass

    cdef double margin(self, const int* totals) noexcept nogil:
        return 0

    def __reduce__(self):
        from trickwise.core.game import rulebook_for  # That module needs this one.
        return rulebook_for, (self.rules,)

    def __deepcopy__(self, memo):
        return self

    def margin_of(self, totals):
        """A board's margin for the first robot, from each table's four totals."""
        cdef int flat[4 * MAX_TABLES]
        scores = [score for table in totals for score in [*table, 0, 0][:4]]
        for at in range(4 * MAX_TABLES):
            flat[at] = scores[at] if at < len(scores) else 0
        return self.margin(flat)

    def beaten_by(self, contract):
        """By card's code, the mask of the cards that take a trick from it under a contract."""
        raise NotImplementedError

    cdef View blank_view(self, int phase, Random rng):
        kind = self.phases[phase][0]
        cdef View view = kind.__new__(kind)
        view.no_actions = self.no_actions(phase)
        view.no_cards = self.no_cards
        view.rules = self.rules
        view.rng = rng
        return view

    cdef View view_of(self, const view_t* data, Random rng):
        """A copy of a view for Python. A finished hand is seen as in its last phase."""
        cdef View view = self.blank_view(data.phase or (PLAY if data.tricks.count else BID), rng)
        view.data = data[0]
        view.legal = view.no_actions.with_bits(data.legal)
        return view

    cdef ActionSet no_actions(self, int phase):
        return self.phases[phase][1]
