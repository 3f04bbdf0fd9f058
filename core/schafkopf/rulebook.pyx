"""A Schafkopf table: one round of bidding, then eight tricks."""

from trickwise.core.schafkopf.cards import SchafkopfCall
from trickwise.core.schafkopf.views import SchafkopfBidView, SchafkopfPlayView

cimport cython
from libc.stdint cimport int8_t, uint32_t

from trickwise.core.bits cimport bit, card_of, first, holds
from trickwise.core.dealing cimport deal_t
from trickwise.core.playout cimport play_tricks
from trickwise.core.rulebook cimport (
    Rulebook, end_hand, give_turn, lay_out, note_opening, open_play, play_card,
    players_t, state_t,
)
from trickwise.core.schafkopf.contracts cimport (
    PASS, RAMSCH, SIE, as_heard, called_suit, is_sauspiel, legal_calls, legal_cards, plain_cards,
    ranking_of, schafkopf_of, schafkopf_t, tariff_t,
)
from trickwise.core.schafkopf.hand cimport ACE, GERMAN_PACK, GermanHand, points_of
from trickwise.core.schafkopf.payment cimport declarer_points, declaring_seats, settle
from trickwise.core.sets cimport call_set
from trickwise.core.view cimport BID, GAME_WORDS, OVER, PLAY


assert sizeof(schafkopf_t) <= 8 * GAME_WORDS

PHASES = {BID: "bid", PLAY: "play"}

cdef enum:
    WEST = 3


cdef void apply_call(state_t* state, int call) noexcept nogil:
    cdef schafkopf_t* game = schafkopf_of(&state.view)
    note_opening(state, call)
    game.calls[game.length] = as_heard(call)
    game.length += 1
    if call != PASS:
        game.contract = as_heard(call)
        game.declarer = state.actor
    give_turn(state, (state.actor + 1) & 3)
    if game.length < 4:
        state.view.legal = legal_calls(state.view.hand, game.contract)
    else:
        announce(state)


cdef void announce(state_t* state) noexcept nogil:
    """The bidding is over, and the turn is back with forehand."""
    cdef schafkopf_t* game = schafkopf_of(&state.view)
    cdef int turn = (game.declarer - state.actor) & 3
    if game.contract != PASS:
        game.contract = game.calls[turn] = state.opening[turn]
    elif game.tariff.plays_ramsch:
        game.contract = RAMSCH
    if game.contract == PASS or game.contract == SIE:
        settle(state)
        end_hand(state)
        return
    if is_sauspiel(game.contract):
        game.called_ace = bit(card_of(called_suit(game.contract), ACE))
        game.bound_suit = plain_cards(called_suit(game.contract))
        game.suspects = 15 ^ 1 << game.declarer
    open_play(state, ranking_of(game.contract), state.actor)
    state.view.legal = legal_cards(&state.view, state.view.hand)


cdef inline void watch_called_ace(state_t* state, int card) noexcept nogil:
    """Note what `card`, about to be played, tells everyone about the partner."""
    cdef schafkopf_t* game = schafkopf_of(&state.view)
    cdef bint is_searched = state.view.tricks.led & game.bound_suit != 0
    if holds(game.called_ace, card):
        game.suspects = 1 << state.actor
    elif is_searched:
        game.suspects &= ~(1 << state.actor)
    # The ace has now fallen, or the leader has run away.
    if is_searched and state.view.tricks.count & 3 == 3:
        game.bound_suit = 0


cdef void open_hand(state_t* state, const deal_t* deal, const tariff_t* tariff) noexcept nogil:
    lay_out(state, deal, BID)
    schafkopf_of(&state.view).tariff = tariff[0]
    give_turn(state, (deal.dealer + 1) & 3)
    state.view.legal = legal_calls(state.view.hand, PASS)


cdef inline void apply_card(state_t* state, int card, int position) noexcept nogil:
    cdef schafkopf_t* game = schafkopf_of(&state.view)
    if game.bound_suit:
        watch_called_ace(state, card)
    give_turn(state, play_card(state, card, position))
    game.trick_points += points_of(card)
    if position == 3:
        game.points[state.actor] += game.trick_points
        game.trick_points = 0
    state.view.legal = legal_cards(&state.view, state.view.hand)
    if position == 3 and state.view.tricks.count == 32:
        settle(state)
        end_hand(state)


cdef void take_action(state_t* state, int action) noexcept nogil:
    if state.view.phase == BID:
        apply_call(state, action)
    else:
        apply_card(state, action, state.view.tricks.count & 3)


@cython.final
cdef class SchafkopfRulebook(Rulebook):
    cdef tariff_t tariff

    def __cinit__(self, rules):
        self.game = "schafkopf"
        self.tariff = tariff_t(
            sauspiel=rules.sauspiel,
            solo=rules.solo,
            bonus=rules.bonus,
            ramsch_price=rules.ramsch_price,
            counts_points=rules.scoring == "points",
            plays_ramsch=rules.all_pass == "ramsch",
            ramsch_sweep=rules.ramsch_sweep,
        )
        self.pack = GERMAN_PACK
        self.forfeit = rules.forfeit
        self.no_cards = GermanHand()
        self.phases = {
            BID: (SchafkopfBidView, call_set(SchafkopfCall)),
            PLAY: (SchafkopfPlayView, self.no_cards),
        }

    cdef void draw_conditions(self, deal_t* deal, uint32_t board) noexcept nogil:
        # Each robot plays every seat, so moving the deal would change nothing.
        deal.dealer = WEST
        deal.conditions = 0

    cdef int start_hand(self, state_t* state, const deal_t* deal) except -1 nogil:
        open_hand(state, deal, &self.tariff)

    cdef int apply(self, state_t* state, int action) except -1 nogil:
        take_action(state, action)

    cdef int play_out(self, state_t* state, players_t* players) except -1 nogil:
        return play_tricks(state, players, apply_card)

    cdef void describe(self, const state_t* state, int8_t* details) noexcept nogil:
        cdef const schafkopf_t* game = schafkopf_of(&state.view)
        if state.view.phase == BID:
            return
        details[0] = game.contract
        if game.contract == PASS or game.contract == RAMSCH:
            return
        details[1] = game.declarer
        if is_sauspiel(game.contract):
            details[2] = first(declaring_seats(state) ^ 1 << game.declarer)
        if state.view.phase == OVER and game.contract != SIE:
            details[3] = declarer_points(state)

    def beaten_by(self, contract):
        cdef int code = min(<unsigned>SchafkopfCall(contract).code, <unsigned>RAMSCH)
        return [ranking_of(code).beaten_by[card] for card in range(64)]

    cdef double margin(self, const int* totals) noexcept nogil:
        cdef int seat, lead = 0
        for seat in range(4):
            lead += totals[4 * seat + seat] - totals[4 * (4 + seat) + seat]
        return lead / 8.0
