"""The position at a given move of a stored table."""

from dataclasses import replace
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.core.positions.position import Position, position_of
from trickwise.robots.loading.reference import read_reference
from trickwise.robots.loading.resolve import rebased
from trickwise.tournament.store.manifest import Manifest, RobotRecord
from trickwise.tournament.store.stored_tables import StoredTable


def position_at(
    manifest: Manifest, stored: StoredTable, hand: int | None, move: int | None
) -> Position:
    """The position before action `move` of a hand or, with no move, where its record ends."""
    usual = len(stored.hands) if move is None and stored.fault else 1
    number = usual if hand is None else hand
    if not 1 <= number <= len(stored.hands):
        raise UsageError(f"that table played {len(stored.hands)} hands, so has no hand {number}")
    table = next(table for table in stored.replayed() if table.hand_no == number)
    records = {each.name: each for each in manifest.robots if not played_in_sandbox(manifest, each)}
    position = position_of(
        stored.game,
        table,
        seed=manifest.seed,
        board=stored.board,
        robots=tuple(_reference(records[n]) if n in records else None for n in stored.names),
    )
    if manifest.has_assigner or stored.hands[number - 1].recorded_calls is not None:
        calls = sum(isinstance(action, stored.game.call) for action in position.actions)
        position = replace(position, assigned=calls)
    if stored.fault and number == len(stored.hands) and move in (None, len(position.actions) + 1):
        return replace(position, comment=f"Fault ({stored.fault.kind}) in seat {stored.fault.seat}")
    if move is None:
        return position
    if position.assigned == len(position.actions):
        raise UsageError("no player made a move in that hand")
    if not position.assigned < move <= len(position.actions):
        first, last = position.assigned + 1, len(position.actions)
        raise UsageError(f"that hand has moves {first} to {last}, and no move {move}")
    *earlier, questioned = position.actions[:move]
    return replace(position, actions=tuple(earlier), questioned=questioned)


def played_in_sandbox(manifest: Manifest, record: RobotRecord) -> bool:
    """Whether a robot has only run in a sandbox, so that a replay must not run it here."""
    is_built_in = not any(
        each.module or "command" in each.parameters for each in record.fingerprints
    )
    return manifest.sandbox and not is_built_in


def folder_of(record: RobotRecord) -> Path:
    folder = Path(record.folder or "")
    return folder if folder.is_dir() else Path()  # The results may have moved to another machine.


def _reference(record: RobotRecord) -> str:
    """The robot's reference, with its path made relative to the working folder."""
    return str(rebased(read_reference(record.reference), folder_of(record), Path()))
