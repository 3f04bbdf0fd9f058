"""The boards of a results folder, to be played again with their dealers and conditions."""

from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trickwise.core.boards import NO_CHOSEN_DEALS
from trickwise.core.errors import UsageError
from trickwise.core.game import Game, Solved, game_named
from trickwise.core.given_deals import MAX_DEALS
from trickwise.core.log import log
from trickwise.core.rulebook import Rulebook
from trickwise.tournament.store.arrow import hands_in
from trickwise.tournament.store.inventory import take_inventory
from trickwise.tournament.store.solved import trick_tables_in

PACKED_DEAL = np.dtype([("hands", "<u8", 4), ("dealer", "i1"), ("conditions", "i1")])
"""The layout of `core.boards.PACKED`."""


def deals_in_folder(folder: Path, game: Game, rulebook: Rulebook) -> tuple[bytes, Solved]:
    if game.in_python:
        raise UsageError(NO_CHOSEN_DEALS.format(game.name))
    given = _first_deals(folder, game, rulebook.pack, MAX_DEALS + 1)
    return given, trick_tables_in(folder, rulebook.pack)


def _first_deals(folder: Path, game: Game, pack: int, most: int) -> bytes:
    """Each board's first deal, packed, in board order. It stops soon after `most`."""
    boards, deals = np.empty(0, np.int32), [np.empty(0, PACKED_DEAL)]
    with closing(take_inventory(folder)) as inventory:
        manifest = inventory.manifest
        if manifest.game != game.name:
            raise UsageError(f"{folder} holds {manifest.game}, not {game.name}: see --game")
        if game_named(manifest.game).rulebook(manifest.settings.rules).pack != pack:
            raise UsageError(f"{folder} was dealt from another pack: check the jokers")
        for path in inventory.damaged:
            log.warning("%s fails its checksum, so its deals are left out.", path)
        for handle in inventory.sound.values():
            reader = pa.ipc.open_file(handle)
            for batch in map(reader.get_batch, range(reader.num_record_batches)):
                numbers = np.asarray(batch["board"])
                rows = np.flatnonzero(np.asarray(batch["hand"]) == 1)
                rows = rows[np.unique(numbers[rows], return_index=True)[1]]
                rows = rows[~np.isin(numbers[rows], boards)]
                boards = np.append(boards, numbers[rows])
                deals.append(_deals_of(batch, game, pack)[rows])
            if len(boards) >= most:
                break
    return np.concatenate(deals)[np.argsort(boards)].tobytes()


def _deals_of(batch: pa.RecordBatch, game: Game, pack: int) -> NDArray[Any]:
    deals = np.empty(len(batch), PACKED_DEAL)
    holders: Any = np.asarray(batch["holders"].flatten()).reshape(-1, 2).T
    deals["hands"] = np.stack(hands_in(holders, pack), axis=1)
    deals["dealer"] = np.asarray(batch["dealer"].indices)
    # An imported board may not say who is vulnerable, which is then drawn from the seed.
    deals["conditions"] = -1
    if game.conditions:
        deals["conditions"] = np.asarray(batch[game.conditions].indices.fill_null(-1))
    return deals
