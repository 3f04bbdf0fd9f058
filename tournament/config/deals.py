"""A tournament's deals when they are given or filtered, and its assigner of contracts."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from trickwise.core.boards import PACKED
from trickwise.core.errors import UsageError
from trickwise.core.game import Solved, game_named
from trickwise.core.given_deals import MAX_DEALS, packed_deals
from trickwise.core.log import log
from trickwise.core.text.words import counted
from trickwise.robots.loading.entrant import Entrant
from trickwise.tournament.config.spec import Spec
from trickwise.tournament.config.stored_deals import PACKED_DEAL
from trickwise.tournament.engine.job import Shard
from trickwise.tournament.store.inventory import listed_files
from trickwise.tournament.store.manifest import is_results_folder, read_manifest
from trickwise.tournament.workers.inspector import Inspector

STANDARD = "standard"


@dataclass(frozen=True)
class Deals:
    given: bytes
    functions: Mapping[str, Entrant]
    """The `filter` and the `assigner`, where set. They travel to workers as robots do."""
    seed: str | None = None
    """The seed of the results folder that gave the deals, so that its boards play as before."""
    solved: Solved = field(default_factory=dict)
    """Double-dummy tables that came with the deals, spot-checked if the rules use them."""

    @property
    def count(self) -> int:
        return len(self.given) // PACKED.size

    def digest(self, boards: int) -> str | None:
        return sha256(self.given[: boards * PACKED.size]).hexdigest() if self.given else None

    def given_for(self, shard: Shard) -> bytes:
        return self.given[(shard.first - 1) * PACKED.size : shard.last * PACKED.size]

    def solved_among(self, given: bytes) -> Solved:
        if not self.solved:
            return {}
        keys = (each[:4] for each in PACKED.iter_unpack(given))
        return {hands: self.solved[hands] for hands in keys if hands in self.solved}


def prepare_deals(spec: Spec, inspector: Inspector) -> Deals:
    game, functions = game_named(spec.game), {}
    asked: dict[str, str | Callable[..., Any] | None] = {"filter": spec.filter}
    if spec.assigner is not None:
        standard = game.checked_assigning().standard
        asked["assigner"] = standard if spec.assigner == STANDARD else spec.assigner
    for role, function in asked.items():
        if function is not None:
            functions[role] = inspector.admit_function(role, function, spec.folder_of(role))
    if spec.deals is None:
        return Deals(b"", functions)
    rulebook, seed = game.rulebook(spec.checked_rules()), None
    solved: Solved
    given, solved = packed_deals(spec.deals, game, rulebook)
    if isinstance(spec.deals, str | os.PathLike) and Path(spec.deals).is_dir():
        seed = read_manifest(Path(spec.deals)).seed
    if solved and game.spot_check and game.is_solved(rulebook.rules):
        solved = resolve_name(game.spot_check)(solved, str(spec.deals))
    if not 0 < len(given) <= MAX_DEALS * PACKED.size:
        raise UsageError(f"give 1 to {MAX_DEALS:,} deals")
    # Older folders kept repeated deals. Resuming one must not renumber its boards.
    out = spec.out
    if out and is_results_folder(out) and listed_files(out) and read_manifest(out).may_repeat_deals:
        return Deals(given, functions, seed, solved)
    return Deals(_without_repeats(given), functions, seed, solved)


def _without_repeats(given: bytes) -> bytes:
    """The packed deals without repeats: the same hands count once, whoever holds or deals them."""
    deals = np.frombuffer(given, PACKED_DEAL)
    turned = (deals["hands"].argmax(axis=1)[:, None] + np.arange(4)) % 4
    _, firsts = np.unique(np.take_along_axis(deals["hands"], turned, 1), return_index=True, axis=0)
    if repeats := len(deals) - len(firsts):
        log.warning("A deal counts once: %s will not be played.", counted(repeats, "repeat"))
    return deals[np.sort(firsts)].tobytes()
