"""A bridge table: the auction, then the play with dummy, then the score."""

from trickwise.core.bridge.calls import Call, Contract
from trickwise.core.bridge.views import BidView, PlayView

cimport cython
from libc.stdint cimport int8_t, uint32_t

from trickwise.core.bits cimport either
from trickwise.core.bridge.auction cimport (
    PASS, add_call, auction_is_over, bridge_of, bridge_t, contract_code, is_vulnerable,
    legal_calls, level_of, strain_of,
)
from trickwise.core.bridge.scoring cimport contract_score, imps_for
from trickwise.core.dealing cimport deal_t
from trickwise.core.hand cimport FRENCH_PACK, Hand
from trickwise.core.playout cimport play_tricks
from trickwise.core.rulebook cimport (
    Rulebook, end_hand, give_turn, lay_out, note_opening, open_play, play_card,
    players_t, state_t,
)
from trickwise.core.sets cimport call_set
from trickwise.core.tricks cimport follow_suit, rank_french_pack, ranking_t
from trickwise.core.view cimport BID, GAME_WORDS, PLAY, view_t


assert sizeof(bridge_t) <= 8 * GAME_WORDS

PHASES = {BID: "bid", PLAY: "play"}

cdef enum:
    PASSED_OUT = 105  # The label after the contracts.

cdef ranking_t RANKINGS[5]
for _strain in range(5):
    rank_french_pack(&RANKINGS[_strain], FRENCH_PACK, _strain)


cdef inline int declarer_tricks(const state_t* state) noexcept nogil:
    cdef int declarer = bridge_of(&state.view).declarer
    return state.view.tricks.won[declarer] + state.view.tricks.won[declarer ^ 2]


cdef inline void face_dummy(const state_t* state, int seat, view_t* view) noexcept nogil:
    cdef bridge_t* bridge = bridge_of(view)
    bridge.dummy = state.hands[bridge.declarer ^ 2]
    bridge.partner_hand = either((seat ^ bridge.declarer) & 1, 0, state.hands[seat ^ 2])


cdef void apply_call(state_t* state, int call, bint plays_cards) noexcept nogil:
    cdef bridge_t* bridge = bridge_of(&state.view)
    note_opening(state, call)
    add_call(bridge, state.actor, call)
    if not auction_is_over(bridge):
        give_turn(state, (state.actor + 1) & 3)
        state.view.legal = legal_calls(bridge, state.actor)
    elif bridge.bid == PASS or not plays_cards:
        state.is_unplayed = bridge.bid != PASS
        end_hand(state)
    else:
        give_turn(state, (bridge.declarer + 1) & 3)
        open_play(state, &RANKINGS[strain_of(bridge.bid)], state.actor)
        state.view.legal = state.view.hand


cdef void score_hand(state_t* state) noexcept nogil:
    cdef const bridge_t* bridge = bridge_of(&state.view)
    cdef int seat, score = contract_score(
        level_of(bridge.bid), strain_of(bridge.bid), bridge.doubled,
        is_vulnerable(bridge, bridge.declarer), declarer_tricks(state),
    )
    for seat in range(4):
        state.scores[seat] = -score if (seat ^ bridge.declarer) & 1 else score
    end_hand(state)


cdef inline void apply_card(state_t* state, int card, int position) noexcept nogil:
    cdef int seat = play_card(state, card, position)
    cdef int declarer = bridge_of(&state.view).declarer
    give_turn(state, seat)
    state.actor = either(seat ^ declarer ^ 2, seat, declarer)  # Declarer plays dummy's cards.
    face_dummy(state, seat, &state.view)
    state.view.legal = follow_suit(&state.view.tricks, state.view.hand)
    if position == 3 and state.view.tricks.count == 52:
        score_hand(state)


cdef void open_hand(state_t* state, const deal_t* deal) noexcept nogil:
    lay_out(state, deal, BID)
    bridge_of(&state.view).vulnerable = deal.conditions
    give_turn(state, deal.dealer)
    state.view.legal = legal_calls(bridge_of(&state.view), deal.dealer)


cdef void take_action(state_t* state, int action) noexcept nogil:
    if state.view.phase == BID:
        apply_call(state, action, True)
    else:
        apply_card(state, action, state.view.tricks.count & 3)


cdef const ranking_t* ranking_of(int strain) noexcept nogil:
    return &RANKINGS[strain]


@cython.final
cdef class BridgeRulebook(Rulebook):
    cdef bint cycles, plays_cards
    cdef readonly int top  # What any better score wins, or 0 where the difference counts in IMPs.

    def __cinit__(self, rules):
        self.game = "bridge"
        self.cycles = rules.conditions == "cycle"
        self.plays_cards = rules.play == "cards"
        self.pack = FRENCH_PACK
        self.top = {"board_a_match": 1, "matchpoints": 100}.get(rules.scoring, 0)
        self.forfeit = self.top or 24
        self.no_cards = Hand()
        self.phases = {BID: (BidView, call_set(Call)), PLAY: (PlayView, self.no_cards)}

    cdef void draw_conditions(self, deal_t* deal, uint32_t board) noexcept nogil:
        if self.cycles:  # Law 2.
            deal.dealer = (board - 1) & 3
            deal.conditions = (board - 1 + ((board - 1) >> 2)) & 3
        else:
            deal.dealer = deal.lot & 3
            deal.conditions = deal.lot >> 2 & 3

    cdef int start_hand(self, state_t* state, const deal_t* deal) except -1 nogil:
        open_hand(state, deal)

    cdef int apply(self, state_t* state, int action) except -1 nogil:
        if state.view.phase == BID:
            apply_call(state, action, self.plays_cards)
        else:
            apply_card(state, action, state.view.tricks.count & 3)

    cdef int play_out(self, state_t* state, players_t* players) except -1 nogil:
        return play_tricks(state, players, apply_card)

    cdef int show(self, const state_t* state, int seat, view_t* view) except -1 nogil:
        Rulebook.show(self, state, seat, view)
        if view.tricks.count:
            face_dummy(state, seat, view)
            if seat == bridge_of(view).declarer ^ 2:  # Law 43: dummy may not see declarer's hand.
                bridge_of(view).partner_hand = 0

    cdef void describe(self, const state_t* state, int8_t* details) noexcept nogil:
        cdef const bridge_t* bridge = bridge_of(&state.view)
        details[0] = bridge.vulnerable
        if state.view.phase == BID:
            return
        if bridge.bid == PASS:
            details[1] = PASSED_OUT
            return
        details[1] = contract_code(bridge)
        details[2] = bridge.declarer
        if state.view.tricks.count == 52:
            details[3] = declarer_tricks(state)

    def beaten_by(self, contract):
        cdef unsigned strain = 4 if contract == "Pass" else Contract(contract).strain.code
        return RANKINGS[min(strain, 4)].beaten_by

    cdef double margin(self, const int* totals) noexcept nogil:
        cdef int lead = totals[0] - totals[4]
        return self.top * ((lead > 0) - (lead < 0)) if self.top else imps_for(lead)
