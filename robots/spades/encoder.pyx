"""The part of a batch's observations that is particular to Spades."""

from trickwise.core.hand cimport FRENCH_PACK, JOKER_PACK
from trickwise.core.spades.bids cimport NO_BID, spades_of, spades_t
from trickwise.core.view cimport view_t
from trickwise.robots.encoder cimport Encoder, relative


cdef class GameEncoder(Encoder):
    cdef int passed, received, bids, scores, bags

    def __cinit__(self):
        self.use_pack(FRENCH_PACK | JOKER_PACK)
        self.passed = self.field("passed", 54)
        self.received = self.field("received", 54)
        self.bids = self.field("bids", 4 * 15)
        self.scores = self.field("scores", 2)
        self.bags = self.field("bags", 2)

    cdef void encode(self, const view_t* view, float* row) noexcept nogil:
        cdef const spades_t* spades = spades_of(view)
        cdef int seat, side
        Encoder.encode(self, view, row)
        self.put_cards(spades.passed, row + self.passed)
        self.put_cards(spades.received, row + self.received)
        for seat in range(4):
            if spades.bids[seat] != NO_BID:
                row[self.bids + 15 * relative(view, seat) + spades.bids[seat]] = 1
        for side in range(2):
            row[self.scores + side] = view.totals[(view.seat + side) & 1] / 128.0
            row[self.bags + side] = spades.bags[(view.seat + side) & 1]
