"""The payment for a game of Schafkopf taken apart, so that a player can check it."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any

from trickwise.core.game import ScoreLine
from trickwise.core.schafkopf.cards import SchafkopfCall
from trickwise.core.seats import SEATS, Seat
from trickwise.core.text.spelling import spelled
from trickwise.core.text.words import counted


def spell(term: object) -> str:
    if isinstance(term, SchafkopfCall) and term.suit:
        return f"{term.game} {term.suit.name.title()}{' Tout' if term.tout else ''}"
    return spelled(term)


def score_lines(table: Any, details: Mapping[str, Any]) -> Iterator[ScoreLine]:
    view = table.view(Seat.NORTH)
    if details["contract"] == "Ramsch":
        yield from _ramsch(view, table.scores)
    elif details["contract"] != "Pass":
        side = [seat for seat in (details["declarer"], details["partner"]) if seat]
        value = table.scores[next(seat for seat in SEATS if seat not in side).code]
        yield from _parts(table, view, side, details["declarer_points"], is_won=value < 0)
        pays = "pays" if value < 0 else "gets"
        yield ScoreLine(f"Each opponent {pays}", abs(value), is_total=True)


def _parts(
    table: Any, view: Any, side: list[Seat], points: int, *, is_won: bool
) -> Iterator[ScoreLine]:
    contract, rules = view.contract, view.rules
    in_points, tricks = rules.scoring == "points", sum(view.tricks_won[seat] for seat in side)
    who = " and ".join(map(spelled, side))
    if contract == "Sie":
        price = 8 if in_points else 4 * (rules.solo + 8 * rules.bonus)
        text = f"{who} held every Ober and Unter: four times a Solo with 8 Laufende"
        yield ScoreLine(text, price)
        return
    needed = f"{counted(tricks, 'trick')} of 8" if contract.tout else f"{points} points, needing 61"
    yield ScoreLine(f"{who} {'won' if is_won else 'lost'} with {needed}")
    if contract.game == "Sauspiel":
        price = 1 if in_points else rules.sauspiel
    else:
        price = (6 if contract.tout else 2) if in_points else rules.solo
    yield ScoreLine(
        f"{contract.game} Tout" if contract.tout and in_points else contract.game, price
    )
    bonus = 1 if in_points else rules.bonus
    if not contract.tout and not 30 < points <= 90:
        yield ScoreLine(f"Schneider: the losers have {min(points, 120 - points)} points", bonus)
    if not contract.tout and tricks in (0, 8):
        yield ScoreLine("Schwarz: the losers have no trick", bonus)
    if in_points:
        return
    run, are_held = _laufende(table, view, side)
    if run:
        holders = who if are_held else "the opponents"
        text = f"{run} Laufende at {bonus}: the top trumps, held by {holders}"
        yield ScoreLine(text, run * bonus)
    if contract.tout:
        yield ScoreLine("Tout doubles it", price + run * bonus)


def _laufende(table: Any, view: Any, side: list[Seat]) -> tuple[int, bool]:
    """The paid Laufende (top trumps in a row), and whether the declaring side was dealt them."""
    trumps = sorted(view.trumps, key=view.strength, reverse=True)
    held = [any(card in table.deal[seat] for seat in side) for card in trumps]
    counting = held if view.contract.game == "Sauspiel" else held[:8]
    run = len([*takewhile(lambda each: each == held[0], counting)])
    least = 2 if view.contract.game == "Wenz" else 3
    return run if run >= least else 0, held[0]


def _ramsch(view: Any, scores: tuple[int, ...]) -> Iterator[ScoreLine]:
    rules, most = view.rules, max(view.points_won)
    points = ", ".join(f"{spelled(seat)} {view.points_won[seat]}" for seat in SEATS)
    yield ScoreLine(f"Points: {points}")
    payer = max(SEATS, key=lambda seat: (abs(scores[seat.code]), view.points_won[seat]))
    has_swept = rules.ramsch_sweep and view.tricks_won[payer] == 8
    tie = ", and the highest trump of those who tie" if view.points_won.count(most) > 1 else ""
    reason = "won by taking every trick" if has_swept else f"lost with the most points{tie}"
    yield ScoreLine(f"{spelled(payer)} {reason}")
    price = 1 if rules.scoring == "points" else rules.ramsch_price
    yield ScoreLine("Ramsch", price)
    for seat in SEATS:
        if not view.tricks_won[seat]:
            yield ScoreLine(f"{spelled(seat)} has no trick, which doubles it", price)
            price *= 2
    text = f"Each opponent {'pays' if has_swept else 'gets'}"
    yield ScoreLine(text, abs(scores[payer.left.code]), is_total=True)
