"""Double-dummy results of a deal. Each result is solved once on a machine, and then cached."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from trickwise.core.boards import PACKED
from trickwise.core.bridge import trick_cache
from trickwise.core.bridge.calls import Strain
from trickwise.core.bridge.solver.solving import most_tricks, tricks_by_card
from trickwise.core.cards import Card
from trickwise.core.deal import Deal
from trickwise.core.game import Rulings
from trickwise.core.hand import Hand
from trickwise.core.positions.position import Position
from trickwise.core.seats import SEATS, Seat

Given = Mapping[tuple[int, ...], bytes]
"""Double-dummy tables that came with their deals, by the hands' masks. See trick_tables.py."""
NONE_GIVEN: Given = {}


class CostlyCard(NamedTuple):
    trick: int
    seat: Seat
    card: Card
    cost: int
    best: tuple[Card, ...]


def tricks(deal: Deal[Hand], strain: Strain, declarer: Seat, given: Given = NONE_GIVEN) -> int:
    hands = tuple(hand.mask for hand in deal)
    if hands in given:
        return given[hands][4 * strain.code + declarer.code]
    key = PACKED.pack(*hands, strain.code, declarer.code)
    made = trick_cache.look_up(key)
    if made is None:
        made = 13 - most_tricks(hands, strain, declarer.left)
        trick_cache.keep(key, made)
    return made


def trick_table(deal: Deal[Hand], given: Given = NONE_GIVEN) -> dict[Strain, list[int]]:
    """Declarer's tricks in each strain, from North."""
    return {strain: [tricks(deal, strain, seat, given) for seat in SEATS] for strain in Strain}


def adjudicate(given: Given, deal: Deal[Hand], tables: Sequence[Mapping[str, Any]]) -> Rulings:
    """As `score_all`, except that tables which all reach one contract tie, and are not solved."""
    if len(tables) > 1 and all(table == tables[0] for table in tables):
        return Rulings([None] * len(tables))
    return score_all(given, deal, tables)


def score_all(given: Given, deal: Deal[Hand], tables: Sequence[Mapping[str, Any]]) -> Rulings:
    return Rulings(
        [None if each["contract"] == "Pass" else _result(given, deal, each) for each in tables]
    )


def _result(
    given: Given, deal: Deal[Hand], table: Mapping[str, Any]
) -> tuple[dict[str, int], list[int]]:
    contract, declarer = table["contract"], table["declarer"]
    made = tricks(deal, contract.strain, declarer, given)
    score = contract.score(made, vulnerable=declarer in table["vulnerable"])
    return {"tricks": made}, [-score if (s.code - declarer.code) % 2 else score for s in SEATS]


def costly_cards(played: Position) -> Iterator[CostlyCard]:
    """Each card that gave up a trick that perfect play would have won."""
    for table, card in zip(played.steps(), played.actions, strict=False):
        view: Any = table.view()
        if not isinstance(card, Card) or len(view.legal) == 1:
            continue
        hands = [(hand - view.played).mask for hand in played.deal]
        strain = view.contract.strain
        worth = tricks_by_card(hands, strain, view.trick.leader, view.trick.cards)
        most = max(worth.values())
        if worth[card] < most:
            best = tuple(sorted((each for each in worth if worth[each] == most), reverse=True))
            yield CostlyCard(len(view.tricks) + 1, view.seat, card, most - worth[card], best)
