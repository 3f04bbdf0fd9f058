"""Schafkopf's built-in robots."""

BUILT_IN = {
    "random": "robot:SchafkopfRobot",
    "heuristic": "heuristic:Heuristic",
    "ismcts": "ismcts:ISMCTS",
}
REVISIONS = {"SchafkopfRobot": 1, "Heuristic": 1, "ISMCTS": 1}
"""By class. A robot's number goes up whenever its play changes."""

PLACEHOLDER = "random"
USUAL = "ismcts"
STEADY, WILD = "heuristic", "random"
UNUSUAL_RULES = ({"all_pass": "ramsch", "scoring": "points"},)
