"""Brings a robot back to the moment of a stored fault, in this process."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from trickwise.analysis.boards import Fault, StoredTable
from trickwise.analysis.positions import entrant_of, position_at
from trickwise.analysis.results import Results
from trickwise.core import diagram
from trickwise.core.errors import UsageError
from trickwise.core.record import write_record
from trickwise.core.seats import SEATS
from trickwise.core.table import Table
from trickwise.robots.occupant import seated
from trickwise.tournament.manifest import Manifest


class Scene(NamedTuple):
    fault: Fault
    position: str
    find_method: Callable[[], Callable[[object], object]]
    """This may itself fail, since the robot is made for its first move."""
    view: object


def scene_of_fault(results: Results, board: int, robot: str | None) -> Scene:
    manifest = results._played_manifest()
    for stored in results._tables(board, [robot] if robot else []):
        if stored.fault and robot in (None, stored.names[stored.fault.seat]):
            return _rehearse(manifest, stored, stored.fault)
    raise UsageError(f"{robot or 'every robot'} finished board {board} without a fault")


def _rehearse(manifest: Manifest, stored: StoredTable, fault: Fault) -> Scene:
    """Ask the robot for each earlier move too, which restores its memory and random numbers."""
    game, name = stored.game, stored.names[fault.seat]
    entrants = {each: entrant_of(manifest, each) for each in stored.pairing}
    scene = position_at(manifest, stored, None, None)
    occupants = {seat: seated(entrants[name], game) for seat in SEATS if stored.names[seat] == name}
    table = Table(game.rulebook(stored.rules), manifest.seed)
    table.convention_cards = tuple(entrants[each].convention_card for each in stored.names)
    for number, hand in enumerate(stored.hands, 1):
        table.start(hand.deal, hand.conditions, number, stored.board)
        table.assign(hand.actions[: scene.assigned])
        for action in hand.actions[scene.assigned :]:
            if table.to_act in occupants:
                with suppress(Exception):  # It did not fail here, so it has been changed since.
                    occupants[table.to_act].decide(game.phases[table.phase], table.view())
            table.apply(action)
    position = diagram.paragraphs(
        diagram.heading(game, table),
        diagram.dealt_hands(table, stored.names),
        diagram.proceedings(game, table),
        write_record(scene),
    )
    method = partial(occupants[fault.seat].method, game.phases[table.phase])
    return Scene(fault, position, method, table.view())
