"""Bridge's options, and how a team match seats and stores it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from trickwise.core.bridge.assigner import assign_contract, assigned_calls, checked_assignment
from trickwise.core.bridge.calls import Call, Contract, Vulnerability
from trickwise.core.bridge.rulebook import PHASES, BridgeRulebook
from trickwise.core.bridge.score_lines import score_lines, spell
from trickwise.core.bridge.situations import SITUATIONS, side_results
from trickwise.core.bridge.victory_points import victory_points
from trickwise.core.bridge.views import BridgeView, PlayView
from trickwise.core.cards import Card
from trickwise.core.game import Adjudicator, Assigning, Display, Game, Say, Solved
from trickwise.core.hand import Hand
from trickwise.core.rules import Rules, rule
from trickwise.core.seats import SEATS, Seat
from trickwise.core.text.words import counted

CALLS = sorted(Call._members.values())
UNITS = {
    "imps": "IMPs",
    "victory_points": "IMPs",
    "board_a_match": "points",
    "matchpoints": "percentage points",
    "cross_imps": "cross-IMPs",
}


@dataclass(frozen=True, kw_only=True)
class BridgeRules(Rules):
    conditions: str = rule(
        "random",
        ("random", "cycle"),
        meaning="Dealer and vulnerability are drawn, or follow the usual cycle of 16 boards.",
    )
    play: str = rule(
        "cards",
        ("cards", "double_dummy", "estimated"),
        meaning="The cards are played, or perfect play of the contract is solved or estimated.",
    )
    scoring: str = rule("imps", tuple(UNITS), meaning="How a match compares its tables.")


def situation(view: BridgeView, say: Say) -> str:
    sides = {"None": "Nobody", "NS": "N-S", "EW": "E-W", "All": "Everybody"}
    return f"{sides[view.vulnerability]} vulnerable"


def progress(view: BridgeView, say: Say) -> str:
    if not isinstance(view, PlayView):
        return ""
    north, east, south, west = view.tricks_won
    tricks = f"N-S {north + south}, E-W {east + west}"
    return f"{say(view.contract)} by {say(view.declarer)}. Tricks: {tricks}."


def roles(view: BridgeView) -> dict[Seat, str]:
    return {view.declarer: "declarer", view.declarer.opposite: "dummy"} if view.declarer else {}


def further(view: BridgeView, say: Say) -> Iterator[str]:
    if getattr(view, "is_assigned", False):
        yield "The contract was assigned, so the calls say nothing of the hands."
    for seat in SEATS:
        if card := view.convention_card(seat):
            yield f"{say(seat)} bids {card.system}{card.notes and f': {card.notes}'}."


def faced(view: BridgeView) -> dict[Seat, Hand]:
    hands = {view.seat: view.hand}
    if isinstance(view, PlayView) and view.dummy is not None:
        hands[view.declarer.opposite] = view.dummy
        if view.partner_hand is not None:
            hands[view.partner] = view.partner_hand
    return hands


def outcome(details: Mapping[str, Any], scores: Sequence[int], say: Say) -> str:
    if details["contract"] == "Pass":
        return "Passed out"
    contract, tricks = details["contract"], details["tricks"]
    if None in (tricks, details["declarer"]):  # An imported record may give only the score.
        return f"{say(contract or 'The contract is not given')}: N-S {scores[0]:+}"
    over = tricks - 6 - contract.level
    result = f"down {-over}" if over < 0 else f"made with {over} over" if over else "just made"
    won = counted(tricks, "trick")
    return f"{say(contract)} by {say(details['declarer'])}, {won}, {result}: N-S {scores[0]:+}"


def is_field_scored(rules: BridgeRules) -> bool:
    return rules.scoring in ("matchpoints", "cross_imps")


def adjudicator(rules: BridgeRules, solved: Solved) -> Adjudicator | None:
    if rules.play == "cards":
        return None
    if rules.play == "estimated":
        from trickwise.core.bridge import mean_scores

        return partial(mean_scores._adjudicate, int(BridgeRulebook(rules).top))
    from trickwise.core.bridge import double_dummy  # Slow to import, and rarely needed.

    judge = double_dummy.score_all if is_field_scored(rules) else double_dummy.adjudicate
    return partial(judge, solved)


GAME = Game(
    name="bridge",
    robots_at="trickwise.robots.bridge:ROBOTS",
    analysis_at="trickwise.analysis.bridge:ANALYSIS",
    rules=BridgeRules,
    rulebook=BridgeRulebook,
    hand=Hand,
    card=Card,
    call=Call,
    phases=PHASES,
    seatings=lambda rules: ((0, 1, 0, 1), (1, 0, 1, 0)),
    details={
        "vulnerable": tuple(Vulnerability),
        "contract": (*sorted(Contract._members.values()), "Pass"),
        "declarer": SEATS,
        "tricks": None,
    },
    unit=lambda rules: UNITS[rules.scoring],
    situation=situation,
    outcome=outcome,
    score_lines=score_lines,
    progress=progress,
    spell=spell,
    faced=faced,
    situations=SITUATIONS,
    side_results=side_results,
    assigning=Assigning(assign_contract, checked_assignment, assigned_calls),
    idle_methods=lambda rules, methods: () if rules.play == "cards" else ("play",),
    adjudicator=adjudicator,
    spot_check="trickwise.core.bridge.trick_tables:spot_checked",
    is_solved=lambda rules: rules.play == "double_dummy",
    match_points=lambda rules: victory_points if rules.scoring == "victory_points" else None,
    is_field_scored=is_field_scored,
    deals_in="trickwise.core.bridge.files.deals:deals_in",
    deal_suffixes=(".pbn", ".lin"),
    first_caller=0,
    display=Display(
        roles=roles, further=further, bidding_box={"words": CALLS[:3], "bids": CALLS[3:]}
    ),
    conditions="vulnerable",
)
