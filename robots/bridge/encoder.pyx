"""Bridge's part of a batch's observations."""

from trickwise.core.bridge.auction cimport (
    FIRST_BID, PASS, bridge_of, bridge_t, is_vulnerable, level_of, strain_of
)
from trickwise.core.hand cimport FRENCH_PACK
from trickwise.core.view cimport view_t
from trickwise.robots.encoder cimport Encoder, relative


cdef class GameEncoder(Encoder):
    cdef int dummy, partner_hand, vulnerable, level, strain, doubled, declarer, passes, bids
    cdef int assigned

    def __cinit__(self):
        self.use_pack(FRENCH_PACK)
        self.dummy = self.field("dummy", 52)
        self.partner_hand = self.field("partner_hand", 52)
        self.vulnerable = self.field("vulnerable", 2)
        self.level = self.field("level", 7)
        self.strain = self.field("strain", 5)
        self.doubled = self.field("doubled", 2)
        self.declarer = self.field("declarer", 4)
        self.passes = self.field("opening_passes", 4)
        self.bids = self.field("bids", 35 * 3 * 4)
        self.assigned = self.field("assigned", 1)

    cdef void encode(self, const view_t* view, float* row) noexcept nogil:
        cdef const bridge_t* bridge = bridge_of(view)
        cdef int i, call, seat, bid = -1
        Encoder.encode(self, view, row)
        self.put_cards(bridge.dummy, row + self.dummy)
        self.put_cards(bridge.partner_hand, row + self.partner_hand)
        row[self.vulnerable] = is_vulnerable(bridge, view.seat)
        row[self.vulnerable + 1] = is_vulnerable(bridge, view.seat + 1)
        row[self.assigned] = view.is_assigned
        if bridge.bid != PASS:
            row[self.level + level_of(bridge.bid) - 1] = 1
            row[self.strain + strain_of(bridge.bid)] = 1
            row[self.doubled], row[self.doubled + 1] = bridge.doubled == 1, bridge.doubled == 2
            row[self.declarer + relative(view, bridge.declarer)] = 1
        for i in range(bridge.length):
            call, seat = bridge.calls[i], relative(view, view.dealer + i)
            if call >= FIRST_BID:
                bid = call - FIRST_BID
                row[self.bids + 12 * bid + seat] = 1
            elif call != PASS:
                row[self.bids + 12 * bid + 4 * call + seat] = 1
            elif bid < 0:
                row[self.passes + seat] = 1
