"""A robot that always opens with one call, so that results show which version of it played."""

import re

import trickwise

OPENER = """
class Bot(BridgeRobot):
    call = {call!r}
    def bid(self, view):
        return self.call if self.call in view.legal else "Pass"
"""


def calls_of(folder, robot):
    rows = trickwise.Results(folder).sql(
        "SELECT DISTINCT auction[1] AS call FROM results WHERE dealer = 'N' AND north = ?", [robot]
    )
    return {row["call"] for row in rows}


def names_in(*folders):
    """The robots' names, with each date as DATE."""
    names = {row.robot for row in trickwise.Results(*folders).leaderboard()}
    return sorted(re.sub(r"@20.*", "@DATE", name) for name in names)
