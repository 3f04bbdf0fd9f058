"""The options of Spades, and how a duplicate match seats and stores it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from trickwise.core.cards import Card
from trickwise.core.game import Display, Game, Say
from trickwise.core.hand import Hand
from trickwise.core.rules import Rules, rule
from trickwise.core.seats import SEATS
from trickwise.core.spades.calls import SpadesCall
from trickwise.core.spades.rulebook import PHASES, SpadesRulebook
from trickwise.core.spades.score_lines import score_lines
from trickwise.core.spades.situations import SITUATIONS, side_results
from trickwise.core.spades.views import SpadesView
from trickwise.core.text.words import counted

POINTS = range(1001)


@dataclass(frozen=True, kw_only=True)
class SpadesRules(Rules):
    jokers: bool = rule(False, meaning="Two jokers rank above the ace of spades.")
    nil_bonus: int = rule(
        100, POINTS, meaning="Won for a nil that takes no trick, and otherwise lost."
    )
    blind_nil: bool = rule(True, meaning="A nil may be bid before looking, for twice the bonus.")
    blind_nil_gap: int = rule(
        100, range(100_001), meaning="How far a side must trail to bid blind nil."
    )
    pass_after_nil: bool = rule(False, meaning="A nil bidder swaps cards with partner.")
    pass_after_blind_nil: bool = rule(True, meaning="A blind nil bidder swaps cards with partner.")
    cards_passed: int = rule(2, range(1, 3), meaning="How many cards are swapped.")
    lowest_club: bool = rule(False, meaning="The lowest club is led to the first trick.")
    break_spades: bool = rule(True, meaning="Spades may be led only once one has been played.")
    nil_tricks_help: bool = rule(
        False, meaning="A nil bidder's tricks count towards partner's bid."
    )
    target: int = rule(
        500, range(1, 100_001), meaning="The game ends when a side reaches this score."
    )
    floor: int = rule(
        -200, range(-100_000, 0), meaning="The game also ends when a side falls to this score."
    )
    hand_limit: int = rule(100, range(1, 1001), meaning="The most hands in a game.")
    bag_penalty: int = rule(
        100, POINTS, meaning="Lost for every ten bags, which are tricks beyond the bid."
    )
    overtrick_points: int = rule(1, range(-10, 11), meaning="The points for each bag.")
    ten_for_200: bool = rule(False, meaning="A bid of ten or more scores 200.")
    ten_for_200_penalty: int = rule(200, POINTS, meaning="What such a bid loses if it fails.")

    @property
    def forfeit(self) -> int:
        """Two games, each lost from the brink of the floor by one hand's full swing."""
        nil = self.nil_bonus * (2 if self.blind_nil else 1)
        contract = max(200, self.ten_for_200_penalty) if self.ten_for_200 else 130
        swing = 2 * (nil + max(nil, contract)) + self.bag_penalty + 13 * abs(self.overtrick_points)
        return 2 * min(self.hand_limit * swing, self.target - self.floor + swing)


def situation(view: SpadesView, say: Say) -> str:
    sides = zip(("N-S", "E-W"), (view.seat.code % 2, 1 - view.seat.code % 2), strict=True)
    standing = [f"{name} {view.scores[at]} (bags: {view.bags[at]})" for name, at in sides]
    return f"Hand {view.hand_no}. Score so far: {', '.join(standing)}"


def progress(view: SpadesView, say: Say) -> str:
    parts = [
        f"{say(view.seat)} {verb} {' '.join(map(say, cards))}."
        for verb, cards in (("passed", view.passed), ("received", view.received))
        if cards
    ]
    if len(view.auction) == 4:
        standing = zip(map(say, SEATS), view.tricks_won, view.bids, strict=True)
        parts.append(f"Tricks: {', '.join(f'{s} {won} of {bid}' for s, won, bid in standing)}.")
    return " ".join(parts)


def outcome(details: Mapping[str, Any], scores: Sequence[int], say: Say) -> str:
    tricks = ", ".join(f"{say(seat)} {details[f'tricks_{seat.lower()}']}" for seat in SEATS)
    endings = {"NS": ". N-S win the game", "EW": ". E-W win the game", "Tie": ". The game is tied"}
    ending = endings.get(details["winner"], "")
    return f"Tricks: {tricks}. N-S {scores[0]:+}, E-W {scores[1]:+}{ending}"


def goal(rules: SpadesRules) -> str:
    return f"A game ends at {rules.target} or at {rules.floor}. Ten bags cost {rules.bag_penalty}."


def further(view: Any, say: Say) -> Iterator[str]:
    jokers = " SB is the big joker and SL the little one." if view.rules.jokers else ""
    yield f"Spades are trumps. A bid is the tricks that you mean to take, and Nil is none.{jokers}"


def _left_to_pass(view: object) -> str:
    left = getattr(view, "cards_to_pass", 0)
    return f"{counted(left, 'card')} to go" if left else ""


def _idle_methods(rules: SpadesRules, methods: Collection[str]) -> Collection[str]:
    # A robot that makes its own bids, and has no `blind_nil`, always looks at its cards.
    may_bid_blind = rules.blind_nil and ("blind_nil" in methods or "bid" not in methods)
    may_pass = rules.pass_after_nil or (rules.pass_after_blind_nil and may_bid_blind)
    return () if may_pass else ("pass_card",)


GAME = Game(
    name="spades",
    robots_at="trickwise.robots.spades:ROBOTS",
    analysis_at="trickwise.analysis.spades:ANALYSIS",
    rules=SpadesRules,
    rulebook=SpadesRulebook,
    hand=Hand,
    card=Card,
    call=SpadesCall,
    phases=PHASES,
    idle_methods=_idle_methods,
    seatings=lambda rules: ((0, 1, 0, 1), (1, 0, 1, 0)),
    details={
        **dict.fromkeys(("tricks_n", "tricks_e", "tricks_s", "tricks_w", "bags_ns", "bags_ew")),
        "winner": ("NS", "EW", "Tie"),
    },
    unit=lambda rules: "points",
    situation=situation,
    outcome=outcome,
    score_lines=score_lines,
    progress=progress,
    situations=SITUATIONS,
    side_results=side_results,
    gain=lambda scores, seat, _: scores[seat.code] - scores[seat.left.code],
    keeps_turn=("Look",),
    carried="bags",
    display=Display(
        bids_tricks=True,
        detail=_left_to_pass,
        further=further,
        goal=goal,
        phases={
            "blind_nil": {
                "question": "Bid blind nil, or look at your cards?",
                "to_do": "bid",
                "does": "declines a blind nil",
            },
            "pass_card": {
                "question": "Pass a card to your partner",
                "to_do": "pass a card",
                "does": "passes a card",
            },
        },
    ),
)
