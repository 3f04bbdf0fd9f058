"""One bridge board as perfect play would have had it."""

from typing import NamedTuple

from trickwise.analysis.database.dataset import Dataset
from trickwise.core.bridge import double_dummy
from trickwise.core.bridge.calls import Strain, Vulnerability
from trickwise.core.bridge.par import par as par_of
from trickwise.core.positions.position import position_of
from trickwise.workbench.solve import check_solvable

COSTLY_COLUMNS = ("table_no", "north", "east", "trick", "seat", "card", "cost", "best")


class SolvedBoard(NamedTuple):
    board: int
    tricks: dict[Strain, list[int]]
    ns_score: int
    contracts: tuple[str, ...]
    costly_cards: list[tuple[object, ...]]


def solve_board(dataset: Dataset, board: int) -> SolvedBoard:
    check_solvable(dataset)
    tables = dataset.tables(board)
    hand = tables[0].hands[0]
    tricks = double_dummy.trick_table(hand.deal)
    par = par_of(tricks, hand.deal.dealer, tuple(Vulnerability)[hand.conditions])
    costly: list[tuple[object, ...]] = [
        (stored.number, *stored.names[:2], *card)
        for stored in tables
        for table in stored.replayed()
        for card in double_dummy.costly_cards(position_of(stored.game, table))
    ]
    return SolvedBoard(board, tricks, *par, costly)
