"""Schafkopf's built-in robots."""

BUILT_IN = {
    "random": "robot:SchafkopfRobot",
    "heuristic": "heuristic:Heuristic",
    "ismcts": "ismcts:ISMCTS",
}

PLACEHOLDER = "random"
USUAL = "ismcts"
STEADY, WILD = "heuristic", "random"
UNUSUAL_RULES = ({"all_pass": "ramsch", "scoring": "points"},)
