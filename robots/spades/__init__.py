"""The built-in robots of Spades."""

BUILT_IN = {"random": "robot:SpadesRobot", "heuristic": "heuristic:Heuristic"}
