"""The score of a hand of Spades taken apart, so that a player can check it."""

from collections.abc import Iterator, Mapping
from typing import Any

from trickwise.core.game import ScoreLine
from trickwise.core.seats import SEATS, Seat
from trickwise.core.text.spelling import spelled
from trickwise.core.text.words import counted


def score_lines(table: Any, _: Mapping[str, Any]) -> Iterator[ScoreLine]:
    for seat, side in ((Seat.NORTH, "N-S"), (Seat.EAST, "E-W")):
        yield from _side(table.view(seat), side, table.standing[2][seat.code])
        yield ScoreLine(side, table.scores[seat.code], is_total=True)


def _side(view: Any, side: str, earlier_bags: int) -> Iterator[ScoreLine]:
    rules, contract = view.rules, view.contracts[0]
    seats = SEATS[view.seat.code :: 2]
    nils = [seat for seat in seats if view.bids[seat].is_nil]
    won = sum(view.tricks_won[seat] for seat in seats)
    towards = won - sum(view.tricks_won[seat] for seat in nils if not rules.nil_tricks_help)
    if contract:
        is_made, text = towards >= contract, f"{side} bid {contract} and took {towards}"
        if rules.ten_for_200 and contract >= 10:
            yield ScoreLine(f"{text}: ten for 200", 200 if is_made else -rules.ten_for_200_penalty)
        else:
            result = "made" if is_made else "set"
            yield ScoreLine(f"{text}: {result}, at 10 a trick", contract * (10 if is_made else -10))
    for seat in nils:
        bid, taken = view.bids[seat], view.tricks_won[seat]
        bonus = rules.nil_bonus * (2 if bid == "Blind Nil" else 1)
        text = f"{spelled(seat)} bid {bid.lower()} and took {counted(taken, 'trick')}"
        yield ScoreLine(text, -bonus if taken else bonus)
    if bags := max(0, towards - contract) + won - towards:
        text = f"{counted(bags, 'bag')} at {rules.overtrick_points}, making {earlier_bags + bags}"
        yield ScoreLine(text, bags * rules.overtrick_points)
    if penalties := (earlier_bags + bags) // 10:
        text = f"Bag penalty for {10 * penalties} bags, leaving {view.bags[0]}"
        yield ScoreLine(text, -penalties * rules.bag_penalty)
