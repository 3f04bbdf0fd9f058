"""Bridge's built-in robots."""

from trickwise.core.game import GameRobots

ROBOTS = GameRobots(
    built_in={
        "passive": f"{__name__}.robot:BridgeRobot",
        "bbs": f"{__name__}.bbs:BBS",
        "sayc": f"{__name__}.sayc.robot:SAYC",
        "neural": f"{__name__}.neural.robot:Neural",
        "basic": f"{__name__}.basic:Basic",
        "heuristic": f"{__name__}.heuristic:Heuristic",
        "pimc": f"{__name__}.pimc:PIMC",
        "bluechip": f"{__name__}.bluechip.robot:BlueChip",
        "program": f"{__name__}.program:Program",
    },
    revisions={
        "BridgeRobot": 1,
        "BBS": 1,
        "SAYC": 3,
        "Neural": 1,
        "Basic": 1,
        "Heuristic": 1,
        "PIMC": 3,
        "Wild": 1,
    },
    encoder=f"{__name__}.encoder:GameEncoder",
    inference=f"{__name__}.inference:INFERENCE",
    placeholder="passive",
    suppliers={"bid": "sayc", "play": "heuristic"},
    usual="sayc+heuristic",
    steady="sayc+heuristic",
    wild=f"{__name__}.wild:Wild+passive",
    guests=(f"{__name__}.bluechip.guest",),  # Stored results name this module.
    warnings=f"{__name__}.warnings:warnings_for",
    card_readers=("PIMC",),
)
