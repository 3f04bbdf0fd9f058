"""Bridge's options, and how a team match seats and stores it."""

from dataclasses import dataclass

from trickwise.core.bridge.calls import Call, Contract, Vulnerability
from trickwise.core.bridge.rulebook import PHASES, BridgeRulebook
from trickwise.core.cards import Card
from trickwise.core.game import Game
from trickwise.core.rules import Rules, rule
from trickwise.core.seats import SEATS


@dataclass(frozen=True, kw_only=True)
class BridgeRules(Rules):
    conditions: str = rule("random", ("random", "cycle"))


GAME = Game(
    name="bridge",
    rules=BridgeRules,
    rulebook=BridgeRulebook,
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
)
