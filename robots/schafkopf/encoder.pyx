"""Schafkopf's part of a batch's observations."""

from trickwise.core.schafkopf.contracts cimport PASS, RAMSCH, schafkopf_of, schafkopf_t
from trickwise.core.schafkopf.hand cimport GERMAN_PACK
from trickwise.core.view cimport view_t
from trickwise.robots.encoder cimport Encoder, relative

cdef enum:
    CALLS = 19


cdef class GameEncoder(Encoder):
    cdef int calls, contract, declarer, called_ace, points

    def __cinit__(self):
        self.use_pack(GERMAN_PACK)
        self.calls = self.field("calls", 4 * CALLS)
        self.contract = self.field("contract", CALLS)
        self.declarer = self.field("declarer", 4)
        self.called_ace = self.field("called_ace", 32)
        self.points = self.field("points_won", 4)

    cdef void encode(self, const view_t* view, float* row) noexcept nogil:
        cdef const schafkopf_t* game = schafkopf_of(view)
        cdef int i
        Encoder.encode(self, view, row)
        for i in range(game.length):
            row[self.calls + CALLS * relative(view, view.dealer + 1 + i) + game.calls[i]] = 1
        row[self.contract + game.contract] = 1
        if game.contract != PASS and game.contract != RAMSCH:
            row[self.declarer + relative(view, game.declarer)] = 1
        self.put_cards(game.called_ace, row + self.called_ace)
        for i in range(4):
            row[self.points + relative(view, i)] = game.points[i] / 128.0
