"""A batch's observations in a game that is written in Python."""

from libc.stdint cimport uint16_t

from trickwise.core.bits cimport cardset_t, first
from trickwise.core.python_games.events cimport (
    BIDS, DECLARES, NOBODY, PICKS, PLACES, PLAYS, TURNED, code_of, find_known, is_hidden, kind_of,
    length_of, seen_of, seen_t, source_of, strengths_of, to_of,
)
from trickwise.core.view cimport view_t
from trickwise.robots.encoder cimport Encoder


cdef inline int clockwise(const view_t* view, int seat) noexcept nogil:
    """0 for the seat on turn, then round a table of any size."""
    return (seat - view.seat + (seen_of(view).seats if seat < view.seat else 0)) & 3


cdef class GameEncoder(Encoder):
    cdef int call_count, strength, known, turned, passed, calls, sitting_out, scores, hand_no, phase

    def __cinit__(self, game):
        pack = game.name.outline.pack
        self.use_pack(pack.cards(pack).mask)
        self.call_count = len(game.call._members)
        self.strength = self.field("strength", self.cards)
        self.known = self.field("known", 4 * self.cards)
        self.turned = self.field("turned", self.cards)
        self.passed = self.field("passed", self.cards)
        self.calls = self.field("calls", 4 * self.call_count)
        self.sitting_out = self.field("sitting_out", 4)
        self.scores = self.field("scores", 4)
        self.hand_no = self.field("hand_no", 1)
        self.phase = self.field("phase", 4)

    cdef void encode(self, const view_t* view, float* row) noexcept nogil:
        cdef const seen_t* seen = seen_of(view)
        cdef cardset_t known[PLACES]
        cdef cardset_t rest = self.pack
        cdef int at, seat, column, played = 0
        cdef uint16_t event
        find_known(view, known)
        self.put_cards(view.hand, row + self.hand)
        self.put_cards(view.tricks.trumps, row + self.trumps)
        self.put_cards(known[TURNED], row + self.turned)
        while rest:
            row[self.strength + self.column[first(rest)]] = strengths_of(view)[first(rest)] / 128.0
            rest &= rest - 1
        for at in range(length_of(seen)):
            event = seen.events[at]
            seat, column = clockwise(view, source_of(event)), self.column[code_of(event)]
            if kind_of(event) == PLAYS:
                played += 1
                row[self.played_by + seat * self.cards + column] = 1
                row[self.trick + column] = at >= seen.trick_start and to_of(event) == NOBODY
                row[self.order + column] = played / 64.0
            elif kind_of(event) == PICKS and not is_hidden(event):
                row[self.passed + column] = 1
            elif kind_of(event) in (BIDS, DECLARES) and code_of(event) < self.call_count:
                row[self.calls + seat * self.call_count + code_of(event)] = 1
        for at in range(min(4, <int>seen.seats)):
            seat = clockwise(view, at)
            self.put_cards(known[at], row + self.known + seat * self.cards)
            row[self.tricks_won + seat] = view.tricks.won[at]
            row[self.sitting_out + seat] = seen.sitting_out >> at & 1
            row[self.scores + seat] = view.totals[at] / 128.0
        row[self.dealer + clockwise(view, view.dealer)] = 1
        row[self.hand_no] = view.hand_no
        if view.phase:
            row[self.phase + ((view.phase - 1) & 3)] = 1
