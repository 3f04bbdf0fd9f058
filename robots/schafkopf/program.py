"""`program`: a robot whose moves are made by a program in any language."""

from trickwise.robots.protocols.json_lines.robot import ProgramSeat
from trickwise.robots.schafkopf.robot import SchafkopfRobot


class Program(ProgramSeat, SchafkopfRobot):
    """An outside program that speaks JSON Lines. `command` starts it."""
