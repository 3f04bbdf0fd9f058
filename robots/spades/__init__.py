"""The built-in robots of Spades."""

from trickwise.core.game import GameRobots

ROBOTS = GameRobots(
    built_in={
        "random": f"{__name__}.robot:SpadesRobot",
        "heuristic": f"{__name__}.heuristic:Heuristic",
        "ismcts": f"{__name__}.ismcts:ISMCTS",
        "program": f"{__name__}.program:Program",
    },
    revisions={"SpadesRobot": 1, "Heuristic": 1, "ISMCTS": 1},
    encoder=f"{__name__}.encoder:GameEncoder",
    inference=f"{__name__}.inference:INFERENCE",
    placeholder="random",
    suppliers=dict.fromkeys(("bid", "pass_card", "play"), "heuristic"),
    usual="ismcts",
    steady="heuristic",
    wild="random",
    unusual_rules=(
        {"jokers": True, "blind_nil_gap": 0, "pass_after_nil": True, "hand_limit": 2},
        {"lowest_club": True, "break_spades": False, "ten_for_200": True, "hand_limit": 2},
    ),
)
