"""The convention cards of the built-in bidders."""

from typing import Any

from trickwise.core.conventions import ConventionCard

SAYC_CARD = ConventionCard("SAYC", notes="five-card majors, 15-17 notrump, weak twos")
BBS_CARD = ConventionCard("BBS", notes="natural, 14-18 notrump, strong twos and threes")
NEURAL_CARD = ConventionCard("Neural", notes="a self-taught system: ask what a call shows")


def describe_openings(bidder: Any) -> str:
    """A convention card's notes, from what a bidder says that three of its openings mean."""
    major, notrump, two = (bidder.explain([call]) for call in ("1S", "1NT", "2S"))
    spades = major and major.lengths.get("S", (0,))[0]
    notes = [
        {4: "four-card majors", 5: "five-card majors"}.get(spades),
        notrump and "{}-{} notrump".format(*notrump.hcp),
        two and ("weak twos" if two.hcp[1] <= 12 else "{}-{} twos".format(*two.hcp)),
    ]
    return ", ".join(filter(None, notes))
