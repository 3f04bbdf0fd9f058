"""Bo Haglund's double-dummy solver, as endplay ships it, which our own is held to.

It is reached through endplay's own binding, because loading it a second time crashes it.
"""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from trickwise.core.bridge.calls import Contract, Strain, Vulnerability
from trickwise.core.bridge.par import Par
from trickwise.core.cards import Card
from trickwise.core.seats import Seat

_STRAINS = (Strain.SPADES, Strain.HEARTS, Strain.DIAMONDS, Strain.CLUBS, Strain.NOTRUMP)
_VULNERABILITIES = (Vulnerability.NONE, Vulnerability.ALL, Vulnerability.NS, Vulnerability.EW)
_DECLARERS = ("N", "E", "S", "W", "NS", "EW")
_ONE_CARD, _EVERY_CARD = 1, 3


def load():
    return import_module("endplay._dds")


def table_of(hands):
    """As DDS solves a whole table, on as many threads as it likes."""
    dds = load()
    deal, answer = dds.ddTableDeal(), dds.ddTableResults()
    for seat, hand in enumerate(hands):
        deal.cards[seat][:] = _holdings(hand)
    dds.CalcDDtable(deal, answer)
    return {strain: list(answer.resTable[at]) for at, strain in enumerate(_STRAINS)}


def _holdings(hand):
    return [(hand >> 16 * suit & 0x1FFF) << 2 for suit in (3, 2, 1, 0)]


def _solve(
    hands: Sequence[int], strain: Strain, leader: Seat, trick: Sequence[Card], wanted: int
) -> Any:
    dds = load()
    position, answer = dds.deal(trump=_STRAINS.index(strain), first=leader.code), dds.futureTricks()
    for seat, hand in enumerate(hands):
        position.remainCards[seat][:] = _holdings(hand)
    for at, card in enumerate(trick):
        position.currentTrickSuit[at] = 3 - card.suit.code
        position.currentTrickRank[at] = int(card.rank)
    dds.SolveBoard(position, -1, wanted, 1, answer, 0)
    return answer


def most_tricks(
    hands: Sequence[int], strain: Strain, leader: Seat, trick: Sequence[Card] = ()
) -> int:
    """The remaining tricks that the side on turn can win. `hands` are masks, from North."""
    return int(_solve(hands, strain, leader, trick, _ONE_CARD).score[0])


def tricks_by_card(
    hands: Sequence[int], strain: Strain, leader: Seat, trick: Sequence[Card] = ()
) -> dict[Card, int]:
    """As `most_tricks`, after each legal card."""
    answer = _solve(hands, strain, leader, trick, _EVERY_CARD)
    return {
        Card._members[16 * (3 - answer.suit[at]) + rank - 2]: answer.score[at]
        for at in range(answer.cards)
        for rank in range(2, 15)
        if rank == answer.rank[at] or answer.equals[at] >> rank & 1
    }


def par(tricks: dict[Strain, list[int]], dealer: Seat, vulnerable: Vulnerability) -> Par:
    """The par score and contracts, given declarer's tricks in each strain, from North."""
    dds = load()
    table, answer = dds.ddTableResults(), dds.parResultsMaster()
    for at, strain in enumerate(_STRAINS):
        table.resTable[at][:] = tricks[strain]
    dds.DealerParBin(table, answer, dealer.code, _VULNERABILITIES.index(vulnerable))
    contracts = [
        # Unlike the rest of DDS, `denom` numbers notrump as 0.
        (Contract(f"{c.level}{_STRAINS[c.denom - 1]}{'X' if c.underTricks else ''}"), c.seats)
        for c in answer.contracts[: answer.number if answer.score else 0]
    ]
    return Par(answer.score, tuple(f"{bid} {_DECLARERS[seats]}" for bid, seats in contracts))
