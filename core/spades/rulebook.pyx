"""A Spades table: hands of bidding, passing and play, until the game is won."""

from trickwise.core.errors import UsageError
from trickwise.core.spades.calls import SpadesCall
from trickwise.core.spades.views import SpadesBidView, SpadesPassView, SpadesPlayView

cimport cython
from libc.stdint cimport int8_t

from trickwise.core.bits cimport bit, first, holds, only_if
from trickwise.core.dealing cimport deal_t
from trickwise.core.hand cimport FRENCH_PACK, JOKER_PACK, Hand
from trickwise.core.playout cimport play_tricks
from trickwise.core.rulebook cimport (
    PASSED_CARD, Rulebook, end_hand, give_turn, lay_out, note_opening, open_play, play_card,
    players_t, state_t,
)
from trickwise.core.sets cimport call_set
from trickwise.core.spades.bids cimport (
    BLIND, BLIND_NIL, EXCHANGE, LOOK, NO_BID, game_goes_on, legal_bids, legal_cards, options_t,
    ranking_of, side_score, spades_of, spades_t, starts_exchange,
)
from trickwise.core.view cimport BID, GAME_WORDS, OVER, OWN_PHASES, PLAY, view_t


assert sizeof(spades_t) <= 8 * GAME_WORDS and <int>BLIND == <int>OWN_PHASES

PHASES = {BLIND: "blind_nil", BID: "bid", EXCHANGE: "pass_card", PLAY: "play"}


cdef inline void show_passes(const state_t* state, int seat, view_t* view) noexcept nogil:
    spades_of(view).passed = state.given[seat]
    spades_of(view).received = state.given[seat ^ 2]


cdef inline void turn_to(state_t* state, int seat) noexcept nogil:
    give_turn(state, seat)
    show_passes(state, seat, &state.view)


cdef void ask_bid(state_t* state, int seat) noexcept nogil:
    cdef const spades_t* spades = spades_of(&state.view)
    turn_to(state, seat)
    if holds(spades.blindfolded, seat):
        state.view.phase = BLIND
        state.view.hand = 0
        state.view.legal = bit(BLIND_NIL) | bit(LOOK)
    else:
        state.view.phase = BID
        state.view.legal = legal_bids(spades, seat)


cdef void apply_bid(state_t* state, int bid) noexcept nogil:
    cdef spades_t* spades = spades_of(&state.view)
    cdef int seat = state.actor
    note_opening(state, bid)
    spades.blindfolded &= ~(1 << seat)
    if bid == LOOK:
        ask_bid(state, seat)
        return
    spades.bids[seat] = bid
    if seat != state.view.dealer:
        ask_bid(state, (seat + 1) & 3)
    else:
        line_up_givers(spades, seat)
        call_next_giver(state)


cdef void line_up_givers(spades_t* spades, int dealer) noexcept nogil:
    cdef int back, seat
    for back in range(4):
        seat = (dealer - back) & 3
        if starts_exchange(spades, seat):
            spades.givers[spades.givers_left] = seat ^ 2
            spades.givers[spades.givers_left + 1] = seat
            spades.givers_left += 2


cdef void call_next_giver(state_t* state) noexcept nogil:
    cdef spades_t* spades = spades_of(&state.view)
    if not spades.givers_left:
        begin_play(state)
        return
    spades.givers_left -= 1
    spades.cards_to_pass = spades.options.cards_passed
    turn_to(state, spades.givers[spades.givers_left])
    state.view.phase = EXCHANGE
    state.view.legal = state.view.hand


cdef void pass_card(state_t* state, int card) noexcept nogil:
    cdef spades_t* spades = spades_of(&state.view)
    cdef int seat = state.actor
    note_opening(state, PASSED_CARD + card)
    state.hands[seat] ^= bit(card)
    state.hands[seat ^ 2] |= bit(card)
    state.given[seat] |= bit(card)
    spades.cards_to_pass -= 1
    if spades.cards_to_pass:
        turn_to(state, seat)
        state.view.legal = state.view.hand
    else:
        call_next_giver(state)


cdef void begin_play(state_t* state) noexcept nogil:
    cdef const spades_t* spades = spades_of(&state.view)
    cdef int leader = (state.view.dealer + 1) & 3, lowest_club = first(ranking_of(spades).pack)
    while spades.options.lowest_club and not holds(state.hands[leader], lowest_club):
        leader = (leader + 1) & 3
    turn_to(state, leader)
    open_play(state, ranking_of(spades), leader)
    state.view.legal = legal_cards(&state.view, state.view.hand)
    if spades.options.lowest_club:
        state.view.legal = bit(lowest_club)


