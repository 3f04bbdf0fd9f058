"""Brings a robot back to the moment of a stored fault, in this process."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from trickwise.analysis.boards import Fault, StoredTable
from trickwise.analysis.results import Results, log
from trickwise.core import diagram
from trickwise.core.errors import UsageError
from trickwise.core.seats import SEATS
from trickwise.core.table import Table
from trickwise.robots.entrant import Entrant
from trickwise.robots.occupant import seated
from trickwise.robots.reference import read_reference
from trickwise.robots.resolve import resolve
from trickwise.tournament.admission import admit, record_of
from trickwise.tournament.manifest import Manifest
from trickwise.tournament.planning import robot_changes


class Scene(NamedTuple):
    fault: Fault
    position: str
    find_method: Callable[[], Callable[[object], object]]
    """This may itself fail, since the robot is made for its first move."""
    view: object


def scene_of_fault(results: Results, board: int, robot: str | None) -> Scene:
    if results._manifest.imported:
        raise UsageError(f"{results.folder} was imported, so it has no robots to run")
    for stored in results._tables(board, [robot] if robot else []):
        if stored.fault and robot in (None, stored.names[stored.fault.seat]):
            return _rehearse(results._manifest, stored, stored.fault)
    raise UsageError(f"{robot or 'every robot'} finished board {board} without a fault")


def _rehearse(manifest: Manifest, stored: StoredTable, fault: Fault) -> Scene:
    """Ask the robot for each earlier move too, which restores its memory and random numbers."""
    game, name = stored.game, stored.names[fault.seat]
    entrant = _entrant(manifest, name)
    occupants = {seat: seated(entrant, game) for seat in SEATS if stored.names[seat] == name}
    table = Table(game.rulebook(stored.rules), manifest.seed)
    for number, hand in enumerate(stored.hands, 1):
        table.start(hand.deal, hand.conditions, number, stored.board)
        for action in hand.actions:
            if table.to_act in occupants:
                with suppress(Exception):  # It did not fail here, so it has been changed since.
                    occupants[table.to_act].decide(game.phases[table.phase], table.view())
            table.apply(action)
    position = diagram.paragraphs(
        diagram.heading(game, table),
        diagram.dealt_hands(table, stored.names),
        diagram.proceedings(game, table),
    )
    method = partial(occupants[fault.seat].method, game.phases[table.phase])
    return Scene(fault, position, method, table.view())


def _entrant(manifest: Manifest, name: str) -> Entrant:
    record = next(robot for robot in manifest.robots if robot.name == name)
    folder = Path(record.folder or "")
    if not folder.is_dir():  # The results have moved to another machine.
        folder = Path()
    entrant = resolve(read_reference(record.reference), manifest.game, folder)
    [entrant] = admit([entrant], manifest.game, in_process=True)
    for change in robot_changes(record, record_of(entrant, folder)):
        log.warning("Since the run, %s.", change)
    return entrant
