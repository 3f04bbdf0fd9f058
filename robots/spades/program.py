"""`program`: a robot whose moves are made by a program in any language."""

from typing import Any

from trickwise.robots.protocols.json_lines.robot import ProgramSeat
from trickwise.robots.spades.robot import SpadesRobot


class Program(ProgramSeat, SpadesRobot):
    """An outside program that speaks JSON Lines. `command` starts it."""

    def blind_nil(self, view: Any) -> Any:
        return self._ask("blind_nil", view)

    def pass_card(self, view: Any) -> Any:
        return self._ask("pass_card", view)
