"""Brings a robot back to the moment of a stored fault, in this process."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.replay.positions import position_at
from trickwise.core.errors import TrickwiseError, UsageError, brief
from trickwise.core.positions.record import write_record
from trickwise.core.text import diagram
from trickwise.robots.runtime.surroundings import BUILT_IN, Surroundings
from trickwise.table.board_in_play import BoardInPlay
from trickwise.table.player import Player, seated
from trickwise.tournament.store.manifest import Manifest
from trickwise.tournament.store.stored_tables import Fault, StoredTable
from trickwise.workbench.consulting import entrant_of


class FaultMoment(NamedTuple):
    fault: Fault
    position: str
    find_method: Callable[[], Callable[[object], object]]
    """Gives the method that failed. This may itself fail, since it makes the robot."""
    view: object
    surroundings: Surroundings


def moment_of_fault(dataset: Dataset, board: int | None, robot: str | None) -> FaultMoment:
    """The moment of a fault on a board or, with no board, of the first fault."""
    manifest = dataset.played_manifest()
    board = _first_failed_board(dataset, robot) if board is None else board
    for stored in dataset.tables(board, [robot] if robot else []):
        if stored.fault and robot in (None, stored.names[stored.fault.seat]):
            return _moment(manifest, stored, stored.fault)
    raise UsageError(f"{robot or 'every robot'} finished board {board} without a fault")


def _first_failed_board(dataset: Dataset, robot: str | None) -> int:
    rows = dataset.figures(
        "SELECT robot, min(board) AS board FROM faults GROUP BY ALL ORDER BY ALL"
    )
    firsts: dict[str, int] = {row["robot"]: row["board"] for row in rows}
    if not firsts:
        raise UsageError(f"no robot had a fault in {dataset.folder}")
    if robot and robot not in firsts:
        raise UsageError(f"{brief(robot)} had no fault. These did: {', '.join(firsts)}")
    return firsts[robot] if robot else min(firsts.values())


def _moment(manifest: Manifest, stored: StoredTable, fault: Fault) -> FaultMoment:
    players = _players(manifest, stored, fault)
    play = BoardInPlay.at(position_at(manifest, stored, 1, None), players)
    for hand in stored.hands[1:]:
        play.next_hand()
        for action in hand.actions:
            play.take(action)
    game, table = stored.game, play.table
    if table.to_act != fault.seat:
        raise TrickwiseError(
            f"that fault came before or after the moves, so there is none to debug:\n{fault.detail}"
        )
    player, name = play.catch_up(), game.phases[table.phase]
    method, own = partial(player.method, name), player.surroundings.get(name, BUILT_IN)
    title, hands = diagram.heading(game, table), diagram.dealt_hands(table)
    board = diagram.board_text(game, table, title=title, hands=hands, names=stored.names)
    record = write_record(position_at(manifest, stored, None, None))
    return FaultMoment(fault, diagram.paragraphs(board, record), method, table.view(), own)


def _players(manifest: Manifest, stored: StoredTable, fault: Fault) -> list[Player]:
    """The table's players. Only the failed robot is set up: the rest need only convention cards."""
    entrants = {name: entrant_of(manifest, name) for name in stored.pairing}
    players = [Player(name, {}) for name in stored.names]
    for player in players:
        player.convention_card = entrants[player.name].convention_card
    players[fault.seat] = seated(entrants[stored.names[fault.seat]], stored.game)
    return players
