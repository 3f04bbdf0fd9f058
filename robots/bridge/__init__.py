"""Bridge's built-in robots."""

BUILT_IN = {
    "passive": "robot:BridgeRobot",
    "bbs": "bbs:BBS",
    "sayc": "sayc.robot:SAYC",
    "basic": "basic:Basic",
    "pimc": "pimc:PIMC",
    "bluechip": "bluechip.robot:BlueChip",
}
REVISIONS = {"BridgeRobot": 1, "BBS": 1, "SAYC": 1, "Basic": 1, "PIMC": 1, "Wild": 1}
"""By class. A robot's number goes up whenever its play changes."""

ONLY_BID, ONLY_PLAY = ("BBS", "SAYC"), ("Basic", "PIMC")
"""Classes that leave the rest to the placeholder."""
PLACEHOLDER = "passive"
USUAL = "sayc+basic"
"""Who a person meets, and who stands in for a robot that is missing."""
STEADY, WILD = "sayc+basic", "trickwise.robots.bridge.wild:Wild"
"""A robot's company in `robots check`."""
UNUSUAL_RULES: tuple[dict[str, object], ...] = ()
