"""Schafkopf's built-in robots."""

from trickwise.core.game import GameRobots

ROBOTS = GameRobots(
    built_in={
        "random": f"{__name__}.robot:SchafkopfRobot",
        "heuristic": f"{__name__}.heuristic:Heuristic",
        "ismcts": f"{__name__}.ismcts:ISMCTS",
        "program": f"{__name__}.program:Program",
    },
    revisions={"SchafkopfRobot": 1, "Heuristic": 1, "ISMCTS": 1},
    encoder=f"{__name__}.encoder:GameEncoder",
    inference=f"{__name__}.inference:INFERENCE",
    placeholder="random",
    suppliers=dict.fromkeys(("bid", "play"), "heuristic"),
    usual="ismcts",
    steady="heuristic",
    wild="random",
    unusual_rules=({"all_pass": "ramsch", "scoring": "points"},),
)
