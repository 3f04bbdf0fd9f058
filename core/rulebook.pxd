# The contract between a game and everything that plays it.

from libc.stdint cimport int8_t, uint8_t, uint32_t
from libc.string cimport memcmp, memcpy, memset

from trickwise.core.bits cimport bit, cardset_t
from trickwise.core.randomness cimport Random, rng_t
from trickwise.core.dealing cimport deal_t
from trickwise.core.sets cimport ActionSet
from trickwise.core.tricks cimport add_card, ranking_t, start_play
from trickwise.core.view cimport OVER, PLAY, View, view_t


cdef enum:
    MAX_OPENING = 320  # Bridge's longest auction has 319 calls.
    PASSED_CARD = 64  # Added to a card that changes hands, to tell it from a call.
    MAX_TABLES = 8
    MAX_DETAILS = 8

# The whole state of one table. It can be copied by assignment.
ctypedef struct state_t:
    view_t view  # Kept current for the seat on turn.
    int actor  # The seat whose robot decides.
    int scores[4]  # This hand's, once it is over.
    bint is_unplayed  # It ended with its cards unplayed, and `Game.adjudicator` scores it.
    cardset_t hands[4]
    cardset_t given[4]  # By seat, the cards that it passed to another.
    deal_t deal
    const ranking_t* ranking
    int opening_length
    uint8_t opening[MAX_OPENING]  # Every action before the play, secret ones too.


# The compiled robots at a table, by seat, as `play_tricks` calls on them.
ctypedef int (*choose_t)(void* robot, const view_t* view, rng_t* rng) noexcept nogil
ctypedef struct players_t:
    void* robot[4]
    choose_t choose_card[4]
    rng_t rng[4]
    int* deciding  # Set to the seat before each call, so that a crash can be blamed on it.
    const int* raised  # -1 once a robot has raised an exception, making its choice illegal.
    uint8_t moves[4]
    int choice  # The illegal choice, if the play stopped early.


cdef class Rulebook:
    cdef readonly object game
    cdef readonly object rules
    cdef readonly cardset_t pack
    cdef readonly int max_hands  # At one table.
    cdef readonly double forfeit  # What a robot loses for failing on a board.
    cdef readonly int seats
    cdef readonly int width  # If it is in Python, the size of its pack with no card left out.
    cdef readonly bint in_python  # If so, its steps take the GIL and may raise `GameError`.
    cdef ActionSet no_cards
    cdef dict phases  # Phase number: its class of view, and the empty set of its actions.

    # Set the dealer and conditions of a freshly shuffled deal.
    cdef void draw_conditions(self, deal_t* deal, uint32_t board) noexcept nogil
    # Begin a hand. At a new table `hand_no` and `totals` are zero; otherwise they carry over.
    cdef int start_hand(self, state_t* state, const deal_t* deal) except -1 nogil
    # Take an action, which the caller has found in `state.view.legal`.
    cdef int apply(self, state_t* state, int action) except -1 nogil
    # Play cards for as long as that is the phase. False if it stopped at an illegal one.
    cdef int play_out(self, state_t* state, players_t* players) except -1 nogil
    # Overwrite the private parts of `view` with what `seat` knows.
    cdef int show(self, const state_t* state, int seat, view_t* view) except -1 nogil
    # After a hand: whether the table deals another.
    cdef bint plays_on(self, const state_t* state) noexcept nogil
    # Every action of the hand so far, and their number.
    cdef tuple actions_of(self, const state_t* state)
    cdef int moves_made(self, const state_t* state) noexcept nogil
    # Read and restore what carries between hands besides the score, such as the bags of Spades.
    cdef tuple carried(self, const view_t* view)
    cdef carry_in(self, view_t* view, int dealer, tuple carried)
    # Fill in the game's stored columns, where known: see `Game.details`.
    cdef void describe(self, const state_t* state, int8_t* details) noexcept nogil
    # The first robot's gain on a board, from four totals for each of `Game.seatings`.
    cdef double margin(self, const int* totals) noexcept nogil

    cdef View blank_view(self, int phase, Random rng)
    cdef View view_of(self, const view_t* data, Random rng)
    cdef ActionSet no_actions(self, int phase)


cdef inline void lay_out(state_t* state, const deal_t* deal, int phase) noexcept nogil:
    """Clear the table for a new hand, keeping the running score."""
    cdef int totals[4]
    cdef int hand_no = state.view.hand_no
    memcpy(totals, state.view.totals, sizeof(totals))
    memset(state, 0, <char*>&state.opening - <char*>state)
    memcpy(state.view.totals, totals, sizeof(totals))
    memcpy(state.hands, deal.hands, sizeof(state.hands))
    state.deal = deal[0]
    state.view.hand_no = hand_no + 1
    state.view.dealer = deal.dealer
    state.view.phase = phase


cdef inline void note_opening(state_t* state, int action) noexcept nogil:
    state.opening[state.opening_length] = action
    state.opening_length += 1


cdef inline bint is_opening(const state_t* state, const uint8_t* actions, int size) noexcept nogil:
    return size == state.opening_length and not memcmp(actions, state.opening, size)


cdef inline void give_turn(state_t* state, int seat) noexcept nogil:
    state.actor = state.view.seat = seat
    state.view.hand = state.hands[seat]


cdef inline void open_play(state_t* state, const ranking_t* ranking, int leader) noexcept nogil:
    state.ranking = ranking
    state.view.phase = PLAY
    start_play(&state.view.tricks, ranking, leader)


cdef inline int play_card(state_t* state, int card, int position) noexcept nogil:
    """Play a card from the seat on turn, and return the seat that plays next."""
    state.hands[state.view.seat] ^= bit(card)
    return add_card(&state.view.tricks, state.ranking, state.view.seat, card, position)


cdef inline void end_hand(state_t* state) noexcept nogil:
    """Close the hand, once `state.scores` is set."""
    cdef int seat
    for seat in range(4):
        state.view.totals[seat] += state.scores[seat]
    state.view.phase = OVER
    state.view.legal = state.view.hand = 0
