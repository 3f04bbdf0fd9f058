from libc.stdint cimport uint8_t, uint64_t

from trickwise.core.bits cimport cardset_t
from trickwise.core.dealing cimport deal_t
from trickwise.core.python_games.places cimport Places
from trickwise.core.tricks cimport Trick
from trickwise.core.view cimport view_t


# The options of the tricks being played.
ctypedef struct duties_t:
    bint follow, must_trump, must_head
    cardset_t first_lead, not_led, until_played, not_on_first_trick


cdef class CardTable(Places):
    cdef object script, frame  # The running `play_hand`, and its frame for reporting a mistake.
    cdef object result  # What it returned.
    cdef uint64_t stamp
    cdef int step  # The phase of the step that the rules have asked for, or 0.
    cdef cardset_t offered  # Calls, or the cards that may be passed.
    cdef tuple options  # The calls as the rules gave them, since one of these is the answer.
    cdef uint8_t givers[4]
    cdef uint8_t receivers[4]
    cdef int giver, giver_count, pass_size
    cdef duties_t duties
    cdef object legal_rule, winner_rule
    cdef int tricks_left  # In this step, or -1 to play until the cards run out.
    cdef bint is_one_trick
    cdef uint8_t trick_seats[4]
    cdef uint8_t trick_cards[4]
    cdef int trick_size
    cdef cardset_t won_cards[4]

    cdef int start(self, game, const deal_t* deal, int hand_no, const int* totals) except -1
    # Take an action, which the caller has found legal.
    cdef int take(self, int action) except -1
    cdef void show_to(self, int seat, view_t* view) noexcept
    # The cards that the seat on turn cannot hold, since it may not play `card` while it has one.
    cdef cardset_t excluded_by(self, int card) except? 0

    cdef object offer(self, int phase, seat, options, cardset_t allowed, str listing)
    cdef object ask(self, int phase, int seat)
    cdef int resume(self, answer) except -1
    cdef int turn_to(self, int seat) except -1
    cdef str why_no_card(self, int seat)
    cdef int pick(self, int card) except -1
    cdef int play(self, int card) except -1
    cdef int end_trick(self) except -1
    cdef int next_in_play(self, int seat) noexcept
    cdef cardset_t playable(self, cardset_t hand) except? 0
    cdef Trick trick_so_far(self)
