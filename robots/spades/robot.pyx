"""The base of Spades robots, and the placeholder."""

from trickwise.core.spades.views import SpadesBidView, SpadesPassView, SpadesPlayView

from trickwise.core.randomness cimport pick, rng_t
from trickwise.core.spades.bids cimport BLIND, BLIND_NIL, LOOK


cdef class SpadesRobot(Robot):
    """Looks at its cards, then bids, passes and plays at random."""

    game = "spades"

    cdef bint bids_blind_nil(self, const view_t* view, rng_t* rng) noexcept nogil:
        return False

    cdef int choose_pass(self, const view_t* view, rng_t* rng) noexcept nogil:
        return pick(rng, view.legal)

    cdef int choose_other(self, const view_t* view, rng_t* rng) noexcept nogil:
        if view.phase == BLIND:
            return BLIND_NIL if self.bids_blind_nil(view, rng) else LOOK
        return self.choose_pass(view, rng)

    def _choosers(self):
        return Robot._choosers(self) | {
            "blind_nil": (<size_t>self.choose_other, <size_t>self.bids_blind_nil),
            "pass_card": (<size_t>self.choose_other, <size_t>self.choose_pass),
        }

    def blind_nil(self, view):
        """Whether to bid nil unseen: True or False, or a member of `view.legal`."""
        call = self.answer(view, SpadesBidView, "blind_nil")
        return call == "Blind Nil" if call in view.legal else call

    def bid(self, view):
        """Choose a bid from `view.legal`. A whole number will do, with 0 for nil."""
        return self.answer(view, SpadesBidView, "bid")

    def pass_card(self, view):
        """Choose one card for partner from `view.legal`."""
        return self.answer(view, SpadesPassView, "pass_card")

    def play(self, view):
        """Choose a card from `view.legal`."""
        return self.answer(view, SpadesPlayView, "play")
