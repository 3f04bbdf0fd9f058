"""`program`: a robot whose moves are made by a program in any language."""

from trickwise.robots.bridge.robot import BridgeRobot
from trickwise.robots.protocols.json_lines.robot import ProgramSeat


class Program(ProgramSeat, BridgeRobot):
    """An outside program that speaks JSON Lines. `command` starts it."""
