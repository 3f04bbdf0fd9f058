"""Brings a robot back to the moment of a stored fault, in this process."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from trickwise.analysis.archive import Archive
from trickwise.analysis.boards import Fault, StoredTable
from trickwise.analysis.positions import entrant_of, position_at
from trickwise.core import diagram
from trickwise.core.errors import TrickwiseError, UsageError, brief
from trickwise.core.record import write_record
from trickwise.robots.occupant import Occupant, seated
from trickwise.robots.proceedings import Proceedings
from trickwise.tournament.manifest import Manifest


class Scene(NamedTuple):
    fault: Fault
    position: str
    find_method: Callable[[], Callable[[object], object]]
    """This may itself fail, since the robot is made for its first move."""
    view: object


def scene_of_fault(archive: Archive, board: int | None, robot: str | None) -> Scene:
    """With no board, the first fault."""
    manifest = archive.played_manifest()
    board = _first_failed_board(archive, robot) if board is None else board
    for stored in archive.tables(board, [robot] if robot else []):
        if stored.fault and robot in (None, stored.names[stored.fault.seat]):
            return _scene(manifest, stored, stored.fault)
    raise UsageError(f"{robot or 'every robot'} finished board {board} without a fault")


def _first_failed_board(archive: Archive, robot: str | None) -> int:
    rows = archive.figures(
        "SELECT robot, min(board) AS board FROM faults GROUP BY ALL ORDER BY ALL"
    )
    firsts: dict[str, int] = {row["robot"]: row["board"] for row in rows}
    if not firsts:
        raise UsageError(f"no robot had a fault in {archive.folder}")
    if robot and robot not in firsts:
        raise UsageError(f"{brief(robot)} had no fault. These did: {', '.join(firsts)}")
    return firsts[robot] if robot else min(firsts.values())


def _scene(manifest: Manifest, stored: StoredTable, fault: Fault) -> Scene:
    occupants = _occupants(manifest, stored, fault)
    play = Proceedings.at(position_at(manifest, stored, 1, None), occupants)
    for hand in stored.hands[1:]:
        play.next_hand()
        for action in hand.actions:
            play.take(action)
    game, table = stored.game, play.table
    if table.to_act != fault.seat:
        raise TrickwiseError(
            f"that fault came before or after the moves, so there is none to debug:\n{fault.detail}"
        )
    method = partial(play.catch_up().method, game.phases[table.phase])
    position = diagram.paragraphs(
        diagram.heading(game, table),
        diagram.dealt_hands(table, stored.names),
        diagram.proceedings(game, table),
        write_record(position_at(manifest, stored, None, None)),
    )
    return Scene(fault, position, method, table.view())


def _occupants(manifest: Manifest, stored: StoredTable, fault: Fault) -> list[Occupant]:
    """The others only show their convention cards, which spares them their set-up."""
    entrants = {name: entrant_of(manifest, name) for name in stored.pairing}
    occupants = [Occupant(name, []) for name in stored.names]
    for occupant in occupants:
        occupant.convention_card = entrants[occupant.name].convention_card
    occupants[fault.seat] = seated(entrants[stored.names[fault.seat]], stored.game)
    return occupants
