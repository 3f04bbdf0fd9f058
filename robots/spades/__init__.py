"""The built-in robots of Spades."""

BUILT_IN = {
    "random": "robot:SpadesRobot",
    "heuristic": "heuristic:Heuristic",
    "ismcts": "ismcts:ISMCTS",
}
REVISIONS = {"SpadesRobot": 1, "Heuristic": 1, "ISMCTS": 1}
"""By class. A robot's number goes up whenever its play changes."""

PLACEHOLDER = "random"
USUAL = "ismcts"
STEADY, WILD = "heuristic", "random"
UNUSUAL_RULES = (
    {"jokers": True, "blind_nil_gap": 0, "pass_after_nil": True, "hand_limit": 2},
    {"lowest_club": True, "break_spades": False, "ten_for_200": True, "hand_limit": 2},
)
