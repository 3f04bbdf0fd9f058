"""Bridge's built-in robots."""

BUILT_IN = {
    "passive": "robot:BridgeRobot",
    "bbs": "bbs:BBS",
    "sayc": "sayc.robot:SAYC",
    "basic": "basic:Basic",
}
