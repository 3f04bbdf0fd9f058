"""Schafkopf's options, and how a duplicate match seats and stores it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from trickwise.core.game import Display, Game, Say
from trickwise.core.rules import Rules, rule
from trickwise.core.schafkopf.cards import GermanCard, SchafkopfCall
from trickwise.core.schafkopf.hand import GermanHand
from trickwise.core.schafkopf.rulebook import PHASES, SchafkopfRulebook
from trickwise.core.schafkopf.score_lines import score_lines, spell
from trickwise.core.schafkopf.situations import SITUATIONS, side_results
from trickwise.core.schafkopf.views import SchafkopfPlayView, SchafkopfView
from trickwise.core.seats import SEATS, Seat

PRICES = range(1001)


@dataclass(frozen=True, kw_only=True)
class SchafkopfRules(Rules):
    scoring: str = rule(
        "tariff", ("tariff", "points"), meaning="Games are paid in cents, or in tournament points."
    )
    sauspiel: int = rule(20, PRICES, meaning="The price of a Sauspiel.")
    solo: int = rule(50, PRICES, meaning="The price of a Solo or Wenz.")
    bonus: int = rule(10, PRICES, meaning="For Schneider, Schwarz and each Laufender.")
    all_pass: str = rule(
        "throw_in",
        ("throw_in", "ramsch"),
        meaning="If all pass, the cards are thrown in, or a Ramsch is played.",
    )
    ramsch_price: int = rule(
        10, PRICES, meaning="What the loser of a Ramsch pays each of the others."
    )
    ramsch_sweep: bool = rule(False, meaning="Taking every trick wins a Ramsch.")

    @property
    def forfeit(self) -> int:
        """The most that one player can pay at one table."""
        if self.scoring == "points":
            return 24 if self.all_pass == "ramsch" else 18
        tout = 3 * 2 * (self.solo + 8 * self.bonus)
        ramsch = 3 * 8 * self.ramsch_price if self.all_pass == "ramsch" else 0
        return max(tout, self.sauspiel + 16 * self.bonus, ramsch, 1)


def situation(view: SchafkopfView, say: Say) -> str:
    return f"Forehand {say(view.dealer.left)}"


def progress(view: SchafkopfView, say: Say) -> str:
    if not isinstance(view, SchafkopfPlayView):
        return ""
    points = ", ".join(f"{say(seat)} {view.points_won[seat]}" for seat in SEATS)
    declarer = f" by {say(view.declarer)}" if view.declarer else ""
    return f"{say(view.contract)}{declarer}. Points: {points}."


def outcome(details: Mapping[str, Any], scores: Sequence[int], say: Say) -> str:
    if details["contract"] == "Pass":
        return "Thrown in"
    parts = {"declarer": " by {}", "partner": " with {}", "declarer_points": ", {} points"}
    told = [parts[name].format(say(details[name])) for name in parts if details[name] is not None]
    payouts = ", ".join(f"{say(seat)} {scores[seat.code]:+}" for seat in SEATS)
    return f"{say(details['contract'])}{''.join(told)}: {payouts}"


def roles(view: SchafkopfView) -> dict[Seat, str]:
    if not (isinstance(view, SchafkopfPlayView) and view.declarer):
        return {}
    partners = view.suspects if len(view.suspects) == 1 else ()
    return {view.declarer: "declarer"} | dict.fromkeys(partners, "partner")


def further(view: SchafkopfView, say: Say) -> Iterator[str]:
    yield "An ace is 11 points, a ten 10, a king 4, an Ober 3 and an Unter 2. Declarer needs 61."
    yield "From the highest, a plain suit ranks A T K O U 9 8 7, less any that are trumps."
    if isinstance(view, SchafkopfPlayView):
        if view.called_ace:
            yield f"The called ace is {say(view.called_ace)}, and its holder is declarer's partner."
        if view.declarer:
            yield f"You are {'on' if view.is_declaring else 'against'} declarer's side."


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
    seatings=lambda rules: tuple(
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
    has_fixed_dealer=True,
    situation=situation,
    display=Display("german", "HEGS", held_first, roles=roles, further=further, call_columns=3),
    outcome=outcome,
    score_lines=score_lines,
    progress=progress,
    spell=spell,
    situations=SITUATIONS,
    side_results=side_results,
)
