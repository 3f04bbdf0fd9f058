"""`program`: a robot whose moves are made by a program in any language."""

from typing import Any

from trickwise.robots.protocols.json_lines.robot import ProgramSeat
from trickwise.robots.python_games.robot import CardRobot


class Program(ProgramSeat, CardRobot):
    """An outside program that speaks JSON Lines. `command` starts it."""

    def pass_card(self, view: Any) -> Any:
        return self._ask("pass_card", view)

    def declare(self, view: Any) -> Any:
        return self._ask("declare", view)