cdef void score_hand(state_t* state) noexcept nogil:
    cdef int side, bags
    for side in range(2):
        state.scores[side] = state.scores[side + 2] = side_score(&state.view, side, &bags)
        spades_of(&state.view).bags[side] = bags
    end_hand(state)


cdef void open_hand(
    state_t* state, const deal_t* deal, int dealer, const options_t* options, const int* bags
) noexcept nogil:
    cdef spades_t* spades = spades_of(&state.view)
    cdef int seat
    lay_out(state, deal, BID)
    state.view.dealer = dealer
    spades.options = options[0]
    spades.bags[0], spades.bags[1] = bags[0], bags[1]
    for seat in range(4):
        spades.bids[seat] = NO_BID
        if options.blind_nil and (
            state.view.totals[seat ^ 1] - state.view.totals[seat] >= options[0].blind_nil_gap
        ):
            spades.blindfolded |= 1 << seat
    ask_bid(state, (dealer + 1) & 3)


cdef inline void apply_card(state_t* state, int card, int position) noexcept nogil:
    turn_to(state, play_card(state, card, position))
    state.view.legal = legal_cards(&state.view, state.view.hand)
    if position == 3 and state.view.tricks.count == 52:
        score_hand(state)


cdef void take_action(state_t* state, int action) noexcept nogil:
    if state.view.phase == PLAY:
        apply_card(state, action, state.view.tricks.count & 3)
    elif state.view.phase == EXCHANGE:
        pass_card(state, action)
    else:
        apply_bid(state, action)


@cython.final
cdef class SpadesRulebook(Rulebook):
    cdef options_t options

    def __cinit__(self, rules):
        self.game = "spades"
        self.options = rules.as_dict()
        if not (1 <= self.options.cards_passed <= 2 and 1 <= self.options.hand_limit <= 1000):
            raise ValueError("not valid rules of Spades")
        self.pack = JOKER_PACK if self.options.jokers else FRENCH_PACK
        self.max_hands = self.options.hand_limit
        self.forfeit = rules.forfeit
        self.no_cards = Hand()
        bidding = SpadesBidView, call_set(SpadesCall)
        self.phases = {
            BLIND: bidding,
            BID: bidding,
            EXCHANGE: (SpadesPassView, self.no_cards),
            PLAY: (SpadesPlayView, self.no_cards),
        }

    cdef int start_hand(self, state_t* state, const deal_t* deal) except -1 nogil:
        cdef int dealer = deal.dealer
        cdef int[2] bags = [0, 0]
        if state.view.hand_no:
            dealer = (state.view.dealer + 1) & 3
            bags = spades_of(&state.view).bags
        open_hand(state, deal, dealer, &self.options, bags)

    cdef int apply(self, state_t* state, int action) except -1 nogil:
        take_action(state, action)

    cdef int play_out(self, state_t* state, players_t* players) except -1 nogil:
        return play_tricks(state, players, apply_card)

    cdef int show(self, const state_t* state, int seat, view_t* view) except -1 nogil:
        view.seat = seat
        view.hand = only_if(not holds(spades_of(view).blindfolded, seat), state.hands[seat])
        show_passes(state, seat, view)

    cdef bint plays_on(self, const state_t* state) noexcept nogil:
        return game_goes_on(&state.view)

    cdef tuple carried(self, const view_t* view):
        return spades_of(view).bags[0], spades_of(view).bags[1]

    cdef carry_in(self, view_t* view, int dealer, tuple carried):
        if len(carried) != 2 or not all([bags in range(10) for bags in carried]):
            raise UsageError("each side carries 0 to 9 bags")
        if view.totals[0] != view.totals[2] or view.totals[1] != view.totals[3]:
            raise UsageError("partners have the same score")
        spades_of(view).bags[0], spades_of(view).bags[1] = carried
        view.dealer = (dealer - 1) & 3

    cdef void describe(self, const state_t* state, int8_t* details) noexcept nogil:
        cdef int seat, lead = state.view.totals[0] - state.view.totals[1]
        if state.view.phase != OVER:
            return
        for seat in range(4):
            details[seat] = state.view.tricks.won[seat]
        details[4] = spades_of(&state.view).bags[0]
        details[5] = spades_of(&state.view).bags[1]
        if not self.plays_on(state):
            details[6] = 0 if lead > 0 else 1 if lead < 0 else 2

    def beaten_by(self, contract):
        cdef spades_t spades
        spades.options = self.options
        return [ranking_of(&spades).beaten_by[card] for card in range(64)]

    cdef double margin(self, const int* totals) noexcept nogil:
        return (totals[0] - totals[1]) + (totals[5] - totals[4])
