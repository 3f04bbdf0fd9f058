"""Bridge's options, and how a team match seats and stores it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from trickwise.core.bridge.calls import Call, Contract, Vulnerability
from trickwise.core.bridge.rulebook import PHASES, BridgeRulebook
from trickwise.core.bridge.views import BridgeView
from trickwise.core.cards import Card
from trickwise.core.game import Game
from trickwise.core.hand import Hand
from trickwise.core.rules import Rules, rule
from trickwise.core.seats import SEATS


@dataclass(frozen=True, kw_only=True)
class BridgeRules(Rules):
    conditions: str = rule("random", ("random", "cycle"))
    play: str = rule("cards", ("cards", "double_dummy"))


def situation(view: BridgeView) -> str:
    sides = {"None": "Nobody", "NS": "N-S", "EW": "E-W", "All": "Everybody"}
    return f"{sides[view.vulnerability]} vulnerable"


def outcome(details: Mapping[str, Any], scores: Sequence[int]) -> str:
    if details["contract"] == "Pass":
        return "Passed out"
    contract, tricks = details["contract"], details["tricks"]
    over = tricks - 6 - contract.level
    result = f"down {-over}" if over < 0 else f"made with {over} over" if over else "just made"
    return f"{contract} by {details['declarer']}, {tricks} tricks, {result}: N-S {scores[0]:+}"


GAME = Game(
    name="bridge",
    rules=BridgeRules,
    rulebook=BridgeRulebook,
    hand=Hand,
    card=Card,
    call=Call,
    phases=PHASES,
    seatings=((0, 1, 0, 1), (1, 0, 1, 0)),
    details={
        "vulnerable": tuple(Vulnerability),
        "contract": (*sorted(Contract._members.values()), "Pass"),
        "declarer": SEATS,
        "tricks": None,
    },
    unit=lambda rules: "IMPs",
    situation=situation,
    outcome=outcome,
    conditions="vulnerable",
)
