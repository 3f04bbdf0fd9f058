"""Schafkopf's built-in robots."""

BUILT_IN = {"random": "robot:SchafkopfRobot", "heuristic": "heuristic:Heuristic"}
