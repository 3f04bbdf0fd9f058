"""A robot that searches every decision of any game in Python."""

from typing import Any

from trickwise.core.python_games.views import GameView
from trickwise.robots.python_games.robot import CardRobot
from trickwise.robots.python_games.search import best_action, playouts_for


class ISMCTS(CardRobot):
    """Searches sampled deals for each move. Each level does four times the work."""

    def __init__(self, level: int = 1) -> None:
        self._playouts = playouts_for(level)

    def play(self, view: GameView) -> Any:
        return best_action(view, self._playouts)

    bid = pass_card = declare = play
