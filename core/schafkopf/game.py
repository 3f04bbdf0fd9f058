"""Schafkopf's options, and how a duplicate match seats and stores it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from trickwise.core.game import Display, Game
from trickwise.core.rules import Rules, rule
from trickwise.core.schafkopf.cards import GermanCard, SchafkopfCall
from trickwise.core.schafkopf.hand import GermanHand
from trickwise.core.schafkopf.rulebook import PHASES, SchafkopfRulebook
from trickwise.core.schafkopf.situations import SITUATIONS, side_results
from trickwise.core.schafkopf.views import SchafkopfPlayView, SchafkopfView
from trickwise.core.seats import SEATS

PRICES = range(1001)


@dataclass(frozen=True, kw_only=True)
class SchafkopfRules(Rules):
    scoring: str = rule("tariff", ("tariff", "points"))
    sauspiel: int = rule(20, PRICES)
    solo: int = rule(50, PRICES)
    bonus: int = rule(10, PRICES)
    all_pass: str = rule("throw_in", ("throw_in", "ramsch"))
    ramsch_price: int = rule(10, PRICES)
    ramsch_sweep: bool = rule(False)

    @property
    def forfeit(self) -> int:
        """The most that one player can pay at one table."""
        if self.scoring == "points":
            return 24 if self.all_pass == "ramsch" else 18
        tout = 3 * 2 * (self.solo + 8 * self.bonus)
        ramsch = 3 * 8 * self.ramsch_price if self.all_pass == "ramsch" else 0
        return max(tout, self.sauspiel + 16 * self.bonus, ramsch, 1)


def situation(view: SchafkopfView) -> str:
    return f"Forehand {view.dealer.left}"


def progress(view: SchafkopfView) -> str:
    if not isinstance(view, SchafkopfPlayView):
        return ""
    points = ", ".join(f"{seat} {won}" for seat, won in zip(SEATS, view.points_won, strict=True))
    declarer = f" by {view.declarer}" if view.declarer else ""
    return f"{view.contract}{declarer}. Points: {points}."


def outcome(details: Mapping[str, Any], scores: Sequence[int]) -> str:
    if details["contract"] == "Pass":
        return "Thrown in"
    parts = {"declarer": " by {}", "partner": " with {}", "declarer_points": ", {} points"}
    told = [text.format(details[name]) for name, text in parts.items() if details[name] is not None]
    payouts = ", ".join(f"{seat} {score:+}" for seat, score in zip(SEATS, scores, strict=True))
    return f"{details['contract']}{''.join(told)}: {payouts}"


def held_first(hand: GermanHand, view: SchafkopfView) -> GermanHand:
    return hand & view.trumps if view.trumps else hand.rank("O") | hand.rank("U")


GAME = Game(
    name="schafkopf",
    robots_at="trickwise.robots.schafkopf:ROBOTS",
    analysis_at="trickwise.analysis.schafkopf:ANALYSIS",
    rules=SchafkopfRules,
    rulebook=SchafkopfRulebook,
    hand=GermanHand,
    card=GermanCard,
    call=SchafkopfCall,
    phases=PHASES,
    # The first robot alone in each seat, then the second.
    seatings=tuple(
        tuple(alone if seat == place else 1 - alone for seat in range(4))
        for alone in range(2)
        for place in range(4)
    ),
    details={
        "contract": tuple(SchafkopfCall._members.values()),
        "declarer": SEATS,
        "partner": SEATS,
        "declarer_points": None,
    },
    unit=lambda rules: "points" if rules.scoring == "points" else "cents",
    situation=situation,
    display=Display("german", "HEGS", held_first, has_partners=False, call_columns=3),
    outcome=outcome,
    progress=progress,
    situations=SITUATIONS,
    side_results=side_results,
)
