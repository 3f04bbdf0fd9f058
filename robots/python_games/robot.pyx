"""The base of robots for the games in Python, and their placeholder."""

from trickwise.core.game import PYTHON_GAMES
from trickwise.core.python_games.views import GameView


cdef class CardRobot(Robot):
    """Makes every move at random."""

    game = PYTHON_GAMES

    def bid(self, view):
        """Choose a call from `view.legal`."""
        return self.answer(view, GameView, "bid")

    def pass_card(self, view):
        """Choose one card from `view.legal`, to pass or to discard."""
        return self.answer(view, GameView, "pass_card")

    def declare(self, view):
        """Choose a declaration from `view.legal`, in which "Play" declares nothing."""
        return self.answer(view, GameView, "declare")

    def play(self, view):
        """Choose a card from `view.legal`."""
        return self.answer(view, GameView, "play")
