"""The base of bridge robots, and the placeholder."""

from trickwise.core.bridge.views import BidView, PlayView

from trickwise.core.bridge.auction cimport PASS
from trickwise.core.chance cimport rng_t
from trickwise.core.view cimport view_t
from trickwise.robots.base cimport Robot


cdef class BridgeRobot(Robot):
    """Always passes, and plays a random legal card."""

    game = "bridge"
    convention_card = None

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        return PASS

    def bid(self, view):
        """Choose a call from `view.legal`."""
        return self.answer(view, BidView, "bid")

    def play(self, view):
        """Choose a card from `view.legal`."""
        return self.answer(view, PlayView, "play")

    def explain(self, auction):
        """The `Meaning` of the auction's last call in this robot's system, or None."""
