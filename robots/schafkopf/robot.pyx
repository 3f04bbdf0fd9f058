"""The base of Schafkopf robots, and the placeholder."""

from trickwise.core.schafkopf.views import SchafkopfBidView, SchafkopfPlayView


cdef class SchafkopfRobot(Robot):
    """Bids and plays at random."""

    game = "schafkopf"

    def bid(self, view):
        """Pass, or name a game from `view.legal`."""
        return self.answer(view, SchafkopfBidView, "bid")

    def play(self, view):
        """Choose a card from `view.legal`."""
        return self.answer(view, SchafkopfPlayView, "play")
