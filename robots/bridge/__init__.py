"""Bridge's built-in robots."""

BUILT_IN = {"passive": "robot:BridgeRobot", "bbs": "bbs:BBS", "basic": "basic:Basic"}
