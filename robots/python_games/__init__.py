"""The robots that play any game written in Python."""

from trickwise.core.game import GameRobots

ROBOTS = GameRobots(
    built_in={
        "random": f"{__name__}.robot:CardRobot",
        "ismcts": f"{__name__}.ismcts:ISMCTS",
        "program": f"{__name__}.program:Program",
    },
    revisions={"CardRobot": 1, "ISMCTS": 1},
    encoder=f"{__name__}.encoder:GameEncoder",
    inference=f"{__name__}.sampler:WorldMaker",
    placeholder="random",
    suppliers=dict.fromkeys(("bid", "pass_card", "declare", "play"), "ismcts"),
    usual="ismcts",
    steady="ismcts",
    wild="random",
)
